#include <algorithm>
#include <array>

#include "coppice/op.h"
#include "ops/sparse/coordinates.h"
#include "ops/sparse/row_splits.h"

namespace coppice {
namespace {

void RaggedToSparse(Context& context) {
  const int depth = context.input_count() - 1;
  const Tensor& values = context.input(depth);
  const auto levels = NestedSplits(context, 0, depth);
  Shape shape = {RowCount(levels[0])};
  for (const RowSplits level : levels) shape.push_back(LongestRow(level));
  shape = shape.Then(values.shape().From(1));
  const int rank = shape.rank();
  int64_t* out = context.Allocate<int64_t>(0, {values.size(), rank}).data();
  context.Forward(1, values, {values.size()});
  std::ranges::copy(shape, context.Allocate<int64_t>(2, {rank}).begin());
  if (values.size() == 0) return;

  const int64_t width = values.size() / values.dim(0);
  std::array<int64_t, Shape::kMaxRank> rows{};
  std::array<int64_t, Shape::kMaxRank> index{};
  for (int64_t value = 0; value < values.dim(0); ++value) {
    int64_t item = value;
    for (int level = depth; level-- > 0; item = rows[level]) {
      while (levels[level][rows[level] + 1] <= item) ++rows[level];
      index[level + 1] = item - levels[level][rows[level]];
    }
    index[0] = item;
    for (int64_t i = 0; i < width; ++i) {
      for (int axis = 0; axis < rank; ++axis) *out++ = index[axis];
      for (int axis = rank - 1; axis > depth && ++index[axis] == shape[axis]; --axis)
        index[axis] = 0;
    }
  }
}

void RaggedToSparseShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const int depth = node.input_count() - 1;
  const Shape& values = node.input(depth).shape;
  SetSparseShapes(outputs, values.has_rank() ? depth + values.rank() : Shape::kUnknown);
}

}  // namespace

void RegisterRaggedToSparse(Registry& registry) {
  registry.Add({
      .name = "RaggedTensorToSparse",
      .summary = "A ragged tensor as a sparse one, whose dense shape just holds the longest rows.",
      .inputs = "rt_nested_splits: RAGGED_RANK * Tsplits, rt_dense_values: T",
      .outputs = "sparse_indices: int64, sparse_values: T, sparse_dense_shape: int64",
      .attrs = "RAGGED_RANK: int >= 1, T: type, Tsplits: index = int64",
      .traits = kForwards,
      .cost = 3,
      .shape = RaggedToSparseShape,
      .run = RaggedToSparse,
  });
}

}  // namespace coppice
