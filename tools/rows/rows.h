#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "coppice/graph.h"
#include "tools/rows/byte_stream.h"

namespace coppice {

struct ReadOptions {
  /// The encoding of text that is not UTF-8.
  std::string encoding = {};
  /// Further spellings of a missing value.
  std::vector<std::string> missing = {};
  /// Each is worked out from the file if it is 0.
  char separator = 0;
  char decimal = 0;
  bool skip_empty_rows = false;

  /// Columns that each batch carries along as text.
  std::vector<std::string> keep = {};
  /// A bad row is set aside, where it would otherwise be an error.
  bool reject_bad_rows = false;
  /// The file is one batch.
  bool whole = false;

  int64_t max_row_bytes = int64_t{64} << 20;
  /// What may be held at once after decompression: a whole file, or all of an .npz file's arrays.
  int64_t max_batch_bytes = (int64_t{2} << 30) - 1;

  /// Is told of what may not be as the user meant. Any thread may call it.
  std::function<void(const std::string&)> note = [](const std::string&) {};
};

struct RejectedRow {
  int64_t line = 0;
  std::string reason;
  std::string text;
};

struct Batch {
  NamedValues values;
  /// Absent for a file of tensors, which has no rows of its own.
  std::optional<int64_t> rows;
  /// A vector for each of `ReadOptions::keep`.
  std::vector<Tensor> kept;
  std::vector<RejectedRow> rejected;
};

/// What a reader is asked for. A sparse or ragged column has no value in a row that leaves it out.
struct InputColumn {
  std::string name;
  ValueType type;
  /// If the file lacks it, that is worth a note but not an error. It must be sparse or ragged.
  bool optional = false;
  /// Though it is sparse or ragged, a row with no value is a bad row.
  bool needs_value = false;
};

/// Reads one file in batches. Errors name the line and the column, but not the file.
class RowReader {
 public:
  /// Parses one batch. Several may run at once, but none may outlive the reader.
  using Loader = std::function<Batch()>;

  virtual ~RowReader() = default;

  /// Whether the file has values under a name. It may be asked before `Start`.
  virtual bool Has(const std::string& name) = 0;
  /// The file's columns, each a vector of float32 or of strings as most of its first cells are.
  /// `expected` names help to find a header. It may be asked before `Start`.
  virtual std::vector<InputColumn> Describe(const std::vector<std::string>& expected) = 0;
  /// For a file of tensors, all of them.
  virtual const NamedValues* tensors() const { return nullptr; }

  virtual void Start(std::vector<InputColumn> columns) = 0;
  /// Null at the end. Even a file with no rows gives one batch.
  virtual Loader Next() = 0;
  /// As for `ByteStream`.
  virtual double progress() const { return 1; }
};

/// Opens CSV, TSV, JSON Lines, TFRecord, a JSON request or .npz. The extension decides which, or
/// else the first bytes do.
std::unique_ptr<RowReader> OpenRows(const std::string& path, const ReadOptions& options);

// The formats.
std::unique_ptr<RowReader> OpenCsv(ByteStream stream, const ReadOptions& options);
std::unique_ptr<RowReader> OpenJsonRows(ByteStream stream, const ReadOptions& options);
std::unique_ptr<RowReader> OpenTfRecord(ByteStream stream, const ReadOptions& options);
/// With `convert`, numbers take the type that is asked for, and other names are ignored.
std::unique_ptr<RowReader> OpenTensors(NamedValues values, bool convert,
                                       const ReadOptions& options);

/// Takes the next batch's bytes. `last_end` gives the end of the last whole row in a text, or 0.
Chunk TakeRows(ByteStream& stream, const ReadOptions& options,
               FunctionRef<size_t(std::string_view)> last_end);

/// Throws unless `text` is UTF-8.
void CheckUtf8(std::string_view text, int64_t first_line);

/// How many values one row has of a dense column.
int64_t WidthOf(const ValueType& type);

/// A column's value from its flat elements, and for a sparse or ragged one where each row ends.
Value AssembleColumn(const ValueType& type, const Tensor& flat, int64_t rows,
                     const std::vector<int64_t>& splits);

}  // namespace coppice
