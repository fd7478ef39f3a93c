#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "coppice/tensor.h"

namespace coppice::transform {

/// Holds every integer type, and any sum of them that a dataset can reach.
using Int128 = __int128_t;

inline bool IsNan(double number) { return std::isnan(number); }
inline bool IsNan(Int128 /*number*/) { return false; }

/// A sum that keeps what rounding drops, so that its error does not grow with its length.
struct CompensatedSum {
  void Add(double term) {
    const double sum = high + term;
    const double taken = sum - high;
    if (std::isfinite(sum)) low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }
  void Add(const CompensatedSum& other) {
    Add(other.high);
    low += other.low;
  }
  /// Accurate even if the two are close.
  double Minus(const CompensatedSum& other) const {
    return (high - other.high) + (low - other.low);
  }
  double value() const { return high + low; }

  double high = 0;
  double low = 0;
};

/// Counts are doubles: exact to 2^53, and no saved state can make them overflow.
inline bool IsCount(double count) {
  return count >= 0 && count <= 0x1p53 && count == std::floor(count);
}

/// Fills `out` with every `stride`th element of a numeric tensor, starting at `first`.
void ReadNumbers(const Tensor& tensor, int64_t first, int64_t stride, std::span<float> out);
void ReadNumbers(const Tensor& tensor, int64_t first, int64_t stride, std::span<double> out);
void ReadNumbers(const Tensor& tensor, int64_t first, int64_t stride, std::span<Int128> out);

/// A tensor of any numeric type. An integer type saturates, and takes NaN as 0.
Tensor TensorOf(std::span<const double> numbers, DType dtype, const Shape& shape);
Tensor TensorOf(std::span<const Int128> numbers, DType dtype, const Shape& shape);

/// The largest value of an integer type.
Int128 LargestOf(DType dtype);

}  // namespace coppice::transform
