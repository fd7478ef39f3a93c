#pragma once

#include <span>

namespace coppice::transform {

/// Sums over the values that are neither NaN nor infinite.
struct FiniteSums {
  double count = 0;
  double sum = 0;
  double squares = 0;
};

/// Leaves `squares` at 0.
FiniteSums SumFinite(std::span<const float> values);
FiniteSums SumFinite(std::span<const double> values);

/// Sums the values' distances from `center`, and the squares of those.
FiniteSums SumFiniteAround(std::span<const float> values, double center);
FiniteSums SumFiniteAround(std::span<const double> values, double center);

}  // namespace coppice::transform
