#include <utility>

#include "ops/array/move.h"
#include "ops/array/sizes.h"
#include "ops/common/rules.h"

namespace coppice {
namespace {

using AxisSet = std::array<bool, Shape::kMaxRank>;

AxisSet DistinctAxes(const IndexList& axes, int rank) {
  AxisSet is_named{};
  for (const int64_t axis : axes) {
    Require(!std::exchange(is_named[NormalizeAxis(axis, rank)], true), "the axis {} is given twice",
            axis);
  }
  return is_named;
}

IndexList Permutation(const Tensor& perm, int rank) {
  const IndexList axes = IndexList::OfVector(perm, "perm");
  Require(axes.size() == rank, "perm must have {} elements, got {}", rank, axes.size());
  for (const int64_t axis : axes) Require(axis >= 0, "perm cannot be negative, got {}", axis);
  DistinctAxes(axes, rank);
  return axes;
}

Shape Permuted(const Shape& input, const IndexList& axes) {
  Shape result;
  for (const int64_t axis : axes) result.push_back(input[static_cast<int>(axis)]);
  return result;
}

void Transpose(Context& context) {
  const Tensor& input = context.input(0);
  const IndexList axes = Permutation(context.input(1), input.rank());
  Tensor& output = context.Allocate(0, Permuted(input.shape(), axes));
  if (output.size() == 0) return;
  StridedCopy copy;
  for (int i = 0; i < axes.size(); ++i)
    copy.AddLoop(output.dim(i), StrideOf(output, i), StrideOf(input, static_cast<int>(axes[i])));
  copy.Run(output.mutable_data(), input.data(), ElementBytes(input));
}

void TransposeShape(const NodeInfo& node, std::span<ValueType> outputs) {
  Shape input = node.input(0).shape;
  if (const auto perm = KnownIndices(node, 1); perm && !input.has_rank())
    input = UnknownSizes(perm->size());
  const Tensor* perm = node.constant(1);
  outputs[0].shape = perm != nullptr && input.has_rank()
                         ? Permuted(input, Permutation(*perm, input.rank()))
                         : UnknownSizes(input.rank());
}

bool TransposesWithinRows(const NodeInfo& node) {
  return RowsOfFirstInput(node) && node.constant(1)->size() > 0 &&
         IndexAt(*node.constant(1), 0) == 0;
}

void Reverse(Context& context) {
  const Tensor& input = context.input(0);
  const IndexList axes = IndexList::OfVector(context.input(1), "the axes");
  const AxisSet is_reversed = DistinctAxes(axes, input.rank());
  Tensor& output = context.Allocate(0, input.shape());
  if (output.size() == 0) return;
  StridedCopy copy;
  const std::byte* from = input.data();
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t stride = StrideOf(input, axis);
    if (is_reversed[axis]) from += (input.dim(axis) - 1) * stride;
    copy.AddLoop(input.dim(axis), stride, is_reversed[axis] ? -stride : stride);
  }
  copy.Run(output.mutable_data(), from, ElementBytes(input));
}

bool ReversesWithinRows(const NodeInfo& node) {
  const auto axes = KnownIndices(node, 1);
  const auto is_within = [&](int64_t axis) { return IsWithinRows(node.input(0).shape, axis); };
  return RowsOfFirstInput(node) && axes && std::ranges::all_of(*axes, is_within);
}

void InvertPermutation(Context& context) {
  const Tensor& input = context.input(0);
  RequireRank(input.shape(), 1, "the permutation");
  const auto inverse = context.Scratch<int64_t>(input.size());
  std::ranges::fill(inverse, -1);
  for (int64_t i = 0; i < input.size(); ++i) {
    const int64_t place = IndexAt(input, i);
    Require(0 <= place && place < input.size(), "{} is not in [0, {})", place, input.size());
    Require(inverse[place] < 0, "{} is given twice", place);
    inverse[place] = i;
  }
  SetIndices(context.Allocate(0, input.shape()), inverse);
}

}  // namespace

void RegisterPermute(Registry& registry) {
  registry.Add({
      .name = "Transpose",
      .summary = "Puts a tensor's dimensions in another order.",
      .inputs = "x: T, perm: Tperm",
      .outputs = "y: T",
      .attrs = "T: type, Tperm: index = int32",
      .shape = TransposeShape,
      .rows = TransposesWithinRows,
      .run = Transpose,
  });
  registry.Add({
      .name = "ReverseV2",
      .summary = "Reverses the order of the elements along the given axes.",
      .inputs = "tensor: T, axis: Tidx",
      .outputs = "output: T",
      .attrs = "Tidx: index = int32, T: type",
      .shape = SameShape,
      .rows = ReversesWithinRows,
      .run = Reverse,
  });
  registry.Add({
      .name = "InvertPermutation",
      .summary = "Gives the position that each of the numbers from 0 has in a permutation.",
      .inputs = "x: T",
      .outputs = "y: T",
      .attrs = "T: index = int32",
      .cost = 2,
      .shape = SameShape,
      .run = InvertPermutation,
  });
}

}  // namespace coppice
