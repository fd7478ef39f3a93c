#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/table/row_reader.h"

namespace coppice {

/// A column in the type and layout that its source gave it.
struct TypedColumn {
  bool IsMissing(int64_t element) const { return !missing.empty() && missing[element]; }

  Value value;
  /// For each element, unless none is missing. A missing one is NaN, empty or 0, and a null list is
  /// a list of one missing element.
  std::vector<bool> missing = {};
};

/// Writes NaN where a column of floats is missing. Nothing else may share its elements.
void MarkGapsWithNan(TypedColumn& column);

/// Thrown within the table layer, which reports the first of a batch.
struct BadValue {
  int64_t row = 0;
  /// Which of an input's columns.
  size_t column = 0;
  std::string cause;
};

/// Gives a column's elements an input's type, by the rules that a file's cells go by. Those that
/// have it already are not copied. Throws `BadValue`.
TypedColumn Retype(TypedColumn column, const InputColumn& input);

/// An input's value from the column of its name, or from one for each of its own. `has_rows` says
/// that the first dimension is a table's rows. Throws `BadValue`.
Value FillInput(std::vector<TypedColumn> columns, const InputColumn& input, bool has_rows);

}  // namespace coppice
