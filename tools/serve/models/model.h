#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "coppice/session.h"
#include "runtime/table/examples.h"
#include "runtime/table/typed_table.h"
#include "tools/rows/row_writer.h"
#include "tools/serve/http/message.h"

namespace coppice::serve {

/// The columns of a request, whatever its protocol. Each is made only if the model wants it.
struct RequestTable {
  Header header;
  /// Absent for named tensors.
  std::optional<int64_t> rows = {};
  /// Whether it, or any of its tensors, has several rows.
  bool is_batch = false;
  std::function<TypedColumn(size_t place, const InputColumn& input)> column = nullptr;
  /// Stores a column in `out`, which is one row and borrows any strings. Returns false if that
  /// would take more than a copy. It may be null.
  std::function<bool(size_t place, Tensor& out)> copy_plain_row = nullptr;
};

struct NeedsWorker {
  bool is_batch = false;
};

/// What a request asks of a model.
struct Query {
  const Signature& signature;
  /// None means the default ones.
  std::vector<std::string> outputs;
  ServerClock::time_point deadline;
  /// Whether to throw `NeedsWorker` rather than take long.
  bool on_loop = false;
  /// Otherwise the scores of a lone row may come without its inputs.
  bool wants_inputs = false;
  size_t body_bytes = 0;
  /// Whether its rows are tf.Examples' features, whatever those are called, if the graph parses
  /// any.
  bool has_examples = false;
};

/// A body of empty rows is small, but its table is not.
void CheckCellCount(const Query& query, size_t rows, size_t columns);

struct ScoredRows {
  /// Keeps alive the reader that the batch points into, if there is one.
  std::shared_ptr<const void> source;
  /// The variant that ran, and what it was given.
  const Signature* signature = nullptr;
  Batch batch;
  std::vector<OutputColumn> outputs;
  /// What the graph says of each output. Only for a reader's rows.
  std::span<const ValueType> declared = {};
};

/// One version of a model, verified, planned and warm. Any number of threads may use it.
class ServedModel {
 public:
  ServedModel(std::string name, int64_t version, Graph graph, const Limits& limits);
  ~ServedModel();

  const std::string& name() const { return name_; }
  const std::string& version() const { return version_; }
  const std::string& fingerprint() const { return fingerprint_; }
  const Limits& limits() const { return limits_; }
  const Graph& graph() const { return session_.graph(); }

  /// "serving_default", which TensorFlow's clients send, is also a name for the default.
  const Signature& FindSignature(std::string_view name) const;
  /// Null if each request must name one.
  const Signature* default_signature() const { return default_signature_; }
  /// In the order of its outputs.
  const std::vector<ValueType>& OutputTypes(const Signature& signature) const {
    return facts_.at(&signature).output_types;
  }
  /// What it parses out of tf.Examples, if it takes those.
  std::span<const InputColumn> ExampleFeatures(const Signature& signature) const;

  ScoredRows Score(const Query& query, const RequestTable& table) const;
  /// The reader must give its rows as one batch.
  ScoredRows Score(const Query& query, std::unique_ptr<RowReader> reader) const;

 private:
  class Binding;
  struct Facts {
    std::vector<ValueType> output_types;
    std::optional<ExampleEncoder> encoder;
  };
  using Bindings = std::unordered_multimap<std::string, std::unique_ptr<Binding>>;

  void Prepare(const Signature& signature);

  std::string name_;
  std::string version_;
  Limits limits_;
  Session session_;
  std::string fingerprint_;
  std::map<const Signature*, Facts> facts_;
  const Signature* default_signature_ = nullptr;

  mutable std::mutex mutex_;
  /// By all that a binding depends on.
  mutable Bindings idle_;
};

}  // namespace coppice::serve
