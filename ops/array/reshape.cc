#include <vector>

#include "ops/array/sized.h"
#include "ops/common/rules.h"

namespace coppice {
namespace {

Shape Reshaped(const Shape& input, const IndexList& sizes) {
  Shape result;
  int open_axis = -1;
  bool has_zero = false;
  bool is_known = input.elements() >= 0;
  int64_t given = 1;
  for (const int64_t size : sizes) {
    if (size == -1) {
      Require(open_axis < 0, "only one size can be -1");
      open_axis = result.rank();
    } else if (size == kNotKnown) {
      is_known = false;
    } else if (size == 0) {
      has_zero = true;
    } else {
      Require(size > 0, "a size must be at least -1, got {}", size);
      given = MultiplySizes(given, size);
    }
    result.push_back(std::max(size, Shape::kUnknown));
  }
  if (!is_known) return result;
  const Shape asked = result;
  if (open_axis >= 0) {
    // If the new shape has a 0, the other sizes of both shapes settle the open one.
    int64_t held = 1;
    for (const int64_t size : input) held *= size == 0 && has_zero ? 1 : size;
    result = result.With(open_axis, held / given);
  }
  Require(result.elements() == input.elements(), "the shape {} cannot become {}", input, asked);
  return result;
}

void Reshape(Context& context) {
  const Tensor& input = context.input(0);
  context.Forward(0, input, Reshaped(input.shape(), GivenSizes(context, 1, "the shape")));
}

bool ReshapesWithinRows(const NodeInfo& node) {
  const Shape& input = node.input(0).shape;
  const Shape& output = node.output(0).shape;
  const Tensor* sizes = node.constant(1);
  if (sizes == nullptr || sizes->rank() > 1 || input.rank() < 1 || output.rank() < 1) return false;
  const int64_t row = input.From(1).elements();
  return IndexAt(*sizes, 0) == -1 && row > 0 && row == output.From(1).elements();
}

Kernel MakeReshape(const NodeInfo& node) {
  if (node.input_count() > kRowsInput || !ReshapesWithinRows(node)) return Reshape;
  return [shape = node.output(0).shape](Context& context) {
    const Tensor& input = context.input(0);
    context.Forward(0, input, shape.With(0, input.dim(0)));
  };
}

void ReshapeShape(const NodeInfo& node, std::span<ValueType> outputs) {
  if (const auto sizes = KnownSizes(node, 1))
    outputs[0].shape = Reshaped(node.input(0).shape, *sizes);
}

Shape Expanded(const Shape& input, int64_t axis) {
  return input.WithInserted(NormalizeAxis(axis, input.rank() + 1), 1);
}

void ExpandDims(Context& context) {
  const Tensor& input = context.input(0);
  context.Forward(0, input, Expanded(input.shape(), OnlyIndex(context.input(1), "the axis")));
}

void ExpandDimsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& input = node.input(0).shape;
  if (!input.has_rank()) return;
  const auto axis = KnownIndex(node, 1);
  outputs[0].shape = axis ? Expanded(input, *axis) : UnknownSizes(input.rank() + 1);
}

bool ExpandsWithinRows(const NodeInfo& node) {
  return IsWithinRows(node.output(0).shape, KnownIndex(node, 1));
}

Shape Squeezed(const Shape& input, const std::vector<int64_t>& axes) {
  std::array<bool, Shape::kMaxRank> is_named{};
  for (const int64_t axis : axes) is_named[NormalizeAxis(axis, input.rank())] = true;
  Shape result;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t size = input[axis];
    if (axes.empty() && size < 0) return Shape::Unknown();
    if (is_named[axis]) {
      Require(SizesAgree(size, 1), "dimension {} of the shape {} must be 1", axis, input);
    } else if (!axes.empty() || size != 1) {
      result.push_back(size);
    }
  }
  return result;
}

const std::vector<int64_t>& SqueezedAxes(const NodeInfo& node) {
  return node.attr<std::vector<int64_t>>("squeeze_dims");
}

Kernel MakeSqueeze(const NodeInfo& node) {
  return [axes = SqueezedAxes(node)](Context& context) {
    context.Forward(0, context.input(0), Squeezed(context.input(0).shape(), axes));
  };
}

void SqueezeShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& input = node.input(0).shape;
  if (input.has_rank()) outputs[0].shape = Squeezed(input, SqueezedAxes(node));
}

bool SqueezesWithinRows(const NodeInfo& node) {
  const auto is_within = [&](int64_t axis) { return IsWithinRows(node.input(0).shape, axis); };
  return !SqueezedAxes(node).empty() && std::ranges::all_of(SqueezedAxes(node), is_within);
}

}  // namespace

void RegisterReshape(Registry& registry) {
  AddWithRowsTwin(
      registry,
      {
          .name = "Reshape",
          .summary = "Gives the same elements another shape, in which one size may be left as -1.",
          .inputs = "tensor: T, shape: Tshape",
          .outputs = "output: T",
          .attrs = "T: type, Tshape: index = int32",
          .traits = kForwards,
          .cost = 0,
          .shape = ReshapeShape,
          .rows = ReshapesWithinRows,
          .kernel = MakeReshape,
      },
      {
          .name = "ReshapeRows",
          .summary = "Reshapes a tensor to have as many rows as another.",
          .inputs = "tensor: T, shape: int64, rows: R",
          .attrs = "T: type, R: type | handle",
          .rows = [](const NodeInfo& node) { return node.by_row(0) && node.by_row(kRowsInput); },
      });
  registry.Add({
      .name = "ExpandDims",
      .summary = "Inserts a dimension of size 1.",
      .inputs = "input: T, dim: Tdim",
      .outputs = "output: T",
      .attrs = "T: type, Tdim: index = int32",
      .traits = kForwards,
      .cost = 0,
      .shape = ExpandDimsShape,
      .rows = ExpandsWithinRows,
      .run = ExpandDims,
  });
  registry.Add({
      .name = "Squeeze",
      .summary = "Removes the given dimensions of size 1, or all of them.",
      .inputs = "input: T",
      .outputs = "output: T",
      .attrs = "T: type, squeeze_dims: ints = []",
      .traits = kForwards,
      .cost = 0,
      .shape = SqueezeShape,
      .rows = SqueezesWithinRows,
      .kernel = MakeSqueeze,
  });
}

}  // namespace coppice
