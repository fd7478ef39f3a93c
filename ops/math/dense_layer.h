#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "coppice/tensor.h"

namespace coppice {

/// Weights and biases, laid out for computing `x * weights + bias`, and perhaps its Relu.
struct DenseLayer {
  /// Neighbouring columns of one row: a cache line, and the widest vector.
  static constexpr int64_t kPanel = 16;
  struct alignas(64) Line {
    std::array<float, kPanel> values;
  };

  /// Rows of `columns` numbers to add to the products: `count` for each row of the result. Each may
  /// be read up to a panel past its end.
  struct Addends {
    const float* const* rows = nullptr;
    int64_t count = 0;
  };

  /// `matrix` has a column at least. `bias` has an element for each column, or is null.
  DenseLayer(const Tensor& matrix, bool transposed, const Tensor* bias, bool relu);

  /// `x` is [rows, depth] and `y` is [rows, columns].
  void Apply(const float* x, Addends addends, float* y, int64_t rows) const;

  int64_t depth;
  int64_t columns;
  bool relu;
  /// Panel by panel, a line for each row, padded with zeros. A single column is stored as it is.
  std::vector<Line> weights;
  std::vector<Line> biases;
};

}  // namespace coppice
