#include "ops/array/move.h"
#include "ops/array/sizes.h"

namespace coppice {
namespace {

/// Deals `input` out along `axis` to the outputs, whose shapes `shape_of(output)` gives.
void Deal(Context& context, const Tensor& input, int axis, FunctionRef<Shape(int)> shape_of) {
  const int64_t rows = CountBefore(input, axis);
  const int64_t width = BytesFrom(input, axis);
  const std::byte* from = input.data();
  for (int i = 0; i < context.output_count(); ++i) {
    Tensor& output = context.Allocate(i, shape_of(i));
    if (output.size() == 0) continue;
    const int64_t size = BytesFrom(output, axis);
    CopyRuns({output.mutable_data(), size}, {from, width}, rows, size);
    from += size;
  }
}

Shape EvenPart(const Shape& input, int axis, int count) {
  if (input[axis] < 0) return input;
  Require(input[axis] % count == 0, "dimension {} of the shape {} has no {} equal parts", axis,
          input, count);
  return input.With(axis, input[axis] / count);
}

void Split(Context& context) {
  const Tensor& input = context.input(1);
  const int axis = NormalizeAxis(ScalarIndex(context.input(0), "the axis"), input.rank());
  const Shape part = EvenPart(input.shape(), axis, context.output_count());
  Deal(context, input, axis, [&](int /*output*/) { return part; });
}

void SplitShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& input = node.input(1).shape;
  const auto axis = KnownIndex(node, 0);
  const Shape part = axis && input.has_rank()
                         ? EvenPart(input, NormalizeAxis(*axis, input.rank()), node.output_count())
                         : UnknownSizes(input.rank());
  for (ValueType& output : outputs) output.shape = part;
}

/// Checks the sizes of `count` parts of `total`, and returns what a size of -1 stands for.
int64_t Remainder(const Tensor& sizes, int count, int64_t total) {
  Require(sizes.shape() == Shape{count}, "expected {} sizes, got the shape {}", count,
          sizes.shape());
  int64_t sum = 0;
  bool has_open = false;
  for (int i = 0; i < count; ++i) {
    const int64_t size = IndexAt(sizes, i);
    Require(size >= 0 || (size == -1 && !has_open),
            "no size can be negative but for a single -1, got {}", size);
    has_open = has_open || size == -1;
    sum = AddSizes(sum, std::max<int64_t>(size, 0));
  }
  if (total < 0) return Shape::kUnknown;
  Require(has_open ? sum <= total : sum == total, "the sizes must add up to {}, got {}", total,
          sum);
  return total - sum;
}

Shape UnevenPart(const Shape& input, int axis, int64_t size, int64_t remainder) {
  return input.With(axis, size < 0 ? remainder : size);
}

void SplitV(Context& context) {
  const Tensor& input = context.input(0);
  const Tensor& sizes = context.input(1);
  const int axis = NormalizeAxis(OnlyIndex(context.input(2), "the axis"), input.rank());
  const int64_t remainder = Remainder(sizes, context.output_count(), input.dim(axis));
  Deal(context, input, axis, [&](int output) {
    return UnevenPart(input.shape(), axis, IndexAt(sizes, output), remainder);
  });
}

void SplitVShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& input = node.input(0).shape;
  const Tensor* sizes = node.constant(1);
  const auto given = KnownIndex(node, 2);
  for (ValueType& output : outputs) output.shape = UnknownSizes(input.rank());
  if (!given || !input.has_rank()) return;
  const int axis = NormalizeAxis(*given, input.rank());
  const int64_t remainder =
      sizes != nullptr ? Remainder(*sizes, node.output_count(), input[axis]) : Shape::kUnknown;
  for (int i = 0; i < node.output_count(); ++i) {
    outputs[i].shape =
        UnevenPart(input, axis, sizes != nullptr ? IndexAt(*sizes, i) : -1, remainder);
  }
}

Shape Unpacked(const Shape& input, int axis, int count) {
  Require(SizesAgree(input[axis], count), "dimension {} of the shape {} must be {}", axis, input,
          count);
  return input.Without(axis);
}

Kernel MakeUnpack(const NodeInfo& node) {
  return [given = node.attr<int64_t>("axis")](Context& context) {
    const Tensor& input = context.input(0);
    const int axis = NormalizeAxis(given, input.rank());
    const Shape part = Unpacked(input.shape(), axis, context.output_count());
    Deal(context, input, axis, [&](int /*output*/) { return part; });
  };
}

void UnpackShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& input = node.input(0).shape;
  if (!input.has_rank()) return;
  const int axis = NormalizeAxis(node.attr<int64_t>("axis"), input.rank());
  const Shape part = Unpacked(input, axis, node.output_count());
  for (ValueType& output : outputs) output.shape = part;
}

}  // namespace

void RegisterSplit(Registry& registry) {
  registry.Add({
      .name = "Split",
      .summary = "Cuts a tensor into equal parts along a dimension.",
      .inputs = "split_dim: int32, value: T",
      .outputs = "output: num_split * T",
      .attrs = "num_split: int >= 1, T: type",
      .cost = kMoveCost,
      .shape = SplitShape,
      .rows =
          [](const NodeInfo& node) {
            return IsWithinRows(node.input(1).shape, KnownIndex(node, 0));
          },
      .run = Split,
  });
  registry.Add({
      .name = "SplitV",
      .summary = "Cuts a tensor into parts of the given sizes, of which one may be left as -1.",
      .inputs = "value: T, size_splits: Tlen, split_dim: int32",
      .outputs = "output: num_split * T",
      .attrs = "num_split: int >= 1, T: type, Tlen: index = int64",
      .cost = kMoveCost,
      .shape = SplitVShape,
      .rows =
          [](const NodeInfo& node) {
            return !node.by_row(1) && IsWithinRows(node.input(0).shape, KnownIndex(node, 2));
          },
      .run = SplitV,
  });
  registry.Add({
      .name = "Unpack",
      .summary = "Takes a tensor apart along a dimension, which the parts do not have.",
      .inputs = "value: T",
      .outputs = "output: num * T",
      .attrs = "num: int >= 0, T: type, axis: int = 0",
      .cost = kMoveCost,
      .shape = UnpackShape,
      .rows =
          [](const NodeInfo& node) {
            return IsWithinRows(node.input(0).shape, node.attr<int64_t>("axis"));
          },
      .kernel = MakeUnpack,
  });
}

}  // namespace coppice
