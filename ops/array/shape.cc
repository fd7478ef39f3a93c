#include "ops/array/sizes.h"
#include "ops/common/broadcast.h"
#include "ops/common/rules.h"

namespace coppice {
namespace {

void SetSizes(Context& context, int output, const Shape& shape) {
  SetIndices(context.Allocate(output, {shape.rank()}), shape);
}

void Shapes(Context& context) {
  for (int i = 0; i < context.input_count(); ++i) SetSizes(context, i, context.input(i).shape());
}

void ShapesShape(const NodeInfo& node, std::span<ValueType> outputs) {
  for (int i = 0; i < node.input_count(); ++i) outputs[i].shape = {node.input(i).shape.rank()};
}

void Size(Context& context) {
  SetIndices(context.Allocate(0, {}), std::array{context.input(0).size()});
}

void Rank(Context& context) { context.Allocate<int32_t>(0, {})[0] = context.input(0).rank(); }

void BroadcastArgs(Context& context) {
  SetSizes(context, 0,
           BroadcastShapes(ShapeFrom(context.input(0), "s0"), ShapeFrom(context.input(1), "s1")));
}

void BroadcastArgsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const int64_t a = node.input(0).shape.elements();
  const int64_t b = node.input(1).shape.elements();
  outputs[0].shape = {a < 0 || b < 0 ? Shape::kUnknown : std::max(a, b)};
}

}  // namespace

void RegisterShape(Registry& registry) {
  registry.Add({
      .name = "Shape",
      .summary = "Gives the sizes of a tensor's dimensions.",
      .inputs = "input: T",
      .outputs = "output: out_type",
      .attrs = "T: type | handle, out_type: index = int32",
      .cost = 0,
      .shape = ShapesShape,
      .run = Shapes,
  });
  registry.Add({
      .name = "ShapeN",
      .summary = "Gives the shape of each of several tensors.",
      .inputs = "input: N * T",
      .outputs = "output: N * out_type",
      .attrs = "N: int >= 1, T: type | handle, out_type: index = int32",
      .cost = 0,
      .shape = ShapesShape,
      .run = Shapes,
  });
  registry.Add({
      .name = "Size",
      .summary = "Gives the number of a tensor's elements.",
      .inputs = "input: T",
      .outputs = "output: out_type",
      .attrs = "T: type | handle, out_type: index = int32",
      .cost = 0,
      .shape = ScalarShape,
      .run = Size,
  });
  registry.Add({
      .name = "Rank",
      .summary = "Gives the number of a tensor's dimensions.",
      .inputs = "input: T",
      .outputs = "output: int32",
      .attrs = "T: type | handle",
      .cost = 0,
      .shape = ScalarShape,
      .run = Rank,
  });
  registry.Add({
      .name = "BroadcastArgs",
      .summary = "Gives the shape that two shapes broadcast to.",
      .inputs = "s0: T, s1: T",
      .outputs = "r0: T",
      .attrs = "T: index = int32",
      .shape = BroadcastArgsShape,
      .run = BroadcastArgs,
  });
}

}  // namespace coppice
