#include <utility>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/sparse/accumulate.h"
#include "ops/sparse/coordinates.h"
#include "ops/sparse/row_splits.h"
#include "runtime/passes/rewriter.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

/// Counts values into the rows of output 0. The last two inputs are `size` and `weights`.
class Tally {
 public:
  /// `rows` is the shape of the result without its bins.
  Tally(Context& context, const Tensor& values, const Shape& rows)
      : context_(context),
        weights_(context.input(context.input_count() - 1)),
        size_(BinCount(context.input(context.input_count() - 2))),
        values_(Indices(context, values)),
        targets_(context.Scratch<int64_t>(values.size())),
        bins_(context.Allocate(0, rows.Then({size_}))) {
    Require(weights_.size() == 0 || weights_.shape() == values.shape(),
            "weights must be empty or have the shape {}, got {}", values.shape(), weights_.shape());
  }

  static int64_t BinCount(const Tensor& size) {
    const int64_t count = ScalarIndex(size, "size");
    Require(count >= 0, "size cannot be {}", count);
    return count;
  }

  int64_t size() const { return size_; }

  /// Has the values from `begin` to `end` count towards a row.
  void Assign(int64_t begin, int64_t end, int64_t row) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t value = values_[i];
      if (value < 0) Fail("a value to count cannot be negative, got {}", value);
      targets_[i] = value < size_ ? row * size_ + value : -1;
    }
  }

  /// Every value must have been assigned.
  void Finish(bool binary) { CountInto(context_, targets_, weights_, binary, bins_); }

 private:
  Context& context_;
  const Tensor& weights_;
  int64_t size_;
  std::span<const int64_t> values_;
  std::span<int64_t> targets_;
  Tensor& bins_;
};

void CountAll(Context& context, const Tensor& values, bool binary) {
  Tally tally(context, values, {});
  tally.Assign(0, values.size(), 0);
  tally.Finish(binary);
}

void DenseBincount(Context& context, bool binary) {
  const Tensor& values = context.input(0);
  Require(values.rank() <= 2, "input must have rank 2 or less, got the shape {}", values.shape());
  if (values.rank() < 2) return CountAll(context, values, binary);
  Tally tally(context, values, {values.dim(0)});
  const int64_t width = values.dim(1);
  for (int64_t row = 0; row * width < values.size(); ++row)
    tally.Assign(row * width, (row + 1) * width, row);
  tally.Finish(binary);
}

void RaggedBincount(Context& context, bool binary) {
  const Tensor& values = context.input(1);
  const RowSplits splits = CheckedSplits(context, context.input(0), values.size());
  Tally tally(context, values, {RowCount(splits)});
  for (int64_t row = 0; row < RowCount(splits); ++row)
    tally.Assign(splits[row], splits[row + 1], row);
  tally.Finish(binary);
}

void SparseBincount(Context& context, bool binary) {
  const Tensor& values = context.input(1);
  const Coordinates given = CoordinatesOf(context, context.input(0), values, context.input(2));
  if (given.rank() == 1) return CountAll(context, values, binary);
  const int64_t rows = given.shape[0];
  Tally tally(context, values, {rows});
  for (int64_t entry = 0; entry < given.count; ++entry) {
    const int64_t row = given[entry][0];
    if (row < 0 || row >= rows) Fail("the row {} is outside the shape {}", row, given.shape);
    // Unlike the other bincounts, TensorFlow's does not skip such a value here.
    Require(IndexAt(values, entry) < tally.size(), "the value {} is not below size, {}",
            IndexAt(values, entry), tally.size());
    tally.Assign(entry, entry + 1, row);
  }
  tally.Finish(binary);
}

template <void (*Count)(Context&, bool)>
Kernel MakeBincount(const NodeInfo& node) {
  return [binary = node.attr<bool>("binary_output")](Context& context) { Count(context, binary); };
}

/// The shape of `rows`, and then the bins.
Shape WithBins(const NodeInfo& node, const Shape& rows) {
  const Tensor* size = node.constant(node.input_count() - 2);
  return rows.Then({size != nullptr ? Tally::BinCount(*size) : Shape::kUnknown});
}

/// A row of bins for each row of a matrix, and one in all for a vector.
Shape BinsFor(const NodeInfo& node, const Shape& input) {
  return WithBins(node, input.First(input.rank() >= 2 ? 1 : 0));
}

bool CountsWithinRows(const NodeInfo& node) {
  return node.by_row(0) && node.input(0).shape.rank() == 2 && node.constant(1) != nullptr &&
         (node.by_row(2) || node.constant(2)->size() == 0);
}

/// Counting one value in each row is how Keras makes one-hot columns, which other fusions know.
Replacement CountAsOneHot(Rewriter& rewriter, const NodeInfo& node) {
  const Shape& shape = node.output(0).shape;
  if (shape.rank() != 2 || node.input(0).shape[1] != 1 || shape[1] < 1 ||
      !std::in_range<int32_t>(shape[1]) || node.constant(2) == nullptr ||
      node.constant(2)->size() > 0)
    return std::nullopt;
  const auto number = [&](int64_t value, DType dtype) {
    return rewriter.Add("Cast", {rewriter.Constant(Tensor::Scalar(value))}, {{"DstT", dtype}});
  };
  const Output values = InputsOf(node)[0];
  rewriter.AddAll("CheckEach",
                  {rewriter.Add("GreaterEqual", {values, number(0, node.input(0).dtype)}), values},
                  {{"message", "is negative, which a value to count cannot be"}});
  const DType dtype = node.output(0).dtype;
  const Output ids = rewriter.Add("Reshape", {values, rewriter.Constant(Tensor::Of({-1}))});
  return rewriter.AddAll(
      "OneHot", {ids, number(shape[1], DType::kInt32), number(1, dtype), number(0, dtype)});
}

}  // namespace

void RegisterBincount(Registry& registry) {
  constexpr std::string_view kAttrs =
      "Tidx: index, T: float32 | float64 | index, binary_output: bool = false";
  registry.Add({
      .name = "Bincount",
      .summary = "How often each number below `size` occurs, or the sum of its weights.",
      .inputs = "arr: int32, size: int32, weights: T",
      .outputs = "bins: T",
      .attrs = "T: float32 | float64 | index",
      .cost = 2,
      .shape = [](const NodeInfo& node,
                  std::span<ValueType> outputs) { outputs[0].shape = WithBins(node, {}); },
      .run = [](Context& context) { CountAll(context, context.input(0), false); },
  });
  registry.Add({
      .name = "DenseBincount",
      .summary = "Bincount of a vector or of each row of a matrix.",
      .inputs = "input: Tidx, size: Tidx, weights: T",
      .outputs = "output: T",
      .attrs = kAttrs,
      .cost = 2,
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            outputs[0].shape = BinsFor(node, node.input(0).shape);
          },
      .rows = CountsWithinRows,
      .kernel = MakeBincount<DenseBincount>,
  });
  registry.Add({
      .name = "RaggedBincount",
      .summary = "Bincount of each row of a ragged tensor.",
      .inputs = "splits: int64, values: Tidx, size: Tidx, weights: T",
      .outputs = "output: T",
      .attrs = kAttrs,
      .cost = 2,
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            outputs[0].shape = WithBins(node, {Shape::kUnknown});
          },
      .kernel = MakeBincount<RaggedBincount>,
  });
  registry.Add({
      .name = "SparseBincount",
      .summary = "Bincount of a sparse vector or of each row of a sparse matrix.",
      .inputs = "indices: int64, values: Tidx, dense_shape: int64, size: Tidx, weights: T",
      .outputs = "output: T",
      .attrs = kAttrs,
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            outputs[0].shape = BinsFor(node, SpelledShape(node, 2));
          },
      .kernel = MakeBincount<SparseBincount>,
  });
  AddFusion(registry, "DenseBincount", CountAsOneHot);
}

}  // namespace coppice
