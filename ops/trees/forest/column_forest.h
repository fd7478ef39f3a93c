#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ops/lookup/combination_columns.h"
#include "ops/trees/forest/flat_forest.h"
#include "ops/trees/forest/origin.h"
#include "runtime/passes/rewriter.h"

namespace coppice::forests {

/// A forest whose feature i is `columns[i]` as a `dtype`. Their tensors are float32, float64, int32
/// or int64. Any further columns are only checked for their number of rows.
struct ForestOnColumns {
  FlatForest forest;
  std::vector<Column> columns;
  DType dtype;
  /// If there are any, they are the first features, and the type is float32.
  std::shared_ptr<const CombinationColumns> combined = nullptr;
};

/// Adds a node that gives a forest's margins. There must be at least one column.
///
/// Where a row may have several ids, `usual` reads its only one, or -1. A batch in which a row does
/// have several goes to `counting`, in which such a column is how often its `element` is among
/// them.
Output AddColumnForest(Rewriter& rewriter, ForestOnColumns usual,
                       std::optional<ForestOnColumns> counting = {});

}  // namespace coppice::forests
