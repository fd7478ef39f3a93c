#pragma once

// The product of one-hot columns with their weights is one row of the weights, and that of an
// embedding is a row of a table that can be worked out beforehand. Both are looked up by their ids.

#include <optional>
#include <span>
#include <vector>

#include "coppice/kernel.h"
#include "ops/array/row_parts.h"
#include "ops/math/dense_layer.h"

namespace coppice {

/// What some columns add to a product.
struct WeightLookup {
  RowPart::Kind kind;
  /// A row for each id, and a last one for any other id. `DenseLayer::Addends` can point into it.
  Tensor table;
};

/// A product with constant weights, as a smaller one plus look-ups.
struct SplitProduct {
  /// The matrix of the columns that are left, if any are, and then each look-up's ids.
  std::vector<Output> inputs;
  /// A row for each column that is left.
  Tensor weights;
  std::vector<WeightLookup> lookups;
};

/// Gives nothing if no columns of `x` are worth looking up.
std::optional<SplitProduct> SplitOffLookups(Rewriter& rewriter, Output x, const Tensor& weights,
                                            bool transposed);

/// The rows of float32 tables that a kernel's last inputs pick.
DenseLayer::Addends PickWeights(const Context& context, std::span<const WeightLookup> lookups,
                                int64_t rows);

/// Adds ordinary nodes for the product, for float64, which has no fused layer.
Output AddInSteps(Rewriter& rewriter, const SplitProduct& product);

}  // namespace coppice
