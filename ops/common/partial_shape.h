#pragma once

#include <string_view>

#include "ops/common/indices.h"

namespace coppice {

/// The shape that a tensor spells out, where -1 is an unknown size, or alone an unknown rank.
inline Shape PartialShapeFrom(const Tensor& sizes, std::string_view what) {
  if (sizes.rank() == 0 && IndexAt(sizes, 0) == Shape::kUnknown) return Shape::Unknown();
  RequireRank(sizes.shape(), 1, what);
  Shape shape;
  for (int64_t i = 0; i < sizes.size(); ++i) shape.push_back(IndexAt(sizes, i));
  for (const int64_t size : shape) Require(size >= Shape::kUnknown, "{} cannot be {}", what, shape);
  return shape;
}

/// All that two descriptions of one shape say. Fails if they disagree.
inline Shape MergeShapes(const Shape& a, const Shape& b) {
  Require(a.IsCompatibleWith(b), "expected the shape {}, got {}", a, b);
  if (!a.has_rank()) return b;
  Shape merged;
  for (int axis = 0; axis < a.rank(); ++axis) merged.push_back(std::max(a[axis], b[axis]));
  return merged;
}

}  // namespace coppice
