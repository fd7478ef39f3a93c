#include <utility>

#include "ops/array/trace.h"
#include "runtime/passes/rewriter.h"

// Fusions that make constants of what shapes already tell.

namespace coppice {
namespace {

Replacement ConstantResult(Rewriter& rewriter, const NodeInfo& node,
                           std::span<const int64_t> values) {
  const ValueType& type = node.output(0);
  const auto is_known = [&](int64_t value) {
    return value >= 0 && (type.dtype == DType::kInt64 || std::in_range<int32_t>(value));
  };
  if (!std::ranges::all_of(values, is_known)) return std::nullopt;
  Tensor result(type.dtype, type.shape);
  SetIndices(result, values);
  return {{rewriter.Constant(result)}};
}

Replacement FoldShape(Rewriter& rewriter, const NodeInfo& node) {
  const Shape& shape = node.input(0).shape;
  return shape.has_rank() ? ConstantResult(rewriter, node, shape) : std::nullopt;
}

Replacement FoldSize(Rewriter& rewriter, const NodeInfo& node) {
  return ConstantResult(rewriter, node, std::array{node.input(0).shape.elements()});
}

Replacement FoldRank(Rewriter& rewriter, const NodeInfo& node) {
  return ConstantResult(rewriter, node, std::array<int64_t, 1>{node.input(0).shape.rank()});
}

/// Each of the shapes can then be folded, shared or dropped on its own.
Replacement SplitShapeN(Rewriter& rewriter, const NodeInfo& node) {
  std::vector<Output> shapes;
  for (const Output input : InputsOf(node))
    shapes.push_back(rewriter.Add("Shape", {input}, {{"out_type", node.attr("out_type")}}));
  return shapes;
}

Replacement FoldPickedSizes(Rewriter& rewriter, const NodeInfo& node) {
  const auto traced = TraceIndices(node, 0);
  if (!traced || traced->empty()) return std::nullopt;
  IndexList values;
  for (const TracedIndex& index : *traced) values.push_back(index.value);
  return ConstantResult(rewriter, node, values);
}

/// TensorFlow's bincount clamps its number of bins from both sides, and Keras gives equal limits.
Replacement FoldClampedSize(Rewriter& rewriter, const NodeInfo& node) {
  const auto raised = rewriter.Producer(InputsOf(node)[1], "Maximum");
  const bool is_settled = raised && node.constant(0) != nullptr && IsInteger(node.input(0).dtype) &&
                          node.output(0).shape.rank() == 0 &&
                          InputsOf(*raised)[0] == InputsOf(node)[0];
  return is_settled ? Replacement({InputsOf(node)[0]}) : std::nullopt;
}

}  // namespace

void RegisterKnownSizes(Registry& registry) {
  AddFusion(registry, "Shape", FoldShape);
  AddFusion(registry, "Size", FoldSize);
  AddFusion(registry, "Rank", FoldRank);
  AddFusion(registry, "Minimum", FoldClampedSize);
  AddFusion(registry, "ShapeN", SplitShapeN);
  for (const std::string_view op : {"Slice", "StridedSlice", "GatherV2"})
    AddFusion(registry, op, FoldPickedSizes);
}

}  // namespace coppice
