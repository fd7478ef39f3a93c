#pragma once

#include <cstdint>
#include <type_traits>

namespace coppice {

/// How many of the rising boundaries are not above `value`: for NaN, all of them. It has no
/// branches, unlike `std::upper_bound`. As in TensorFlow, an integer meets floats as a float.
template <typename T, typename Boundary>
int64_t BucketOf(T value, const Boundary* boundaries, int64_t count) {
  if (count == 0) return 0;
  const auto is_below = [=](int64_t i) {
    return static_cast<std::common_type_t<T, Boundary>>(value) < boundaries[i];
  };
  int64_t first = 0;
  for (; count > 1; count -= count / 2)
    first += count / 2 * static_cast<int64_t>(!is_below(first + count / 2));
  return first + static_cast<int64_t>(!is_below(first));
}

}  // namespace coppice
