#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "coppice/tensor.h"

namespace coppice {

/// How a file writes its values.
struct CellFormat {
  char decimal = '.';
  /// Whether "1,234" is known to be a thousand and more, given that decimal mark.
  bool groups_thousands = false;
  /// Spellings of a missing value, besides the empty cell and, for numbers, NA.
  std::vector<std::string> missing = {};
  /// Whether the spaces around a text are only there for the eye.
  bool trims_text = false;

  bool IsMissing(std::string_view cell, DType dtype) const;
};

/// Stores a cell's value as an element of `column`, or returns false if it is not of that type.
/// A missing float is NaN and a missing string is empty. A string only borrows the cell.
/// True and false are also the numbers 1 and 0.
bool ParseCell(std::string_view cell, const CellFormat& format, Tensor& column, int64_t position);

/// Whether a cell is a number with either decimal mark, or missing.
bool LooksLikeNumber(std::string_view cell);

/// Says why `ParseCell` refused a cell, and what might help.
std::string ExplainBadCell(std::string_view cell, const CellFormat& format, DType dtype);
std::string ExplainMissing(DType dtype);
/// For a list of the wrong length, or a null in its place.
std::string ExplainBadWidth(int64_t wanted, int64_t got, bool is_null);

/// Whether a number could only have been written with this decimal mark, or also with it as the
/// separator of thousands.
enum class MarkUse : uint8_t { kNone, kAmbiguous, kDecimal };
MarkUse UseOfMark(std::string_view cell, char mark);

}  // namespace coppice
