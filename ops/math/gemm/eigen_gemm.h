#pragma once

#include <Eigen/Core>

#include <cstdint>

// Inside Eigen's namespace, which each instruction set renames, so that the linker keeps the copies
// apart.
namespace Eigen {

/// A `Gemm`. Its tiles are small enough for Eigen to pack on the stack instead of calling malloc.
template <typename T>
void TiledGemm(const T* a, const T* b, T* c, int64_t rows, int64_t depth, int64_t columns) {
  using Rows = Matrix<T, Dynamic, Dynamic, RowMajor>;
  using Input = Map<const Rows, Unaligned, OuterStride<>>;
  using Result = Map<Rows, Unaligned, OuterStride<>>;
  constexpr int64_t kRows = 512 / sizeof(T);
  constexpr int64_t kDepth = 128;
  constexpr int64_t kColumns = 384 / sizeof(T);
  static_assert(kRows * kDepth * sizeof(T) <= EIGEN_STACK_ALLOCATION_LIMIT);

  for (int64_t i = 0; i < rows * columns; ++i) c[i] = 0;
  for (int64_t i = 0; i < rows; i += kRows) {
    const int64_t m = numext::mini(kRows, rows - i);
    for (int64_t j = 0; j < columns; j += kColumns) {
      const int64_t n = numext::mini(kColumns, columns - j);
      for (int64_t p = 0; p < depth; p += kDepth) {
        const int64_t k = numext::mini(kDepth, depth - p);
        Result(c + i * columns + j, m, n, OuterStride<>(columns)).noalias() +=
            Input(a + i * depth + p, m, k, OuterStride<>(depth)) *
            Input(b + p * columns + j, k, n, OuterStride<>(columns));
      }
    }
  }
}

}  // namespace Eigen
