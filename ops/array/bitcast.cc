#include "ops/array/move.h"
#include "ops/array/sizes.h"

namespace coppice {
namespace {

Shape BitcastShape(Shape shape, DType from, DType to) {
  const auto parts = static_cast<int64_t>(SizeOf(from) / SizeOf(to));
  const auto joined = static_cast<int64_t>(SizeOf(to) / SizeOf(from));
  if (parts > 1) shape.push_back(parts);
  if (joined <= 1 || !shape.has_rank()) return shape;
  Require(shape.rank() > 0 && SizesAgree(shape.back(), joined),
          "to go from {} to {} the last size must be {}, got the shape {}", from, to, joined,
          shape);
  return shape.First(shape.rank() - 1);
}

Kernel MakeBitcast(const NodeInfo& node) {
  // A copy, as the input need not be aligned for the new type.
  return [to = node.output(0).dtype](Context& context) {
    const Tensor& input = context.input(0);
    Tensor& output = context.Allocate(0, BitcastShape(input.shape(), input.dtype(), to));
    std::copy_n(input.data(), input.byte_size(), output.mutable_data());
  };
}

}  // namespace

void RegisterBitcast(Registry& registry) {
  registry.Add({
      .name = "Bitcast",
      .summary = "Reads the same bytes as numbers of another type.",
      .inputs = "input: T",
      .outputs = "output: type",
      .attrs = "T: numeric, type: numeric",
      .cost = kMoveCost,
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            const ValueType& input = node.input(0);
            outputs[0].shape = BitcastShape(input.shape, input.dtype, outputs[0].dtype);
          },
      .rows = [](const NodeInfo& node) { return node.output(0).shape.rank() >= 1; },
      .kernel = MakeBitcast,
  });
}

}  // namespace coppice
