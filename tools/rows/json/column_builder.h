#pragma once

#include <simdjson.h>

#include <forward_list>
#include <string>
#include <vector>

#include "runtime/table/cell.h"
#include "runtime/table/row_reader.h"

namespace coppice {

/// 1 for a number, -1 for anything else, and 0 for a missing value. A list goes by its lowest.
int VoteForNumbers(simdjson::dom::element value, const CellFormat& format);

/// A number or a boolean, as a cell would have it.
std::string TextOfScalar(simdjson::dom::element value);

/// The values of one column of JSON rows, row after row.
class ColumnBuilder {
 public:
  ColumnBuilder(const InputColumn& column, const CellFormat& format);

  /// Adds a value, or a list of them, to the row. Null is a key that the row lacks. With
  /// `is_whole_row`, the input has no other column.
  void Add(const simdjson::dom::element* value, bool is_whole_row);
  void EndRow();

  /// Forgets all rows from this one on.
  void Truncate(int64_t rows);

  Value Finish() const;

 private:
  int64_t size() const { return static_cast<int64_t>(bytes_.size() / SizeOf(dtype_)); }

  void AddElement(simdjson::dom::element value);
  void AddText(std::string_view text);
  template <typename T>
  void Push(T number);

  // A wide file has thousands of builders, so what each number needs comes first, in one cache
  // line.
  std::vector<std::byte> bytes_;
  int64_t rows_ = 0;
  /// For a dense column, once it is known.
  int64_t width_ = -1;
  DType dtype_;
  bool is_dense_;
  /// No number is a spelling of missing.
  bool takes_numbers_as_they_are_;

  const InputColumn& column_;
  const CellFormat& format_;
  /// Where each row ends, unless it is dense.
  std::vector<int64_t> splits_ = {0};
  std::forward_list<std::string> texts_;
};

}  // namespace coppice
