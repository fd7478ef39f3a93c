#include "ops/common/indices.h"

#include <algorithm>

namespace coppice {

std::span<const int64_t> Indices(const RunContext& context, const Tensor& indices) {
  if (indices.dtype() == DType::kInt64) return indices.values<int64_t>();
  const auto wide = context.Scratch<int64_t>(indices.size());
  std::ranges::copy(indices.values<int32_t>(), wide.begin());
  return wide;
}

Shape ShapeFrom(const Tensor& sizes, std::string_view what) {
  RequireRank(sizes.shape(), 1, what);
  Shape shape;
  for (int64_t i = 0; i < sizes.size(); ++i) shape.push_back(IndexAt(sizes, i));
  for (const int64_t size : shape) Require(size >= 0, "{} cannot be {}", what, shape);
  return shape;
}

}  // namespace coppice
