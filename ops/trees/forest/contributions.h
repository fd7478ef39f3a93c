#pragma once

#include <cstdint>
#include <set>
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
///
/// The last features may be derived from the others, which are then called columns. Features made
/// from the same set of columns count as one player, whose value those columns share equally.
class Contributions {
 public:
  /// `derived` has the columns of each derived feature. `empty_share` is what each side gets of a
  /// split whose cover is 0.
  Contributions(FlatForest forest, const std::vector<std::set<int32_t>>& derived,
                double empty_share);

  int32_t column_count() const { return column_count_; }
  const FlatForest& forest() const { return forest_; }

  /// Fills `out`, which is [rows, outputs, columns + 1].
  void Compute(const RunContext& context, const Tensor& features, Tensor& out) const;

 private:
  class Walk;

  double Share(const FlatTree& tree, int32_t split, int32_t child) const;
  int32_t PlayerOf(int32_t feature) const {
    return feature < column_count_ ? feature : derived_players_[feature - column_count_];
  }
  void AddToBias(const FlatTree& tree, int32_t node, double share);

  FlatForest forest_;
  int32_t column_count_;
  double empty_share_;
  /// The players are the columns and then these sets of several.
  std::vector<std::set<int32_t>> teams_;
  std::vector<int32_t> derived_players_;
  std::vector<double> points_;
  std::vector<double> weights_;
  std::vector<double> bias_;
};

/// The columns of each derived feature, from the attributes of a `ForestContributions`.
std::vector<std::set<int32_t>> DerivedFeatures(const Attributes& attrs);

}  // namespace coppice::forests
