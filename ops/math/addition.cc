#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/math/elementwise.h"
#include "ops/math/functors.h"

namespace coppice {
namespace {

template <typename T>
void AddN(Context& context) {
  const Tensor& first = context.input(0);
  for (int k = 1; k < context.input_count(); ++k) {
    const Shape& shape = context.input(k).shape();
    Require(shape == first.shape(), "the inputs must have one shape, got {} and {}", first.shape(),
            shape);
  }
  T* __restrict sum = context.Allocate<T>(0, first.shape()).data();
  const int64_t block_size = Context::BlockSize(kCheap * context.input_count());
  context.ForEachBlock(first.size(), block_size, [&](Block block) {
    std::copy_n(&first.values<T>()[block.begin], block.end - block.begin, sum + block.begin);
    for (int k = 1; k < context.input_count(); ++k) {
      const T* term = context.input(k).values<T>().data();
      for (int64_t i = block.begin; i < block.end; ++i) sum[i] = kPlus(sum[i], term[i]);
    }
  });
}

Kernel MakeAddN(const NodeInfo& node) {
  return Dispatch(WideNumbers(), node.input(0).dtype, []<typename T>() { return &AddN<T>; });
}

bool AllByRow(const NodeInfo& node) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.by_row(i)) return false;
  }
  return true;
}

bool HasChannelsFirst(const NodeInfo& node) {
  return node.attr<std::string>("data_format") == "NCHW";
}

void CheckBias(const Shape& value, const Shape& bias, bool channels_first) {
  RequireRank(bias, 1, "bias");
  if (!value.has_rank()) return;
  Require(value.rank() >= 2, "value must have rank 2 or more, got the shape {}", value);
  const int64_t channels = channels_first ? value[1] : value.back();
  Require(channels == bias[0] || channels < 0 || bias[0] < 0,
          "a value of the shape {} needs {} biases, got {}", value, channels, bias[0]);
}

Kernel MakeBiasAdd(const NodeInfo& node) {
  return [loop = BinaryLoopFor<WideNumbers>(node.input(0).dtype, kPlus),
          channels_first = HasChannelsFirst(node)](Context& context) {
    const Tensor& value = context.input(0);
    const Tensor& bias = context.input(1);
    CheckBias(value.shape(), bias.shape(), channels_first);
    if (!channels_first) return RunBinary(context, loop, value, bias);
    Shape column = bias.shape();
    while (column.rank() < value.rank() - 1) column.push_back(1);
    RunBinary(context, loop, value, Tensor::Borrow(bias.dtype(), column, bias.data()));
  };
}

void BiasAddShape(const NodeInfo& node, std::span<ValueType> outputs) {
  CheckBias(node.input(0).shape, node.input(1).shape, HasChannelsFirst(node));
  SameShape(node, outputs);
}

}  // namespace

void RegisterAddition(Registry& registry) {
  registry.Add({
      .name = "AddN",
      .summary = "Adds tensors of one shape.",
      .inputs = "inputs: N * T",
      .outputs = "sum: T",
      .attrs = "N: int >= 1, T: numeric",
      .cost = kCheap,
      .shape = SameShape,
      .rows = AllByRow,
      .kernel = MakeAddN,
      .expand = Widen,
  });
  registry.Add({
      .name = "BiasAdd",
      .summary = "Adds a vector along the last axis, or for NCHW along the second.",
      .inputs = "value: T, bias: T",
      .outputs = "output: T",
      .attrs = "T: numeric, data_format: 'NHWC' | 'NCHW' = 'NHWC'",
      .cost = kCheap,
      .shape = BiasAddShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeBiasAdd,
      .expand = Widen,
  });
}

}  // namespace coppice
