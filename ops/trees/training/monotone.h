#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "coppice/forest.h"
#include "ops/trees/growing/histogram.h"
#include "ops/trees/growing/split.h"

namespace coppice {

// A split on a monotone feature divides its node's range of values between its children. Every leaf
// on the low side then lies below every leaf on the high side, whatever the other features are.

struct ValueRange {
  double Clamp(double value) const { return std::clamp(value, least, most); }

  /// The ranges of two children with these values. `direction` is that of the split's feature.
  std::pair<ValueRange, ValueRange> Divide(int direction, double left, double right) const;

  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

/// `FitLeaf` within a range.
LeafFit<double> FitWithin(HistogramCell sum, const Regularization<double>& penalty,
                          const ValueRange& range);

/// `ScanInequalities` for children within a range and, unless `direction` is 0, in that order.
bool ScanWithin(std::span<const HistogramCell> buckets, HistogramCell missing, HistogramCell total,
                const Regularization<double>& penalty, const ValueRange& range, int direction,
                BestSplit<double>& best);

/// Moves the leaves of a tree, whose parents come first, until it follows each feature's direction.
void MakeMonotone(Tree& tree, std::span<const int> directions);

}  // namespace coppice
