#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "runtime/fail.h"

namespace coppice {

/// Bins of equal width. Which one a value on an edge falls in depends on how this rounds, so it
/// follows TensorFlow's arithmetic exactly.
struct EqualBins {
  EqualBins(double low, double high, double count)
      // Dividing first keeps a wide range from overflowing.
      : low(low), high(high), width(high / count - low / count), last(count - 1) {}

  template <typename T>
  int32_t Of(T value) const {
    Require(!std::isnan(value), "the values must not hold NaN");
    double offset = std::min(std::max(static_cast<double>(value), low), high) - low;
    // TensorFlow 2.8 subtracts floats as floats, which moves about one value in a million across an
    // edge. Later versions subtract doubles, and that is followed where a float would overflow.
    if (std::is_same_v<T, float> && offset <= std::numeric_limits<float>::max())
      offset = static_cast<float>(offset);
    const double place = offset / width;
    return static_cast<int32_t>(place < last ? place : last);
  }

  template <typename T>
  void Find(const T* values, int64_t count, int32_t* bins) const {
    for (int64_t i = 0; i < count; ++i) bins[i] = Of(values[i]);
  }
  /// The same answers, by SIMD.
  void Find(const float* values, int64_t count, int32_t* bins) const;

  double low;
  double high;
  double width;
  double last;
};

}  // namespace coppice
