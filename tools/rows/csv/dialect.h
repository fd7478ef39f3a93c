#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/table/cell.h"
#include "tools/rows/rows.h"

namespace coppice {

/// How a CSV file is laid out. All guessing about a file is done here, from its start.
struct Dialect {
  char separator = ',';
  /// Empty strings if the file has no header, and an empty one for a column of row names.
  std::vector<std::string> header;
  bool has_header = true;
  /// The header was found by the names in it.
  bool has_wanted_names = false;
  /// Each row starts with a cell that the header lacks.
  bool has_row_names = false;
  /// The header has a space after each separator, so spaces are no part of any cell.
  bool is_spaced = false;
  /// Where the rows start, after any title and the header.
  size_t first_byte = 0;
  int64_t first_line = 1;
};

/// The header is the line that has most of `wanted`, or failing that the first full line, unless
/// that is mostly numbers. `is_whole` says that `start` is all of the file.
Dialect FindDialect(std::string_view start, bool is_whole, const std::vector<std::string>& wanted,
                    const ReadOptions& options);

/// For each column kFloat64 if most of its first cells are numbers, and otherwise kString. A stray
/// word among numbers is then an error, and does not silently make them categories.
std::vector<DType> GuessColumnTypes(std::string_view rows, const Dialect& dialect,
                                    const ReadOptions& options);

/// Works out the decimal mark from the given columns of the first rows.
CellFormat FindCellFormat(std::string_view rows, const Dialect& dialect,
                          const std::vector<size_t>& numeric, const ReadOptions& options);

}  // namespace coppice
