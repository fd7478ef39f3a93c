#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "coppice/session.h"

namespace coppice {

/// Traces a graph's tensors back to the columns that its user knows.
class Lineage {
 public:
  enum class Columns : uint8_t {
    /// Those of the user's file.
    kInputs,
    /// In a composed graph, also those that one stage gives the next.
    kWithStages,
  };

  Lineage(const Session& session, const Signature& signature, Columns kind);

  const Signature& signature() const { return signature_; }

  /// The signature's inputs or, where those are Examples, their features.
  const std::map<Output, std::string>& columns() const { return columns_; }

  /// The signature's inputs, and then the stages' columns as if they were inputs too.
  const std::vector<SignatureInput>& inputs() const { return inputs_; }
  /// Whether a column is one that a stage computed.
  bool IsComputed(Output column) const { return computed_.contains(column); }

  /// The only column that a tensor is made from, if there is just one.
  std::optional<Output> ColumnOf(Output tensor) const;

  /// The nearest node of one of `ops` that a tensor is made from.
  std::optional<int> Ancestor(Output tensor, std::initializer_list<std::string_view> ops) const;

  /// The keys of a look-up node's table, by the numbers that it gives them.
  std::map<int64_t, std::string> Vocabulary(int lookup) const;

  /// The value of a tensor that depends on no input.
  std::optional<Tensor> Constant(Output tensor) const;

  /// Whether the signature computes a node.
  bool Reaches(int node) const { return reached_[node]; }

  /// What fetches a tensor.
  std::string Reference(Output tensor) const;

 private:
  void AddStageColumns();
  /// Nearest first, and not past the columns.
  std::vector<Output> Ancestors(Output tensor) const;

  Session session_;
  const Signature& signature_;
  const std::vector<Node>& nodes_;
  std::vector<bool> reached_;
  std::map<Output, std::string> columns_;
  std::vector<SignatureInput> inputs_;
  std::set<Output> computed_;
};

}  // namespace coppice
