#include "ops/math/histogram_bins.h"

#include "ops/common/simd_dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/math/histogram_bins.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Brackets each value's place between two products of floats. They nearly always lie in one bin,
/// and only otherwise is there a division to do.
void FindBins(const EqualBins& edges, const float* values, int64_t count, int32_t* bins) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> integers;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  // Rounding the offset, the scale and their product each errs by at most 2^-24.
  constexpr double kMargin = 0x1p-22;
  const auto scale_under = hn::Set(d, static_cast<float>((1 - kMargin) / edges.width));
  const auto scale_over = hn::Set(d, static_cast<float>((1 + kMargin) / edges.width));
  const auto low = hn::Set(d, static_cast<float>(edges.low));
  const auto middle_of_last = hn::Set(d, static_cast<float>((edges.last + 0.5) * edges.width));

  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto x = hn::LoadU(d, values + i);
    const auto offset =
        hn::Min(hn::IfThenElseZero(hn::Gt(x, low), hn::Sub(x, low)), middle_of_last);
    const auto bin = hn::Floor(hn::Mul(offset, scale_over));
    hn::StoreU(hn::ConvertTo(integers, bin), integers, bins + i);
    const auto is_sure = hn::And(hn::Le(bin, hn::Mul(offset, scale_under)), hn::Eq(x, x));
    if (HWY_UNLIKELY(!hn::AllTrue(d, is_sure))) edges.Find<float>(values + i, lanes, bins + i);
  }
  edges.Find<float>(values + i, count - i, bins + i);
}

}  // namespace
}  // namespace coppice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice {

COPPICE_SIMD_EXPORT(FindBins)

#if HWY_ONCE
void EqualBins::Find(const float* values, int64_t count, int32_t* bins) const {
  const bool suits_floats = last < 0x1p16 && width > 0x1p-100 && width < 0x1p100;
  if (!suits_floats) return Find<float>(values, count, bins);
  COPPICE_SIMD_DISPATCH(FindBins)(*this, values, count, bins);
}
#endif

}  // namespace coppice
