#include "ops/array/concat.h"

#include "ops/array/move.h"
#include "ops/array/sizes.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

void JoinInputs(const Context& context, int count, int axis, Tensor& output) {
  if (output.size() == 0) return;
  const auto sources = context.Scratch<Columns>(count);
  size_t used = 0;
  for (int i = 0; i < count; ++i) {
    const Tensor& input = context.input(i);
    if (input.size() > 0) sources[used++] = {input.data(), BytesFrom(input, axis)};
  }
  JoinColumns(context, sources.first(used), CountBefore(output, axis), output);
}

void RequireJoinable(const Shape& a, const Shape& b, int axis) {
  bool fits = a.rank() == b.rank();
  for (int i = 0; fits && i < a.rank(); ++i) fits = i == axis || SizesAgree(a[i], b[i]);
  Require(fits, "the shapes {} and {} cannot be joined along axis {}", a, b, axis);
}

void Concat(Context& context) {
  const int count = context.input_count() - 1;
  const Shape& first = context.input(0).shape();
  const int axis = NormalizeAxis(OnlyIndex(context.input(count), "the axis"), first.rank());
  int64_t total = first[axis];
  for (int i = 1; i < count; ++i) {
    const Shape& shape = context.input(i).shape();
    RequireJoinable(first, shape, axis);
    total = AddSizes(total, shape[axis]);
  }
  JoinInputs(context, count, axis, context.Allocate(0, first.With(axis, total)));
}

void ConcatShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const int count = node.input_count() - 1;
  int rank = Shape::kUnknown;
  for (int i = 0; i < count; ++i) rank = std::max(rank, node.input(i).shape.rank());
  Shape& result = outputs[0].shape = UnknownSizes(rank);
  const auto given = KnownIndex(node, count);
  if (rank < 0 || !given) return;
  const int axis = NormalizeAxis(*given, rank);
  int64_t total = 0;
  for (int i = 0; i < count; ++i) {
    const Shape& shape = node.input(i).shape;
    if (shape.has_rank()) RequireJoinable(result, shape, axis);
    result = MergeShapes(result, shape.With(axis, Shape::kUnknown));
    total = AddSizes(total, shape[axis]);
  }
  result = result.With(axis, total);
}

bool JoinsWithinRows(const NodeInfo& node, int count, std::optional<int64_t> axis) {
  for (int i = 0; i < count; ++i) {
    if (!node.by_row(i)) return false;
  }
  return IsWithinRows(node.output(0).shape, axis);
}

bool ConcatsWithinRows(const NodeInfo& node) {
  const int count = node.input_count() - 1;
  return JoinsWithinRows(node, count, KnownIndex(node, count));
}

Replacement WithAxisLast(Rewriter& rewriter, const NodeInfo& node) {
  std::vector<Output> inputs = InputsOf(node);
  std::ranges::rotate(inputs, inputs.begin() + 1);
  return rewriter.AddAll("ConcatV2", std::move(inputs));
}

Kernel MakePack(const NodeInfo& node) {
  return [given = node.attr<int64_t>("axis")](Context& context) {
    const int count = context.input_count();
    const Shape& first = context.input(0).shape();
    const int axis = NormalizeAxis(given, first.rank() + 1);
    for (int i = 1; i < count; ++i) {
      const Shape& shape = context.input(i).shape();
      Require(shape == first, "expected the shape {}, got {}", first, shape);
    }
    JoinInputs(context, count, axis, context.Allocate(0, first.WithInserted(axis, count)));
  };
}

void PackShape(const NodeInfo& node, std::span<ValueType> outputs) {
  Shape shape = Shape::Unknown();
  for (int i = 0; i < node.input_count(); ++i) shape = MergeShapes(shape, node.input(i).shape);
  if (!shape.has_rank()) return;
  const int axis = NormalizeAxis(node.attr<int64_t>("axis"), shape.rank() + 1);
  outputs[0].shape = shape.WithInserted(axis, node.input_count());
}

bool PacksWithinRows(const NodeInfo& node) {
  return JoinsWithinRows(node, node.input_count(), node.attr<int64_t>("axis"));
}

}  // namespace

void JoinColumns(const Context& context, std::span<const Columns> sources, int64_t rows,
                 Tensor& output) {
  // Each source is copied in a loop of its own, over rows that stay in the first-level cache.
  constexpr int64_t kStripBytes = 16 << 10;
  constexpr int64_t kStripsInBlock = 64;
  int64_t width = 0;
  for (const Columns& source : sources) width += source.size;
  const int64_t strip = rows * width <= kStripBytes ? rows : 1 + kStripBytes / width;
  context.ForEachBlock(rows, strip * kStripsInBlock, [&](Block block) {
    for (int64_t row = block.begin; row < block.end; row += strip) {
      const int64_t count = std::min(strip, block.end - row);
      std::byte* to = output.mutable_data() + row * width;
      for (const auto& [data, size, indices, table_rows] : sources) {
        if (indices != nullptr) {
          GatherRuns({to, width}, data, table_rows, {indices + row, indices + row + count}, size);
        } else {
          CopyRuns({to, width}, {data + row * size, size}, count, size);
        }
        to += size;
      }
    }
  });
}

void RegisterConcat(Registry& registry) {
  registry.Add({
      .name = "ConcatV2",
      .summary = "Joins tensors along one of their dimensions.",
      .inputs = "values: N * T, axis: Tidx",
      .outputs = "output: T",
      .attrs = "N: int >= 1, T: type, Tidx: index = int32",
      .cost = kMoveCost,
      .shape = ConcatShape,
      .rows = ConcatsWithinRows,
      .run = Concat,
  });
  registry.Add({
      .name = "Concat",
      .summary = "Joins tensors along the dimension that is given first.",
      .inputs = "concat_dim: int32, values: N * T",
      .outputs = "output: T",
      .attrs = "N: int >= 1, T: type",
      .expand = WithAxisLast,
  });
  registry.Add({
      .name = "Pack",
      .summary = "Stacks tensors of one shape along a new dimension.",
      .inputs = "values: N * T",
      .outputs = "output: T",
      .attrs = "N: int >= 1, T: type, axis: int = 0",
      .cost = kMoveCost,
      .shape = PackShape,
      .rows = PacksWithinRows,
      .kernel = MakePack,
  });
}

}  // namespace coppice
