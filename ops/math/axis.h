#pragma once

#include <cstdint>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "runtime/values/dispatch.h"

namespace coppice {

/// A tensor seen as [outer, length, inner], for an op that works along the middle.
struct AlongAxis {
  int64_t outer;
  int64_t length;
  int64_t inner;
};

inline AlongAxis Along(const Shape& shape, int axis) {
  return {shape.First(axis).elements(), shape[axis], shape.From(axis + 1).elements()};
}

/// The value of a scalar that may also be an int16.
inline int64_t ScalarSetting(const Tensor& scalar, std::string_view what) {
  RequireRank(scalar.shape(), 0, what);
  return scalar.dtype() == DType::kInt16 ? scalar.item<int16_t>() : IndexAt(scalar, 0);
}

inline int AxisOf(const Tensor& scalar, int rank) {
  return NormalizeAxis(ScalarSetting(scalar, "the axis"), rank);
}

/// Writes to a tensor of integers that are 16, 32 or 64 bits wide.
inline void StoreIndex(Tensor& indices, int64_t position, int64_t index) {
  if (indices.dtype() == DType::kInt64) {
    MutableElementsAs<int64_t>(indices)[position] = index;
  } else if (indices.dtype() == DType::kInt32) {
    MutableElementsAs<int32_t>(indices)[position] = static_cast<int32_t>(index);
  } else {
    MutableElementsAs<uint16_t>(indices)[position] = static_cast<uint16_t>(index);
  }
}

// For `Op::rows`.

/// The op works along the axis that its input 1 names.
inline bool RowsUnlessFirstAxis(const NodeInfo& node) {
  const Shape& shape = node.input(0).shape;
  return RowsOfFirstInput(node) && shape.has_rank() && AxisOf(*node.constant(1), shape.rank()) != 0;
}

/// The op works along the last axis.
inline bool RowsUnlessVector(const NodeInfo& node) {
  return RowsOfFirstInput(node) && node.input(0).shape.rank() >= 2;
}

}  // namespace coppice
