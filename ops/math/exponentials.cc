#include "ops/math/exponentials.h"

#include "ops/common/simd_dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/math/exponentials.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Highway's own Exp is wrong for NaN and for large arguments, and so are its Min and Max for NaN
// on some targets.

template <typename D, typename V>
HWY_INLINE V AtMost(D d, V x, float limit) {
  return hn::IfThenElse(hn::Gt(x, hn::Set(d, limit)), hn::Set(d, limit), x);
}

/// e^x as `2 * half_power * (1 + rest)`. The whole power of two could overflow where e^x does not.
template <typename V>
struct Split {
  V half_power;
  V rest;
};

/// For x from -86.98 to 89, or NaN.
template <typename D, typename V>
HWY_INLINE Split<V> SplitExp(D d, V x) {
  // Adding this rounds x / ln 2 to an integer n, and leaves the exponent of 2^(n - 1) in the low
  // bits.
  const V shifter = hn::Set(d, 0x1.8p23F + 126);
  const V shifted = hn::MulAdd(x, hn::Set(d, 1.44269504F), shifter);
  const V n = hn::Sub(shifted, shifter);
  // ln 2 in two parts, the first so short that its product is exact.
  const V r =
      hn::NegMulAdd(n, hn::Set(d, 1.42860682e-6F), hn::NegMulAdd(n, hn::Set(d, 0x1.62e4p-1F), x));

  // Taylor's series, in pairs of terms to shorten the chain that a single element waits for.
  const V r2 = hn::Mul(r, r);
  const V low = hn::MulAdd(r, hn::Set(d, 1.F / 6), hn::Set(d, 1.F / 2));
  const V middle = hn::MulAdd(r, hn::Set(d, 1.F / 120), hn::Set(d, 1.F / 24));
  const V high = hn::MulAdd(r, hn::Set(d, 1.F / 5040), hn::Set(d, 1.F / 720));
  const V series = hn::MulAdd(hn::MulAdd(high, r2, middle), r2, low);

  const hn::RebindToUnsigned<D> bits;
  return {hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(bits, shifted))), hn::MulAdd(series, r2, r)};
}

/// e^x - 1 for x up to 0, or NaN.
template <typename D, typename V>
HWY_INLINE V Expm1OfNegative(D d, V x) {
  const V floor = hn::Set(d, -20.F);
  const auto [half_power, rest] = SplitExp(d, hn::IfThenElse(hn::Lt(x, floor), floor, x));
  const V power = hn::Add(half_power, half_power);
  return hn::MulAdd(power, rest, hn::Sub(power, hn::Set(d, 1.F)));
}

struct Exp {
  template <typename D, typename V>
  HWY_INLINE V operator()(D d, V x) const {
    const V two = hn::Set(d, 2.F);
    const auto [half_power, rest] = SplitExp(d, AtMost(d, x, 89.F));
    return hn::IfThenZeroElse(hn::Lt(x, hn::Set(d, -86.98F)),
                              hn::Mul(half_power, hn::MulAdd(rest, two, two)));
  }
};

struct Sigmoid {
  template <typename D, typename V>
  HWY_INLINE V operator()(D d, V x) const {
    const V one = hn::Set(d, 1.F);
    return hn::Div(one, hn::Add(one, Exp()(d, hn::Neg(x))));
  }
};

struct Tanh {
  template <typename D, typename V>
  HWY_INLINE V operator()(D d, V x) const {
    const V e = Expm1OfNegative(d, hn::Mul(hn::Abs(x), hn::Set(d, -2.F)));
    return hn::CopySign(hn::Div(e, hn::Add(e, hn::Set(d, 2.F))), x);
  }
};

struct Elu {
  template <typename D, typename V>
  HWY_INLINE V operator()(D d, V x) const {
    return hn::IfThenElse(hn::Lt(x, hn::Zero(d)), Expm1OfNegative(d, x), x);
  }
};

struct Selu {
  template <typename D, typename V>
  HWY_INLINE V operator()(D d, V x) const {
    const V negative =
        hn::Mul(Expm1OfNegative(d, x), hn::Set(d, static_cast<float>(kSeluScale * kSeluAlpha)));
    return hn::IfThenElse(hn::Lt(x, hn::Zero(d)), negative,
                          hn::Mul(x, hn::Set(d, static_cast<float>(kSeluScale))));
  }
};

template <typename Functor>
HWY_INLINE void Map(const float* x, float* y, int64_t count) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  if (count < lanes) {
    const hn::CappedTag<float, 1> one;
    for (int64_t i = 0; i < count; ++i)
      hn::StoreU(Functor()(one, hn::LoadU(one, x + i)), one, y + i);
    return;
  }
  // The last vector overlaps the one before, so it is read before anything is written.
  const auto last = Functor()(d, hn::LoadU(d, x + count - lanes));
  for (int64_t i = 0; i < count - lanes; i += lanes)
    hn::StoreU(Functor()(d, hn::LoadU(d, x + i)), d, y + i);
  hn::StoreU(last, d, y + count - lanes);
}

void MapExp(const float* x, float* y, int64_t count) { Map<Exp>(x, y, count); }
void MapSigmoid(const float* x, float* y, int64_t count) { Map<Sigmoid>(x, y, count); }
void MapTanh(const float* x, float* y, int64_t count) { Map<Tanh>(x, y, count); }
void MapElu(const float* x, float* y, int64_t count) { Map<Elu>(x, y, count); }
void MapSelu(const float* x, float* y, int64_t count) { Map<Selu>(x, y, count); }

}  // namespace
}  // namespace coppice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice {

COPPICE_SIMD_EXPORT(MapExp)
COPPICE_SIMD_EXPORT(MapSigmoid)
COPPICE_SIMD_EXPORT(MapTanh)
COPPICE_SIMD_EXPORT(MapElu)
COPPICE_SIMD_EXPORT(MapSelu)

#if HWY_ONCE
void ExpFloats(const void* x, void* y, int64_t count) {
  COPPICE_SIMD_DISPATCH(MapExp)(static_cast<const float*>(x), static_cast<float*>(y), count);
}
void SigmoidFloats(const void* x, void* y, int64_t count) {
  COPPICE_SIMD_DISPATCH(MapSigmoid)(static_cast<const float*>(x), static_cast<float*>(y), count);
}
void TanhFloats(const void* x, void* y, int64_t count) {
  COPPICE_SIMD_DISPATCH(MapTanh)(static_cast<const float*>(x), static_cast<float*>(y), count);
}
void EluFloats(const void* x, void* y, int64_t count) {
  COPPICE_SIMD_DISPATCH(MapElu)(static_cast<const float*>(x), static_cast<float*>(y), count);
}
void SeluFloats(const void* x, void* y, int64_t count) {
  COPPICE_SIMD_DISPATCH(MapSelu)(static_cast<const float*>(x), static_cast<float*>(y), count);
}
#endif

}  // namespace coppice
