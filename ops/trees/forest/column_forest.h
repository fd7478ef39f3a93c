#pragma once

#include <cstdint>
#include <vector>

#include "ops/trees/forest/flat_forest.h"
#include "ops/trees/forest/origin.h"
#include "runtime/passes/rewriter.h"

namespace coppice::forests {

/// Adds a node that gives a forest's margins, with feature i read from `columns[i]` as a `dtype`.
/// Their tensors are float32, float64, int32 or int64.
/// Any further columns are only checked for their number of rows. There must be at least one.
Output AddColumnForest(Rewriter& rewriter, FlatForest forest, const std::vector<Column>& columns,
                       DType dtype);

}  // namespace coppice::forests
