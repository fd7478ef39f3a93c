#pragma once

#include <cstdint>
#include <vector>

#include "ops/trees/forest/flat_forest.h"
#include "runtime/passes/rewriter.h"

namespace coppice::forests {

/// One number of each row, within a float32, float64, int32 or int64 tensor.
struct Column {
  auto operator<=>(const Column&) const = default;

  Output tensor;
  /// The tensor's elements for each row, whatever its shape. If this is unknown, the tensor must
  /// turn out to be a vector or a matrix.
  int64_t width;
  int64_t element;
};

/// The elements of one row of a tensor, or `Shape::kUnknown`.
inline int64_t RowWidth(const Shape& shape) {
  return shape.rank() < 1 ? Shape::kUnknown : shape.From(1).elements();
}

/// Adds a node that gives a forest's margins, with feature i read from `columns[i]` as a `dtype`.
/// Any further columns are only checked for their number of rows. There must be at least one.
Output AddColumnForest(Rewriter& rewriter, FlatForest forest, const std::vector<Column>& columns,
                       DType dtype);

}  // namespace coppice::forests
