#include <bit>

#include "ops/array/move.h"
#include "ops/array/sized.h"
#include "ops/common/rules.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

void Fill(Context& context) {
  const Tensor& value = context.input(1);
  Require(value.size() == 1 && value.rank() <= 1, "the value must be a scalar, got the shape {}",
          value.shape());
  FillWith(context.Allocate(0, GivenSizes(context, 0, "dims").ToShape("a size")), value.data());
}

void FillShape(const NodeInfo& node, std::span<ValueType> outputs) {
  if (const auto sizes = KnownSizes(node, 0)) outputs[0].shape = sizes->ToShape("a size");
}

void ZerosLike(Context& context) { FillWithZeros(context.Allocate(0, context.input(0).shape())); }

Kernel MakeOnesLike(const NodeInfo& node) {
  using One = std::array<std::byte, sizeof(int64_t)>;
  const One one = Dispatch(Numbers::And<Float16, bool>(), node.input(0).dtype, []<typename T>() {
    One bytes{};
    std::ranges::copy(std::bit_cast<Bytes<sizeof(T)>>(T{1}).bytes, bytes.begin());
    return bytes;
  });
  return [one](Context& context) {
    FillWith(context.Allocate(0, context.input(0).shape()), one.data());
  };
}

}  // namespace

void RegisterFill(Registry& registry) {
  AddWithRowsTwin(registry,
                  {
                      .name = "Fill",
                      .summary = "Makes a tensor of the given shape that holds one value.",
                      .inputs = "dims: index_type, value: T",
                      .outputs = "output: T",
                      .attrs = "T: type, index_type: index = int32",
                      .cost = kMoveCost,
                      .shape = FillShape,
                      .run = Fill,
                  },
                  {
                      .name = "FillRows",
                      .summary = "Fills as many rows as another tensor has with one value.",
                      .inputs = "dims: int64, value: T, rows: R",
                      .attrs = "T: type, R: type | handle",
                      .rows = [](const NodeInfo& node) { return !node.by_row(1); },
                  });
  registry.Add({
      .name = "ZerosLike",
      .summary = "Makes zeros, or empty strings, of the input's type and shape.",
      .inputs = "x: T",
      .outputs = "y: T",
      .attrs = "T: type",
      .cost = kMoveCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .run = ZerosLike,
  });
  registry.Add({
      .name = "OnesLike",
      .summary = "Makes ones of the input's type and shape.",
      .inputs = "x: T",
      .outputs = "y: T",
      .attrs = "T: numeric | bool",
      .cost = kMoveCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeOnesLike,
  });
}

}  // namespace coppice
