#include "ops/trees/training/monotone.h"

#include <tuple>

namespace coppice {

std::pair<ValueRange, ValueRange> ValueRange::Divide(int direction, double left,
                                                     double right) const {
  if (direction == 0) return {*this, *this};
  const double middle = Clamp((left + right) / 2);
  const ValueRange low = {least, middle};
  const ValueRange high = {middle, most};
  return direction > 0 ? std::pair(low, high) : std::pair(high, low);
}

LeafFit<double> FitWithin(HistogramCell sum, const Regularization<double>& penalty,
                          const ValueRange& range) {
  const LeafFit<double> free = FitLeaf(sum, penalty);
  const double weight = range.Clamp(free.weight);
  if (weight == free.weight) return free;
  return {weight, -weight * (2 * sum.gradient + (sum.hessian + penalty.l2) * weight)};
}

bool ScanWithin(std::span<const HistogramCell> buckets, HistogramCell missing, HistogramCell total,
                const Regularization<double>& penalty, const ValueRange& range, int direction,
                BestSplit<double>& best) {
  bool changed = false;
  const auto try_split = [&](int32_t bucket, SplitKind kind, HistogramCell left) {
    const HistogramCell right = total - left;
    if (CannotReach(best.score, left, right, penalty.l2) ||
        std::min(left.hessian, right.hessian) < penalty.min_child_hessian)
      return;
    const LeafFit<double> low = FitWithin(left, penalty, range);
    const LeafFit<double> high = FitWithin(right, penalty, range);
    if (direction * (high.weight - low.weight) < 0 || !IsBetter(low.gain + high.gain, best.score))
      return;
    best = {low.gain + high.gain, bucket, kind, left, right};
    changed = true;
  };
  HistogramCell up_to{};
  for (int32_t bucket = 0; bucket < std::ssize(buckets); ++bucket) {
    up_to += buckets[bucket];
    try_split(bucket, SplitKind::kDefaultLeft, up_to + missing);
    if (missing != HistogramCell{}) try_split(bucket, SplitKind::kDefaultRight, up_to);
  }
  return changed;
}

void MakeMonotone(Tree& tree, std::span<const int> directions) {
  std::vector<double>& values = tree.values;
  for (size_t i = tree.nodes.size(); i-- > 0;) {
    const TreeNode& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    const double left = tree.nodes[node.left].cover;
    const double right = tree.nodes[node.right].cover;
    values[i] = (left * values[node.left] + right * values[node.right]) / (left + right);
  }
  std::vector<ValueRange> ranges(tree.nodes.size());
  for (size_t i = 0; i < tree.nodes.size(); ++i) {
    const TreeNode& node = tree.nodes[i];
    values[i] = static_cast<float>(ranges[i].Clamp(values[i]));
    if (node.is_leaf()) continue;
    std::tie(ranges[node.left], ranges[node.right]) =
        ranges[i].Divide(directions[node.feature], values[node.left], values[node.right]);
  }
}

}  // namespace coppice
