#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "coppice/kernel.h"
#include "ops/trees/forest/flat_forest.h"

namespace coppice::forests {

/// Exact path-dependent SHAP values.
///
/// Along the path to a leaf of value v, let z be the share of the cover that a feature's splits let
/// through, and o be 1 if they let the row through and 0 if not. The leaf gives feature i
///
///     v (o_i - z_i) * integral from 0 to 1 of the product over j != i of (z_j (1 - t) + o_j t) dt.
///
/// That is a polynomial, which Gauss-Legendre quadrature integrates exactly from a few points. So
/// one walk carries the product at those points down the tree and the leaves' sum back up. The time
/// is linear in the depth, where TreeSHAP's is quadratic, and deep trees lose no precision.
class Contributions {
 public:
  explicit Contributions(FlatForest forest);

  const FlatForest& forest() const { return forest_; }

  /// Fills `out`, which is [rows, outputs, features + 1].
  void Compute(const RunContext& context, const Tensor& features, Tensor& out) const;

 private:
  class Walk;

  void AddToBias(const FlatTree& tree, int32_t node, double share);

  FlatForest forest_;
  std::vector<double> points_;
  std::vector<double> weights_;
  std::vector<double> bias_;
};

}  // namespace coppice::forests
