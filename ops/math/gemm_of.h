#pragma once

#include <algorithm>

#include "ops/math/functors.h"
#include "ops/math/gemm/gemm.h"

namespace coppice {

template <typename T>
void IntegerGemm(const T* a, const T* b, T* __restrict c, int64_t rows, int64_t depth,
                 int64_t columns) {
  std::fill_n(c, rows * columns, 0);
  for (int64_t i = 0; i < rows; ++i, c += columns) {
    for (int64_t k = 0; k < depth; ++k) {
      const T factor = a[i * depth + k];
      for (int64_t j = 0; j < columns; ++j) c[j] = kPlus(c[j], kTimes(factor, b[k * columns + j]));
    }
  }
}

/// This processor's best product of matrices of `T`.
template <typename T>
Gemm<T> GemmOf() {
  if constexpr (std::is_same_v<T, float>) {
    return BestGemms().floats;
  } else if constexpr (std::is_same_v<T, double>) {
    return BestGemms().doubles;
  } else {
    return IntegerGemm<T>;
  }
}

}  // namespace coppice
