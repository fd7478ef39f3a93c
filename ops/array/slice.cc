#include "ops/array/move.h"
#include "ops/array/window.h"
#include "ops/common/rules.h"

namespace coppice {
namespace {

void CopyWindow(Context& context, const Window& window) {
  const Tensor& input = context.input(0);
  Tensor& output = context.Allocate(0, window.result);
  if (output.size() == 0) return;
  StridedCopy copy;
  const std::byte* from = input.data();
  int64_t to_stride = BytesFrom(output, 0);
  for (int axis = 0; axis < input.rank(); ++axis) {
    const Window::Axis& part = window.axes[axis];
    const int64_t from_stride = StrideOf(input, axis);
    from += part.begin * from_stride;
    to_stride /= part.count;
    copy.AddLoop(part.count, to_stride, part.step * from_stride);
  }
  copy.Run(output.mutable_data(), from, ElementBytes(input));
}

void Slice(Context& context) {
  CopyWindow(context,
             SliceWindow(context.input(0).shape(), IndexList::OfVector(context.input(1), "begin"),
                         IndexList::OfVector(context.input(2), "size")));
}

Kernel MakeStridedSlice(const NodeInfo& node) {
  return [masks = SliceMasks(node)](Context& context) {
    CopyWindow(context, StridedWindow(context.input(0).shape(),
                                      IndexList::OfVector(context.input(1), "begin"),
                                      IndexList::OfVector(context.input(2), "end"),
                                      IndexList::OfVector(context.input(3), "strides"), masks));
  };
}

void WindowShape(const NodeInfo& node, std::span<ValueType> outputs) {
  if (const auto window = KnownWindow(node, node.input(0).shape)) outputs[0].shape = window->result;
}

bool SlicesWithinRows(const NodeInfo& node) {
  if (!RowsOfFirstInput(node) || node.input(0).shape.rank() < 1) return false;
  const auto window = KnownWindow(node, node.input(0).shape.With(0, Shape::kUnknown));
  return window && window->starts_alike && window->axes[0].is_whole;
}

}  // namespace

void RegisterSlice(Registry& registry) {
  registry.Add({
      .name = "Slice",
      .summary = "Takes a box of the given size out of a tensor; a size of -1 reaches to the end.",
      .inputs = "input: T, begin: Index, size: Index",
      .outputs = "output: T",
      .attrs = "T: type, Index: index",
      .cost = kMoveCost,
      .shape = WindowShape,
      .rows = SlicesWithinRows,
      .run = Slice,
  });
  registry.Add({
      .name = "StridedSlice",
      .summary = "Indexes a tensor as NumPy does, with ranges, single indices and new axes.",
      .inputs = "input: T, begin: Index, end: Index, strides: Index",
      .outputs = "output: T",
      .attrs = "T: type, Index: index, begin_mask: int = 0, end_mask: int = 0, "
               "ellipsis_mask: int = 0, new_axis_mask: int = 0, shrink_axis_mask: int = 0",
      .cost = kMoveCost,
      .shape = WindowShape,
      .rows = SlicesWithinRows,
      .kernel = MakeStridedSlice,
  });
}

}  // namespace coppice
