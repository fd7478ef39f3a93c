#pragma once

#include <span>
#include <vector>

#include "runtime/table/cell.h"
#include "tools/rows/csv/tokenizer.h"
#include "tools/rows/rows.h"

namespace coppice {

/// Is told the row and the column of a cell that is not of the wanted type.
using BadCell = FunctionRef<void(int64_t row, size_t column)>;

/// Parses the cells at `places` of each row into one value. Strings keep the grid's text alive.
Value ParseColumn(const CellGrid& grid, const InputColumn& column, std::span<const size_t> places,
                  const CellFormat& format, BadCell bad);

}  // namespace coppice
