#include <algorithm>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/sparse/coordinates.h"

namespace coppice {
namespace {

void SparseReorder(Context& context) {
  const Tensor& values = context.input(1);
  const Coordinates given = CoordinatesOf(context, context.input(0), values, context.input(2));
  OutputEntries(context, given, values, RowMajorOrder(context, given));
}

void SparseSlice(Context& context) {
  const Tensor& values = context.input(1);
  const Coordinates given = CoordinatesOf(context, context.input(0), values, context.input(2));
  const int rank = given.rank();
  const Shape sizes = ShapeFrom(context.input(4), "size");
  Require(context.input(3).shape() == Shape{rank} && sizes.rank() == rank,
          "start and size must be vectors of {}, got the shapes {} and {}", rank,
          context.input(3).shape(), context.input(4).shape());
  const auto start = context.input(3).values<int64_t>();
  // Unsigned, as a negative start can be further away than an int64 holds.
  const auto past_start = [&](int64_t index, int axis) {
    return static_cast<uint64_t>(index) - static_cast<uint64_t>(start[axis]);
  };

  const auto chosen = context.Scratch<int64_t>(given.count);
  size_t count = 0;
  for (int64_t entry = 0; entry < given.count; ++entry) {
    bool is_inside = true;
    for (int axis = 0; axis < rank; ++axis) {
      const int64_t index = given[entry][axis];
      is_inside &=
          index >= start[axis] && past_start(index, axis) < static_cast<uint64_t>(sizes[axis]);
    }
    chosen[count] = entry;
    count += is_inside ? 1 : 0;
  }
  const auto indices = OutputEntries(context, given, values, chosen.first(count));
  const auto shape = context.Allocate<int64_t>(2, {rank});
  for (int axis = 0; axis < rank; ++axis) {
    for (size_t at = axis; at < indices.size(); at += rank) indices[at] -= start[axis];
    const uint64_t room = start[axis] < given.shape[axis] ? past_start(given.shape[axis], axis) : 0;
    shape[axis] = static_cast<int64_t>(std::min<uint64_t>(sizes[axis], room));
  }
}

void SparseConcat(Context& context, int64_t concat_dim) {
  const int parts = context.input_count() / 3;
  Shape shape = ShapeFrom(context.input(2 * parts), "the dense shape");
  const int rank = shape.rank();
  const int axis = NormalizeAxis(concat_dim, rank);
  shape = shape.With(axis, 0);
  int64_t count = 0;
  for (int i = 0; i < parts; ++i) count += context.input(parts + i).size();

  const DType dtype = context.input(parts).dtype();
  const auto indices = context.Scratch<int64_t>(count * rank);
  const auto values = context.Scratch<std::byte>(count * static_cast<int64_t>(SizeOf(dtype)));
  int64_t* next_index = indices.data();
  std::byte* next_value = values.data();
  for (int i = 0; i < parts; ++i) {
    const Tensor& part_values = context.input(parts + i);
    const Coordinates part =
        CoordinatesOf(context, context.input(i), part_values, context.input(2 * parts + i));
    const int64_t offset = shape[axis];
    Require(part.rank() == rank && part.shape.With(axis, offset) == shape,
            "the shapes {} and {} may differ only along the axis {}", shape, part.shape, axis);
    int64_t end = 0;
    bool overflows = __builtin_add_overflow(offset, part.shape[axis], &end);
    for (int64_t entry = 0; entry < part.count; ++entry, next_index += rank) {
      std::ranges::copy(part[entry], next_index);
      overflows |= __builtin_add_overflow(next_index[axis], offset, &next_index[axis]);
    }
    Require(!overflows, "the joined axis is too long for int64");
    shape = shape.With(axis, end);
    next_value = std::copy_n(part_values.data(), part_values.byte_size(), next_value);
  }
  const Coordinates joined{indices.data(), count, shape};
  OutputEntries(context, joined, Tensor::Borrow(dtype, {count}, values.data()),
                RowMajorOrder(context, joined));
  std::ranges::copy(shape, context.Allocate<int64_t>(2, {rank}).begin());
}

void ReorderShape(const NodeInfo& node, std::span<ValueType> outputs) {
  for (const int i : {0, 1}) outputs[i].shape = node.input(i).shape;
}

/// The last input has one element for each axis.
void RankOfLastInput(const NodeInfo& node, std::span<ValueType> outputs) {
  SetSparseShapes(outputs, LengthOf(node.input(node.input_count() - 1).shape));
}

}  // namespace

void RegisterRearrange(Registry& registry) {
  registry.Add({
      .name = "SparseReorder",
      .summary = "Sorts the entries of a sparse tensor into row-major order.",
      .inputs = "input_indices: int64, input_values: T, input_shape: int64",
      .outputs = "output_indices: int64, output_values: T",
      .attrs = "T: type",
      .cost = 10,
      .shape = ReorderShape,
      .run = SparseReorder,
  });
  registry.Add({
      .name = "SparseSlice",
      .summary = "The part of a sparse tensor that begins at `start` and has at most `size`.",
      .inputs = "indices: int64, values: T, shape: int64, start: int64, size: int64",
      .outputs = "output_indices: int64, output_values: T, output_shape: int64",
      .attrs = "T: type",
      .cost = 2,
      .shape = RankOfLastInput,
      .run = SparseSlice,
  });
  registry.Add({
      .name = "SparseConcat",
      .summary = "Joins sparse tensors along an axis, with the entries in row-major order.",
      .inputs = "indices: N * int64, values: N * T, shapes: N * int64",
      .outputs = "output_indices: int64, output_values: T, output_shape: int64",
      .attrs = "concat_dim: int, N: int >= 2, T: type",
      .cost = 10,
      .shape = RankOfLastInput,
      .kernel = [](const NodeInfo& node) -> Kernel {
        return [axis = node.attr<int64_t>("concat_dim")](Context& context) {
          SparseConcat(context, axis);
        };
      },
  });
}

}  // namespace coppice
