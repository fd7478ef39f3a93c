#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "coppice/value.h"

namespace coppice {

// Values whose first dimension is the rows of a batch.

/// How many values one row has of a dense column.
int64_t WidthOf(const ValueType& type);

/// A column's value from its flat elements, and for a sparse or ragged one where each row ends.
Value AssembleColumn(const ValueType& type, const Tensor& flat, int64_t rows,
                     const std::vector<int64_t>& splits);

/// A value of that type with no rows.
Value EmptyColumn(const ValueType& type);

/// Row splits for rows of one width.
std::vector<int64_t> EvenSplits(int64_t rows, int64_t width);

/// A sparse value as the list of what each row stores, which must be in the order of the rows.
Value AsRagged(const Value& sparse);

/// A copy of some rows, in the order given.
Value SelectRows(const Value& column, std::span<const int64_t> rows);
std::vector<Value> SelectRows(std::span<const Value> columns, std::span<const int64_t> rows);

/// The numbers from `begin` up to `end`.
std::vector<int64_t> RowRange(int64_t begin, int64_t end);

/// The rows of batches with the same columns, one after another. A lone batch is not copied, and
/// the others are let go a column at a time.
NamedValues JoinBatches(std::vector<NamedValues> batches);

}  // namespace coppice
