#include <algorithm>

#include "coppice/op.h"
#include "ops/array/trace.h"
#include "ops/common/indices.h"
#include "ops/sparse/coordinates.h"

namespace coppice {
namespace {

/// `wanted`, with its -1 replaced so that it has as many elements as `old`.
Shape ResolveShape(const Shape& old, const Tensor& wanted) {
  RequireRank(wanted.shape(), 1, "new_shape");
  const Shape asked(wanted.values<int64_t>());
  Shape shape = asked;
  if (const int64_t* open = std::ranges::find(asked, Shape::kUnknown); open != asked.end()) {
    const int axis = static_cast<int>(open - asked.begin());
    const int64_t others = asked.Without(axis).elements();
    if (others > 0) shape = asked.With(axis, old.elements() / others);
  }
  Require(shape.elements() == old.elements(), "cannot reshape {} to {}", old, asked);
  return shape;
}

void SparseReshape(Context& context) {
  const Coordinates old = CoordinatesOf(context, context.input(0), context.input(1));
  const Shape shape = ResolveShape(old.shape, context.input(2));
  const int rank = shape.rank();
  std::ranges::copy(shape, context.Allocate<int64_t>(1, {rank}).begin());
  if (shape == old.shape) return context.Forward(0, context.input(0));
  int64_t* out = context.Allocate<int64_t>(0, {old.count, rank}).data();
  if (old.count == 0 || rank == 0) return;
  Require(shape.elements() > 0, "the shape {} has no room for {} values", shape, old.count);

  std::array<int64_t, Shape::kMaxRank> strides{};
  strides[rank - 1] = 1;
  for (int axis = rank - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  for (int64_t entry = 0; entry < old.count; ++entry) {
    // As in TensorFlow, an index outside the shape is no error.
    uint64_t sum = 0;
    const int64_t* size = old.shape.begin();
    for (const int64_t index : old[entry]) sum = sum * *size++ + index;
    auto position = static_cast<int64_t>(sum);
    for (int axis = 0; axis < rank; ++axis) {
      const int64_t index = strides[axis] == 1 ? position : position / strides[axis];
      position -= index * strides[axis];
      *out++ = index;
    }
  }
}

void SparseReshapeShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& indices = node.input(0).shape;
  RequireRank(indices, 2, "the indices");
  const int64_t rank = LengthOf(node.input(2).shape);
  outputs[0].shape = {indices[0], rank};
  outputs[1].shape = {rank};
}

/// Graphs flatten the leading dimensions of a sparse tensor even if it has only one.
Replacement DropIfSameShape(Rewriter& /*rewriter*/, const NodeInfo& node) {
  const std::vector<Output>& inputs = InputsOf(node);
  const auto old = TraceIndices(ProgramOf(node), inputs[1]);
  const auto wanted = TraceIndices(ProgramOf(node), inputs[2]);
  const auto is_same = [](const TracedIndex& a, const TracedIndex& b) {
    if (a.value >= 0) return a.value == b.value;
    return a.axis >= 0 && a.axis == b.axis && a.tensor == b.tensor;
  };
  if (!old || !wanted || !std::ranges::equal(*old, *wanted, is_same)) return std::nullopt;
  const Shape vector = {std::ssize(*old)};
  if (node.input(0).shape[1] != vector[0] || node.input(1).shape != vector ||
      node.input(2).shape != vector)
    return std::nullopt;
  return {{inputs[0], inputs[1]}};
}

}  // namespace

void RegisterSparseReshape(Registry& registry) {
  registry.Add({
      .name = "SparseReshape",
      .summary = "The indices that a sparse tensor's values have in another shape.",
      .inputs = "input_indices: int64, input_shape: int64, new_shape: int64",
      .outputs = "output_indices: int64, output_shape: int64",
      .traits = kForwards,
      .cost = 2,
      .shape = SparseReshapeShape,
      .run = SparseReshape,
  });
  AddFusion(registry, "SparseReshape", DropIfSameShape);
}

}  // namespace coppice
