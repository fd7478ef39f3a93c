#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/fail.h"

namespace coppice {

/// Bins of equal width. Which one a value on an edge falls in depends on how this rounds, so it
/// follows TensorFlow's arithmetic exactly.
struct EqualBins {
  EqualBins(double low, double high, double count)
      // Dividing first keeps a wide range from overflowing.
      : low(low), high(high), width(high / count - low / count), last(count - 1) {}

  int32_t Of(double value) const {
    Require(value == value, "the values must not hold NaN");
    const double place = (std::min(std::max(value, low), high) - low) / width;
    return static_cast<int32_t>(place < last ? place : last);
  }

  template <typename T>
  void Find(const T* values, int64_t count, int32_t* bins) const {
    for (int64_t i = 0; i < count; ++i) bins[i] = Of(static_cast<double>(values[i]));
  }
  /// The same answers, by SIMD.
  void Find(const float* values, int64_t count, int32_t* bins) const;

  double low;
  double high;
  double width;
  double last;
};

}  // namespace coppice
