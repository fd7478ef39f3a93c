#pragma once

#include <cstdint>
#include <limits>

namespace coppice::forests {

/// The rough nanoseconds that a kernel takes: some for each group of rows, however empty, and some
/// for each row. `tests/benchmarks/forest_sweep.py` shows how well they choose.
struct Cost {
  /// Of a kernel that cannot run the forest.
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  double operator()(int64_t rows) const {
    const int64_t groups = (rows + group - 1) / group;
    return static_cast<double>(groups) * per_group + static_cast<double>(rows) * per_row;
  }

  double per_row = kNever;
  double per_group = 0;
  int64_t group = 1;
};

/// How much of data of that size has left the second-level cache when it is read again, from 0
/// to 1.
inline double ShareMissed(double bytes) {
  constexpr double kCacheBytes = 450'000;
  return bytes > kCacheBytes ? 1 - kCacheBytes / bytes : 0;
}

}  // namespace coppice::forests
