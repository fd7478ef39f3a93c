#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

#include "ops/trees/growing/gradient_pair.h"

namespace coppice {

// The search for a node's best split, for one logit, in float or in double.

/// A gain or a hessian below this is as good as zero.
inline constexpr float kNegligible = 1e-15F;

template <typename Real>
struct Regularization {
  Real l1 = 0;
  Real l2 = 0;
  /// A split may not leave a child with a smaller sum of hessians.
  Real min_child_hessian = -std::numeric_limits<Real>::infinity();
};

template <typename Real>
struct LeafFit {
  /// The value that lowers the loss the most.
  Real weight;
  /// Twice what the loss then falls by.
  Real gain;
};

/// The best leaf for rows with this sum.
template <typename Real>
LeafFit<Real> FitLeaf(GradientPair<Real> sum, const Regularization<Real>& penalty) {
  if (penalty.l1 > 0) {
    if (!(std::abs(sum.gradient) > penalty.l1)) return {0, 0};
    sum.gradient -= std::copysign(penalty.l1, sum.gradient);
  }
  const Real curvature = sum.hessian + penalty.l2;
  if (curvature <= kNegligible) return {0, 0};
  const Real weight = -sum.gradient / curvature;
  return {weight, -sum.gradient * weight};
}

/// So the first of equals stays, and NaN never wins.
template <typename Real>
bool IsBetter(Real gain, Real best) {
  return gain - best >= kNegligible;
}

enum class SplitKind : uint8_t {
  /// Buckets up to the split's go left, and missing values too.
  kDefaultLeft,
  /// The same, but missing values go right.
  kDefaultRight,
  /// The split's bucket alone goes left.
  kEquality,
};

/// The best of the candidates so far. Passing one from feature to feature makes the scans faster,
/// and starting it at a `score` sets a bar for them.
template <typename Real>
struct BestSplit {
  bool found() const { return bucket >= 0; }

  /// The gains of both sides together. The split's own gain is this less the whole node's.
  Real score = std::numeric_limits<Real>::lowest();
  int32_t bucket = -1;
  SplitKind kind = SplitKind::kDefaultLeft;
  GradientPair<Real> left = {};
  GradientPair<Real> right = {};
};

/// Rules out nearly all candidates without dividing, by a bound that leaves out `l1`.
template <typename Real>
bool CannotReach(Real score, GradientPair<Real> left, GradientPair<Real> right, Real l2) {
  constexpr double kRoomForRounding = 1 - 1e-5;
  const double a = left.gradient;
  const double b = right.gradient;
  const double x = left.hessian + l2;
  const double y = right.hessian + l2;
  return a * a * y + b * b * x < score * kRoomForRounding * (x * y) && std::min(x, y) > 0;
}

/// Makes a candidate the best if it is better, and says whether it was.
template <typename Real>
inline bool TrySplit(int64_t bucket, SplitKind kind, GradientPair<Real> left,
                     GradientPair<Real> right, const Regularization<Real>& penalty,
                     BestSplit<Real>& best) {
  if (CannotReach(best.score, left, right, penalty.l2)) [[likely]] {
    return false;
  }
  if (std::min(left.hessian, right.hessian) < penalty.min_child_hessian) return false;
  const Real score = FitLeaf(left, penalty).gain + FitLeaf(right, penalty).gain;
  if (!IsBetter(score, best.score)) return false;
  best = {score, static_cast<int32_t>(bucket), kind, left, right};
  return true;
}

/// A feature's sums by bucket, without that of its missing values.
template <typename Real>
using BucketSums = std::type_identity_t<std::span<const GradientPair<Real>>>;

/// Tries each bucket as a threshold, with missing values on the left and then on the right, and
/// says whether `best` changed. `total` includes `missing`.
template <typename Real>
bool ScanInequalities(BucketSums<Real> buckets, GradientPair<Real> missing,
                      GradientPair<Real> total, Regularization<Real> penalty,
                      BestSplit<Real>& best) {
  const bool any_missing = missing != GradientPair<Real>{};
  bool changed = false;
  GradientPair<Real> up_to{};
  for (int64_t bucket = 0; bucket < std::ssize(buckets); ++bucket) {
    up_to += buckets[bucket];
    const GradientPair<Real> left = up_to + missing;
    changed |= TrySplit(bucket, SplitKind::kDefaultLeft, left, total - left, penalty, best);
    if (any_missing)
      changed |= TrySplit(bucket, SplitKind::kDefaultRight, up_to, total - up_to, penalty, best);
  }
  return changed;
}

/// Tries each bucket against all the others, and says whether `best` changed.
template <typename Real>
bool ScanEqualities(BucketSums<Real> buckets, GradientPair<Real> total,
                    Regularization<Real> penalty, BestSplit<Real>& best) {
  bool changed = false;
  for (int64_t bucket = 0; bucket < std::ssize(buckets); ++bucket) {
    const GradientPair<Real> left = buckets[bucket];
    changed |= TrySplit(bucket, SplitKind::kEquality, left, total - left, penalty, best);
  }
  return changed;
}

}  // namespace coppice
