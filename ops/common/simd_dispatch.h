// Chooses among the copies of a kernel that Highway compiles. Its own dispatch needs its library,
// which times the processor's clock for 4 ms whenever it is loaded: longer than Coppice takes to
// load a model and answer.

#pragma once

#include <hwy/targets.h>

#include <cstdint>
#include <type_traits>

namespace coppice {

/// The Highway targets that were compiled and that this processor runs, as bits.
int64_t SimdTargets();

/// For tests: dispatches only among these targets. All bits set lifts the limit.
void LimitSimdTargets(int64_t targets);

template <int64_t Target>
using SimdTarget = std::integral_constant<int64_t, Target>;

/// `copy_for` the best of `Compiled` that is `allowed`. A lower bit is a better target, and the
/// highest runs anywhere.
template <int64_t Compiled, typename CopyFor>
auto BestSimdCopy(int64_t allowed, const CopyFor& copy_for) {
  constexpr int64_t kBest = Compiled & -Compiled;
  if constexpr (kBest != Compiled) {
    if ((allowed & kBest) == 0) return BestSimdCopy<Compiled - kBest>(allowed, copy_for);
  }
  return copy_for(SimdTarget<kBest>());
}

}  // namespace coppice

/// Goes where it is compiled for each target, in the namespace around `HWY_NAMESPACE`.
#define COPPICE_SIMD_EXPORT(function) \
  static auto function##For(SimdTarget<HWY_TARGET>) { return &HWY_NAMESPACE::function; }

/// The best copy of an exported function.
#define COPPICE_SIMD_DISPATCH(function) \
  BestSimdCopy<HWY_TARGETS>(SimdTargets(), [](auto target) { return function##For(target); })
