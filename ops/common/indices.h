#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "coppice/kernel.h"
#include "runtime/fail.h"

namespace coppice {

// Ops take indices as int32 or int64. These spare their kernels a copy for each.

inline int64_t IndexAt(const Tensor& indices, int64_t position) {
  return indices.dtype() == DType::kInt32 ? indices.values<int32_t>()[position]
                                          : indices.values<int64_t>()[position];
}

/// All the elements, widened into scratch memory if need be.
std::span<const int64_t> Indices(const RunContext& context, const Tensor& indices);

inline void RequireRank(const Shape& shape, int rank, std::string_view what) {
  Require(!shape.has_rank() || shape.rank() == rank, "{} must have rank {}, got the shape {}", what,
          rank, shape);
}

/// The value of a scalar. `what` names it in messages.
inline int64_t ScalarIndex(const Tensor& scalar, std::string_view what) {
  RequireRank(scalar.shape(), 0, what);
  return IndexAt(scalar, 0);
}

/// The shape that a vector of sizes spells out. None may be negative.
Shape ShapeFrom(const Tensor& sizes, std::string_view what);

/// An axis from `-rank` to `rank - 1`, counted from the front.
inline int NormalizeAxis(int64_t axis, int rank) {
  Require(-rank <= axis && axis < rank, "there is no axis {} in a tensor of rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace coppice
