#pragma once

#include <cstdint>

namespace coppice {

// SIMD loops over floats, each a `UnaryLoop`, for which `y` may also be `x`. They are within a few
// units in the last place over the whole range. Powers below 2e-38 become 0.

void ExpFloats(const void* x, void* y, int64_t count);
void SigmoidFloats(const void* x, void* y, int64_t count);
void TanhFloats(const void* x, void* y, int64_t count);
void EluFloats(const void* x, void* y, int64_t count);
void SeluFloats(const void* x, void* y, int64_t count);

inline constexpr double kSeluScale = 1.0507009873554805;
inline constexpr double kSeluAlpha = 1.6732632423543772;

/// Rough nanoseconds for an element.
inline constexpr double kExponentialCost = 0.4;

}  // namespace coppice
