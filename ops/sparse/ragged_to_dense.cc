#include <algorithm>
#include <array>
#include <string>

#include "coppice/op.h"
#include "ops/common/broadcast.h"
#include "ops/common/indices.h"
#include "ops/common/partial_shape.h"
#include "ops/sparse/moves.h"
#include "ops/sparse/row_splits.h"

namespace coppice {
namespace {

constexpr int kFirstPartition = 3;

/// How the inputs from `kFirstPartition` on describe the ragged dimensions.
struct Partitions {
  explicit Partitions(const NodeInfo& node) {
    const auto& types = node.attr<std::vector<std::string>>("row_partition_types");
    const int count = node.input_count() - kFirstPartition;
    Require(std::ssize(types) == count, "expected {} row_partition_types, got {}", count,
            types.size());
    has_row_count = types[0] == "FIRST_DIM_SIZE";
    Require(types[0] != "VALUE_ROWIDS", "VALUE_ROWIDS must come after FIRST_DIM_SIZE");
    for (const std::string& type : std::span(types).subspan(has_row_count ? 1 : 0)) {
      Require(type == "ROW_SPLITS" || type == "VALUE_ROWIDS",
              "a row partition must be ROW_SPLITS or VALUE_ROWIDS, got {}", Quote(type));
      sizes.push_back(Shape::kUnknown);
      is_row_ids[depth++] = type == "VALUE_ROWIDS";
    }
    Require(depth > 0, "a row partition must follow FIRST_DIM_SIZE");
  }

  /// What `values` and the input `shape` say about the result's shape.
  Shape Result(const Shape& values, const Shape& asked) const {
    return MergeShapes(sizes.Then(values.From(1)), asked);
  }

  bool has_row_count = false;
  int depth = 0;
  std::array<bool, Shape::kMaxRank> is_row_ids{};
  /// An unknown size for the rows and for each ragged dimension.
  Shape sizes = {Shape::kUnknown};
};

/// Rows after the last id are left out, so a huge number of rows costs nothing.
RowSplits SplitsOfRowIds(const RunContext& context, const Tensor& row_ids, int64_t rows) {
  const auto ids = Indices(context, row_ids);
  Require(std::ranges::is_sorted(ids), "row ids must be sorted");
  const int64_t last = ids.empty() ? -1 : ids.back();
  if (!ids.empty() && (ids.front() < 0 || last >= rows))
    Fail("expected row ids from 0 to {}, got {} to {}", rows - 1, ids.front(), last);
  const auto ends = context.Scratch<int64_t>(std::min(last, int64_t{1} << 62U) + 2);
  for (int64_t row = 0, item = 0; row < std::ssize(ends); ++row) {
    while (item < std::ssize(ids) && ids[item] < row) ++item;
    ends[row] = item;
  }
  return ends;
}

/// Fills `dense` with the default for one value, which is broadcast if need be.
void FillWithDefault(const RunContext& context, const Tensor& given, const Shape& value,
                     Tensor& dense) {
  if (given.size() == 1 || given.shape() == value) return FillWithPattern(given, dense);
  const auto sources = context.Scratch<int64_t>(value.elements());
  const Broadcast broadcast(value, {&given.shape()});
  broadcast.ForEachRun(0, std::ssize(sources),
                       [&](int64_t position, const Broadcast::Offsets& offsets, int64_t count) {
                         for (int64_t i = 0; i < count; ++i)
                           sources[position + i] = offsets[0] + (broadcast.advances(0) ? i : 0);
                       });
  GatherElements(given, sources, dense);
  Tensor rest = Tensor::Borrow(dense.dtype(), {dense.size() - std::ssize(sources)},
                               dense.data() + sources.size() * SizeOf(dense.dtype()));
  FillWithPattern(Tensor::Borrow(dense.dtype(), value, dense.data()), rest);
}

/// Copies the items from `begin` to `end` of the first of `levels` to a block of `bytes` at `out`,
/// which has room for `sizes[0]` of them.
void CopyItems(std::span<const RowSplits> levels, const std::byte* values, int64_t begin,
               int64_t end, const int64_t* sizes, std::byte* out, size_t bytes) {
  const size_t item_bytes = bytes / sizes[0];
  end = begin + std::min(end - begin, sizes[0]);
  if (levels.empty())
    return void(std::copy(values + begin * item_bytes, values + end * item_bytes, out));
  const RowSplits splits = levels[0];
  for (int64_t row = begin; row < std::min(end, RowCount(splits)); ++row, out += item_bytes)
    CopyItems(levels.subspan(1), values, splits[row], splits[row + 1], sizes + 1, out, item_bytes);
}

void RaggedToDense(Context& context, const Partitions& partitions) {
  const Tensor& values = context.input(1);
  const Tensor& filler = context.input(2);
  Shape shape = partitions.Result(values.shape(), PartialShapeFrom(context.input(0), "shape"));
  const Shape value = values.shape().From(1);
  Require(BroadcastShapes(value, filler.shape()) == value,
          "default_value must broadcast to the shape {}, got {}", value, filler.shape());

  const Tensor& first = context.input(kFirstPartition);
  const int64_t rows =
      partitions.has_row_count ? ScalarIndex(first, "the number of rows") : first.size() - 1;
  Require(rows >= 0, "the number of rows cannot be {}", rows);
  if (shape[0] < 0) shape = shape.With(0, rows);
  const auto levels = context.Scratch<RowSplits>(partitions.depth);
  int64_t items = rows;
  for (int level = 0; level < partitions.depth; ++level) {
    const Tensor& given = context.input(context.input_count() - partitions.depth + level);
    levels[level] = partitions.is_row_ids[level]
                        ? SplitsOfRowIds(context, given, items)
                        : CheckedSplits(context, given,
                                        given.size() > 0 ? IndexAt(given, given.size() - 1) : 0);
    Require(RowCount(levels[level]) <= items, "expected row splits for {} rows, got {}", items,
            RowCount(levels[level]));
    items = levels[level].back();
    if (shape[level + 1] < 0) shape = shape.With(level + 1, LongestRow(levels[level]));
  }
  Require(items <= values.dim(0), "the rows hold {} values, got {}", items, values.dim(0));

  Tensor& dense = context.Allocate(0, shape);
  if (dense.size() == 0) return;
  FillWithDefault(context, filler, value, dense);
  CopyItems(levels, values.data(), 0, rows, shape.begin(), dense.mutable_data(), dense.byte_size());
}

void RaggedToDenseShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Tensor* asked = node.constant(0);
  outputs[0].shape = Partitions(node).Result(
      node.input(1).shape, asked != nullptr ? PartialShapeFrom(*asked, "shape") : Shape::Unknown());
}

}  // namespace

void RegisterRaggedToDense(Registry& registry) {
  registry.Add({
      .name = "RaggedTensorToTensor",
      .summary = "Pads or cuts a ragged tensor to `shape`, where -1 stands for the longest row.",
      .inputs = "shape: Tshape, values: T, default_value: T, "
                "row_partition_tensors: num_row_partition_tensors * Tindex",
      .outputs = "result: T",
      .attrs = "T: type, Tindex: index, Tshape: index, num_row_partition_tensors: int >= 1, "
               "row_partition_types: strings",
      .cost = 2,
      .shape = RaggedToDenseShape,
      .kernel = [](const NodeInfo& node) -> Kernel {
        return [partitions = Partitions(node)](Context& context) {
          RaggedToDense(context, partitions);
        };
      },
  });
}

}  // namespace coppice
