#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/value.h"
#include "runtime/table/cell.h"

namespace coppice {

/// Is told of what may not be as the user meant. Any thread may call it.
using Note = std::function<void(const std::string&)>;

/// What a source says of its columns before any is read.
struct Header {
  /// Empty strings for columns that have none.
  std::vector<std::string> names = {};
  /// Empty for text, whose cells have no types.
  std::vector<DType> types = {};
  /// Whether the columns have an order, so that a matrix can take them by position.
  bool is_ordered = false;
  /// Whether one column can hold several values for a row.
  bool holds_lists = true;
  /// Its only column is meant for a graph's only input, whatever that is called.
  bool is_lone_value = false;
  /// Columns that only label the rows, such as pandas' index.
  std::vector<size_t> row_labels = {};
};

/// What a reader is asked for. A sparse or ragged column has no value in a row that leaves it out.
struct InputColumn {
  std::string name;
  ValueType type;
  /// If the source lacks it, that is worth a note but not an error. It must be sparse or ragged.
  bool optional = false;
  /// Though it is sparse or ragged, a row with no value is a bad row.
  bool needs_value = false;
  /// For strings, what a column of booleans becomes.
  std::array<std::string_view, 2> boolean_words = {"false", "true"};
};

struct RejectedRow {
  int64_t line = 0;
  std::string reason;
  std::string text;
};

/// Such as "line 7", for a row of a batch.
using PlaceOfRow = std::function<std::string(int64_t row)>;

struct KeptArrays;

struct Batch {
  NamedValues values = {};
  /// Absent for named tensors, which have no rows of their own.
  std::optional<int64_t> rows = {};
  /// A vector for each of the columns that the reader was told to keep.
  std::vector<Tensor> kept = {};
  /// Or, from a reader of Arrow's arrays that was told to leave them so, those columns as they are.
  std::shared_ptr<KeptArrays> kept_arrays = nullptr;
  std::vector<RejectedRow> rejected = {};
  /// If bad rows are being set aside: gives the line and the text of each row in `values`.
  std::function<std::vector<RejectedRow>()> origins = nullptr;
  PlaceOfRow place_of = nullptr;
};

/// A source of rows: a file, an Arrow stream or arrays in memory. Its errors name the row and the
/// column, but not the source.
class RowReader {
 public:
  /// Makes one batch. Several may run at once, but none may outlive the reader.
  using Loader = std::function<Batch()>;

  virtual ~RowReader() = default;

  /// `expected` names help to find the header of a file. Ask before `Start`.
  virtual Header ReadHeader(const std::vector<std::string>& expected) = 0;
  /// A type for each column of that header. For text it is kString or kFloat64, as most of the
  /// first cells are.
  virtual std::vector<DType> GuessTypes(const Header& header) { return header.types; }
  /// False for named tensors, which are one batch.
  virtual bool has_rows() const { return true; }

  virtual void Start(std::vector<InputColumn> columns) = 0;
  /// Null at the end. Even a source with no rows gives one batch.
  virtual Loader Next() = 0;
  /// How its text writes numbers, once it has been started.
  virtual CellFormat cell_format() const { return {}; }
  /// How much has been read, from 0 to 1, or a negative number if that is unknown.
  virtual double progress() const { return 1; }
};

}  // namespace coppice
