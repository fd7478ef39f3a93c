#pragma once

#include <limits>
#include <random>
#include <vector>

#include "tests/support/testing.h"

namespace coppice {

inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// Small whole numbers, whose sums and products are exact in any order.
template <typename T = float>
Tensor Sample(const Shape& shape, unsigned seed = 1) {
  std::minstd_rand random(seed);
  Tensor tensor(kDTypeOf<T>, shape);
  for (T& value : tensor.mutable_values<T>())
    value = static_cast<T>(static_cast<int>(random() % 17) - 8);
  return tensor;
}

/// Where a position of `result` lies in a shape that broadcasts to it.
inline int64_t SourceOf(int64_t position, const Shape& result, const Shape& operand) {
  int64_t source = 0;
  int64_t stride = 1;
  for (int back = 1; back <= operand.rank(); ++back) {
    const int64_t own = operand[operand.rank() - back];
    source += position % own * stride;
    stride *= own;
    position /= result[result.rank() - back];
  }
  return source;
}

inline Tensor Apply(const std::string& op, const std::vector<Tensor>& inputs,
                    const Attributes& attrs = {}) {
  return RunOp(op, inputs, attrs).at(0);
}

}  // namespace coppice
