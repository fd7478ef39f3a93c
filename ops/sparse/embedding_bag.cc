// tf.nn.safe_embedding_lookup_sparse, which every embedding and linear column goes through, drops
// negative ids, gives empty rows a stand-in id, gathers the distinct ids' vectors, combines them by
// row and zeroes the rows that were empty. These fusions make that one step.

#include <algorithm>
#include <array>
#include <memory>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/sparse/coordinates.h"
#include "ops/sparse/segments.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

/// In the order of `Divisor`.
constexpr std::array<std::string_view, 3> kSegmentOps = {"SparseSegmentSum", "SparseSegmentMean",
                                                         "SparseSegmentSqrtN"};

/// The ids that are not negative, and the row of each.
class Bags {
 public:
  explicit Bags(const Context& context)
      : table_rows_(context.input(0).dim(0)),
        rows_(context.Scratch<int64_t>(context.input(1).size())),
        ids_(context.Scratch<int64_t>(context.input(1).size())) {}

  void Add(int64_t row, int64_t id) {
    if (id >= table_rows_) Fail("the index {} is outside the {} rows of data", id, table_rows_);
    rows_[count_] = row;
    ids_[count_] = id;
    count_ += id >= 0 ? 1 : 0;
  }

  void Combine(Context& context, Divisor divisor, int64_t row_count) const {
    const auto rows = rows_.first(count_);
    if (std::ranges::is_sorted(rows))
      return ReduceSegments(context, Combiner::kSum, divisor, rows, ids_.data(), row_count);
    const auto order = RowMajorOrder(context, {rows.data(), count_, {row_count}});
    const auto ids = context.Scratch<int64_t>(count_);
    for (int64_t i = 0; i < count_; ++i) {
      ids[i] = ids_[order[i]];
      order[i] = rows[order[i]];
    }
    ReduceSegments(context, Combiner::kSum, divisor, order, ids.data(), row_count);
  }

 private:
  int64_t table_rows_;
  std::span<int64_t> rows_;
  std::span<int64_t> ids_;
  int64_t count_ = 0;
};

void EmbedDense(Context& context, Divisor divisor) {
  const Tensor& matrix = context.input(1);
  const auto ids = Indices(context, matrix);
  const int64_t width = matrix.dim(1);
  Bags bags(context);
  for (int64_t row = 0, at = 0; at < matrix.size(); ++row) {
    for (int64_t column = 0; column < width; ++column) bags.Add(row, ids[at++]);
  }
  bags.Combine(context, divisor, matrix.dim(0));
}

void EmbedSparse(Context& context, Divisor divisor) {
  const Coordinates given =
      CoordinatesOf(context, context.input(2), context.input(1), context.input(3));
  const auto ids = Indices(context, context.input(1));
  const int64_t rows = given.shape[0];
  Bags bags(context);
  for (int64_t entry = 0; entry < given.count; ++entry) {
    if (ids[entry] < 0) continue;
    const int64_t row = given[entry][0];
    if (row < 0 || row >= rows) Fail("the row {} is outside the shape {}", row, given.shape);
    bags.Add(row, ids[entry]);
  }
  bags.Combine(context, divisor, rows);
}

template <void (*Embed)(Context&, Divisor)>
Kernel MakeBag(const NodeInfo& node) {
  return [divisor = *FusedDataOf<Divisor>(node)](Context& context) { Embed(context, divisor); };
}

void BagShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = node.input(0).shape.With(0, Shape::kUnknown);
}

/// Whether an input is a constant that holds these integers.
bool Holds(const NodeInfo& node, int input, std::initializer_list<int64_t> values) {
  const Tensor* given = node.constant(input);
  if (given == nullptr || given->size() != std::ssize(values) ||
      (given->dtype() != DType::kInt32 && given->dtype() != DType::kInt64))
    return false;
  int64_t at = 0;
  return std::ranges::all_of(values, [&](int64_t value) { return IndexAt(*given, at++) == value; });
}

/// The node that makes an input, if it gathers whole rows.
std::optional<NodeInfo> RowGather(const Rewriter& rewriter, Output value) {
  const auto gather = rewriter.Producer(value, "GatherV2");
  const bool is_plain =
      gather && Holds(*gather, 2, {0}) && gather->attr<int64_t>("batch_dims") == 0;
  return is_plain ? gather : std::nullopt;
}

/// Gathering each distinct row first only saves work when the table is on another machine.
Replacement SkipUnique(Rewriter& rewriter, const NodeInfo& node) {
  std::vector<Output> inputs = InputsOf(node);
  const auto gather = RowGather(rewriter, inputs[0]);
  const auto unique = rewriter.Producer(inputs[1], "Unique");
  if (!gather || !unique || inputs[1].index != 1 ||
      InputsOf(*gather)[1] != Output{inputs[1].node, 0})
    return std::nullopt;
  inputs[0] = InputsOf(*gather)[0];
  inputs[1] = InputsOf(*unique)[0];
  return rewriter.AddAll(node.op(), std::move(inputs));
}

/// Whether `value` is `matrix[:, 0]`.
bool IsFirstColumn(const Rewriter& rewriter, Output value, Output matrix) {
  const auto slice = rewriter.Producer(value, "StridedSlice");
  const auto mask = [&](std::string_view name) { return slice->attr<int64_t>(name); };
  return slice && InputsOf(*slice)[0] == matrix && Holds(*slice, 1, {0, 0}) &&
         Holds(*slice, 3, {1, 1}) && mask("end_mask") == 1 && mask("shrink_axis_mask") == 2 &&
         mask("begin_mask") == 1 && mask("ellipsis_mask") == 0 && mask("new_axis_mask") == 0;
}

/// Whether `value` is the vector `flags` as a column, repeated to fill `width` columns.
bool IsSpread(const Rewriter& rewriter, Output value, Output flags, int64_t width) {
  if (const auto tile = rewriter.Producer(value, "Tile")) {
    if (!Holds(*tile, 1, {1, width})) return false;
    value = InputsOf(*tile)[0];
  }
  const auto reshape = rewriter.Producer(value, "Reshape");
  return reshape && InputsOf(*reshape)[0] == flags && Holds(*reshape, 1, {-1, 1});
}

/// Whether `positions` are those of the elements of the vector `ids` that are not negative.
bool SkipsNegatives(const Rewriter& rewriter, Output positions, Output ids) {
  const auto flat = rewriter.Producer(positions, "Reshape");
  if (!flat || !Holds(*flat, 1, {-1}) || rewriter.type(ids).shape.rank() != 1) return false;
  const auto where = rewriter.Producer(InputsOf(*flat)[0], "Where");
  const auto test = where ? rewriter.Producer(InputsOf(*where)[0], "GreaterEqual") : std::nullopt;
  return test && InputsOf(*test)[0] == ids && Holds(*test, 1, {0}) &&
         test->input(1).shape.rank() == 0;
}

Output AddBag(Rewriter& rewriter, Divisor divisor, Output table, Output ids, Output indices,
              Output dense_shape) {
  const FusedData fused{std::make_shared<Divisor>(divisor)};
  // Ids that came from a dense matrix may not need to be sparse at all.
  if (rewriter.Producer(indices, "Where") && rewriter.type(dense_shape).shape == Shape{2} &&
      rewriter.type(ids).dtype == DType::kInt64) {
    const Output none = rewriter.Constant(Tensor::Scalar<int64_t>(-1));
    const Output matrix = rewriter.Add("SparseToDense", {indices, dense_shape, ids, none});
    if (!rewriter.Producer(matrix, "SparseToDense"))
      return rewriter.AddAll("EmbeddingBag", {table, matrix}, {}, fused)[0];
  }
  return rewriter.AddAll("SparseEmbeddingBag", {table, ids, indices, dense_shape}, {}, fused)[0];
}

Replacement FuseBag(Rewriter& rewriter, const NodeInfo& node) {
  const Output combined = InputsOf(node)[2];
  const NodeInfo segments = rewriter.Producer(combined);
  const auto* op = std::ranges::find(kSegmentOps, segments.op());
  const auto zeros = rewriter.Producer(InputsOf(node)[1], "ZerosLike");
  if (op == kSegmentOps.end() || !zeros || InputsOf(*zeros)[0] != combined) return std::nullopt;

  const Shape& table = segments.input(0).shape;
  const Output filled = InputsOf(segments)[1];
  const auto fill = rewriter.Producer(filled, "SparseFillEmptyRows");
  if (!fill || filled.index != 1 || table.rank() != 2 || table[0] < 1 || !Holds(*fill, 3, {0}) ||
      fill->input(3).shape.rank() != 0 ||
      !IsFirstColumn(rewriter, InputsOf(segments)[2], {filled.node, 0}) ||
      !IsSpread(rewriter, InputsOf(node)[0], {filled.node, 2}, table[1]))
    return std::nullopt;

  const auto indices = RowGather(rewriter, InputsOf(*fill)[0]);
  const auto ids = RowGather(rewriter, InputsOf(*fill)[1]);
  if (!indices || !ids || InputsOf(*indices)[1] != InputsOf(*ids)[1] ||
      !SkipsNegatives(rewriter, InputsOf(*ids)[1], InputsOf(*ids)[0]))
    return std::nullopt;
  return {{AddBag(rewriter, static_cast<Divisor>(op - kSegmentOps.begin()), InputsOf(segments)[0],
                  InputsOf(*ids)[0], InputsOf(*indices)[0], InputsOf(*fill)[2])}};
}

}  // namespace

void RegisterEmbeddingBag(Registry& registry) {
  constexpr std::string_view kAttrs = "T: numeric, Tids: index";
  registry.Add({
      .name = "EmbeddingBag",
      .summary = "Combines the table's rows at each row of a matrix of ids, but for negative ones.",
      .inputs = "table: T, ids: Tids",
      .outputs = "output: T",
      .attrs = kAttrs,
      .traits = kFused,
      .cost = 10,
      .shape = BagShape,
      .rows = [](const NodeInfo& node) { return !node.by_row(0); },
      .kernel = MakeBag<EmbedDense>,
  });
  registry.Add({
      .name = "SparseEmbeddingBag",
      .summary = "EmbeddingBag for a sparse tensor of ids.",
      .inputs = "table: T, ids: Tids, indices: int64, dense_shape: int64",
      .outputs = "output: T",
      .attrs = kAttrs,
      .traits = kFused,
      .cost = 4,
      .shape = BagShape,
      .kernel = MakeBag<EmbedSparse>,
  });
  for (const std::string_view op : kSegmentOps) AddFusion(registry, op, SkipUnique);
  for (const std::string_view op : {"Select", "SelectV2"}) AddFusion(registry, op, FuseBag);
}

}  // namespace coppice
