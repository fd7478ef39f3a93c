#include "ops/transform/analyzers/finite_sums.h"

#include <cmath>
#include <limits>

#include "ops/common/simd_dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/transform/analyzers/finite_sums.cc"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::transform::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::ScalableTag<double>;
using Vector = hn::Vec<Doubles>;

/// The processor's own prefetching stops at the end of each page.
constexpr size_t kPrefetchBytes = 2048;

HWY_INLINE Vector LoadDoubles(const double* values) { return hn::LoadU(Doubles(), values); }
HWY_INLINE Vector LoadDoubles(const float* values) {
  return hn::PromoteTo(Doubles(), hn::LoadU(hn::Rebind<float, Doubles>(), values));
}

template <bool Centered>
HWY_INLINE void Take(Vector values, Vector center, Vector& count, Vector& sum, Vector& squares) {
  const Doubles d;
  const auto finite = hn::Lt(hn::Abs(values), hn::Set(d, std::numeric_limits<double>::infinity()));
  const Vector terms = hn::IfThenElseZero(finite, Centered ? hn::Sub(values, center) : values);
  count = hn::IfThenElse(finite, hn::Add(count, hn::Set(d, 1)), count);
  sum = hn::Add(sum, terms);
  if constexpr (Centered) squares = hn::Add(squares, hn::Mul(terms, terms));
}

template <bool Centered, typename T>
FiniteSums Sum(std::span<const T> values, double center) {
  const Doubles d;
  const size_t lanes = hn::Lanes(d);
  const Vector centers = hn::Set(d, center);
  // Two sets of sums, as an addition takes longer than a load.
  Vector count0 = hn::Zero(d), sum0 = count0, squares0 = count0;
  Vector count1 = count0, sum1 = count0, squares1 = count0;
  size_t i = 0;
  for (; i + 2 * lanes <= values.size(); i += 2 * lanes) {
    __builtin_prefetch(reinterpret_cast<const char*>(&values[i]) + kPrefetchBytes);
    Take<Centered>(LoadDoubles(&values[i]), centers, count0, sum0, squares0);
    Take<Centered>(LoadDoubles(&values[i + lanes]), centers, count1, sum1, squares1);
  }
  FiniteSums sums{hn::GetLane(hn::SumOfLanes(d, hn::Add(count0, count1))),
                  hn::GetLane(hn::SumOfLanes(d, hn::Add(sum0, sum1))),
                  hn::GetLane(hn::SumOfLanes(d, hn::Add(squares0, squares1)))};
  for (; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    const double term = values[i] - center;
    sums = {sums.count + 1, sums.sum + term, Centered ? sums.squares + term * term : 0};
  }
  return sums;
}

FiniteSums SumFloats(std::span<const float> values) { return Sum<false>(values, 0); }
FiniteSums SumDoubles(std::span<const double> values) { return Sum<false>(values, 0); }
FiniteSums SumFloatsAround(std::span<const float> values, double center) {
  return Sum<true>(values, center);
}
FiniteSums SumDoublesAround(std::span<const double> values, double center) {
  return Sum<true>(values, center);
}

}  // namespace
}  // namespace coppice::transform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice::transform {

COPPICE_SIMD_EXPORT(SumFloats)
COPPICE_SIMD_EXPORT(SumDoubles)
COPPICE_SIMD_EXPORT(SumFloatsAround)
COPPICE_SIMD_EXPORT(SumDoublesAround)

#if HWY_ONCE
FiniteSums SumFinite(std::span<const float> values) {
  return COPPICE_SIMD_DISPATCH(SumFloats)(values);
}

FiniteSums SumFinite(std::span<const double> values) {
  return COPPICE_SIMD_DISPATCH(SumDoubles)(values);
}

FiniteSums SumFiniteAround(std::span<const float> values, double center) {
  return COPPICE_SIMD_DISPATCH(SumFloatsAround)(values, center);
}

FiniteSums SumFiniteAround(std::span<const double> values, double center) {
  return COPPICE_SIMD_DISPATCH(SumDoublesAround)(values, center);
}
#endif

}  // namespace coppice::transform
