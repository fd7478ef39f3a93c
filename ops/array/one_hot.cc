#include "ops/array/move.h"
#include "ops/array/sizes.h"
#include "ops/common/rules.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

int NewAxis(const Shape& indices, int64_t axis) {
  Require(-1 <= axis && axis <= indices.rank(), "the axis must be from -1 to {}, got {}",
          indices.rank(), axis);
  return axis == -1 ? indices.rank() : static_cast<int>(axis);
}

int64_t Depth(const Tensor& tensor) {
  const int64_t depth = ScalarIndex(tensor, "the depth");
  Require(depth >= 0, "the depth cannot be negative, got {}", depth);
  return depth;
}

std::span<const int64_t> WideIndices(const Context& context, const Tensor& indices) {
  if (SizeOf(indices.dtype()) > 1) return Indices(context, indices);
  const auto wide = context.Scratch<int64_t>(indices.size());
  Dispatch(TypeList<uint8_t, int8_t>(), indices.dtype(),
           [&]<typename T>() { std::ranges::copy(indices.values<T>(), wide.begin()); });
  return wide;
}

void OneHot(Context& context, int64_t given_axis) {
  const Tensor& input = context.input(0);
  const int axis = NewAxis(input.shape(), given_axis);
  const int64_t depth = Depth(context.input(1));
  RequireRank(context.input(2).shape(), 0, "on_value");
  RequireRank(context.input(3).shape(), 0, "off_value");
  Tensor& output = context.Allocate(0, input.shape().WithInserted(axis, depth));
  if (output.size() == 0) return;
  FillWith(output, context.input(3).data());
  const auto indices = WideIndices(context, input);
  const int64_t inner = input.size() / CountBefore(input, axis);
  DispatchBySize(output.dtype(), [&]<typename T>() {
    const T on = *ElementsAs<T>(context.input(2));
    T* out = MutableElementsAs<T>(output);
    int64_t column = 0;
    for (const int64_t index : indices) {
      if (0 <= index && index < depth) out[index * inner + column] = on;
      if (++column < inner) continue;
      column = 0;
      out += depth * inner;
    }
  });
}

Kernel MakeOneHot(const NodeInfo& node) {
  return [axis = node.attr<int64_t>("axis")](Context& context) { OneHot(context, axis); };
}

void OneHotShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& indices = node.input(0).shape;
  if (!indices.has_rank()) return;
  const int64_t depth = node.constant(1) != nullptr ? Depth(*node.constant(1)) : Shape::kUnknown;
  outputs[0].shape = indices.WithInserted(NewAxis(indices, node.attr<int64_t>("axis")), depth);
}

}  // namespace

void RegisterOneHot(Registry& registry) {
  registry.Add({
      .name = "OneHot",
      .summary = "Turns each index into a vector with on_value there and off_value elsewhere.",
      .inputs = "indices: TI, depth: int32, on_value: T, off_value: T",
      .outputs = "output: T",
      .attrs = "axis: int = -1, T: type, TI: index | uint8 | int8 = int64",
      .cost = 4,
      .shape = OneHotShape,
      .rows =
          [](const NodeInfo& node) {
            return RowsOfFirstInput(node) && node.attr<int64_t>("axis") != 0;
          },
      .kernel = MakeOneHot,
  });
}

}  // namespace coppice
