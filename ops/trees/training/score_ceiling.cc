#include "ops/trees/training/score_ceiling.h"

#include <array>

#include "ops/common/simd_dispatch.h"
#include "ops/trees/training/binned_table.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/training/score_ceiling.cc"
#include <hwy/foreach_target.h>
// It must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

double HighestScore(std::span<const HistogramCell> buckets, HistogramCell missing,
                    HistogramCell total, const Regularization<double>& penalty) {
  constexpr size_t kMostLanes = 8;
  const hn::CappedTag<double, kMostLanes> d;
  alignas(64) std::array<double, BinnedTable::kBins + kMostLanes> gradients;
  alignas(64) std::array<double, BinnedTable::kBins + kMostLanes> hessians;
  HistogramCell up_to{};
  for (size_t i = 0; i < buckets.size(); ++i) {
    gradients[i] = up_to.gradient += buckets[i].gradient;
    hessians[i] = up_to.hessian += buckets[i].hessian;
  }
  // Spare lanes repeat the last threshold.
  hn::StoreU(hn::Set(d, up_to.gradient), d, &gradients[buckets.size()]);
  hn::StoreU(hn::Set(d, up_to.hessian), d, &hessians[buckets.size()]);

  const auto l2 = hn::Set(d, penalty.l2);
  const auto least = hn::Set(d, penalty.min_child_hessian);
  auto highest = hn::Zero(d);
  for (HistogramCell extra = missing;; extra = {}) {
    for (size_t i = 0; i < buckets.size(); i += hn::Lanes(d)) {
      const auto a = hn::Add(hn::Load(d, &gradients[i]), hn::Set(d, extra.gradient));
      const auto b = hn::Sub(hn::Set(d, total.gradient), a);
      const auto left = hn::Add(hn::Load(d, &hessians[i]), hn::Set(d, extra.hessian));
      const auto right = hn::Sub(hn::Set(d, total.hessian), left);
      const auto x = hn::Add(left, l2);
      const auto y = hn::Add(right, l2);
      const auto score =
          hn::Div(hn::MulAdd(hn::Mul(a, a), y, hn::Mul(hn::Mul(b, b), x)), hn::Mul(x, y));
      // A score that is NaN counts for nothing.
      const auto counts = hn::And(hn::Ge(hn::Min(left, right), least), hn::Eq(score, score));
      highest = hn::Max(highest, hn::IfThenElseZero(counts, score));
    }
    if (extra.gradient == 0 && extra.hessian == 0) return hn::GetLane(hn::MaxOfLanes(d, highest));
  }
}

}  // namespace
}  // namespace coppice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice {

COPPICE_SIMD_EXPORT(HighestScore)

#if HWY_ONCE
double ScoreCeiling(std::span<const HistogramCell> buckets, HistogramCell missing,
                    HistogramCell total, const Regularization<double>& penalty) {
  return COPPICE_SIMD_DISPATCH(HighestScore)(buckets, missing, total, penalty);
}
#endif

}  // namespace coppice
