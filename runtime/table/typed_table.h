#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/table/column.h"

namespace coppice {

/// Columns are made only when they are wanted, as a table may have others that no graph takes.
struct ColumnBatch {
  /// Absent for named tensors.
  std::optional<int64_t> rows;
  std::function<TypedColumn(size_t place)> column;
};

/// A source whose columns have types: arrays in memory, or an Arrow stream. It is read once.
struct TypedTable {
  Header header;
  bool has_rows = true;
  /// Nothing at the end.
  std::function<std::optional<ColumnBatch>()> next;
  Note note = [](const std::string&) {};
};

/// A table of one batch. A copy of it can be read again.
TypedTable TableOf(Header header, ColumnBatch batch);
TypedTable TableOf(const NamedValues& values);

/// Reads all of a table's batches now. Each copy of the result can be read again.
TypedTable Remember(TypedTable table);

/// Each batch also carries the `keep` columns, as they are.
std::unique_ptr<RowReader> OpenTable(TypedTable table, std::vector<std::string> keep = {});

/// Numbers the rows of a table from 1.
PlaceOfRow RowsAfter(int64_t rows_before);

}  // namespace coppice
