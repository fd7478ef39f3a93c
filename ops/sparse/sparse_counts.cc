// Bincounts whose result is sparse, so that the values may be as large as hashes.

#include <algorithm>
#include <limits>
#include <numeric>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/sparse/accumulate.h"
#include "ops/sparse/coordinates.h"
#include "ops/sparse/row_splits.h"

namespace coppice {
namespace {

/// Values to count, each with its row.
struct Counted {
  const Tensor* values;
  std::span<int64_t> rows;
  /// The shape of the result without its bins.
  Shape batch;
};

Counted CountedDense(Context& context) {
  const Tensor& values = context.input(0);
  Require(values.rank() == 1 || values.rank() == 2,
          "values must be a vector or a matrix, got the shape {}", values.shape());
  const auto rows = context.Scratch<int64_t>(values.size());
  for (int64_t i = 0; i < values.size(); ++i) rows[i] = i / values.shape().back();
  return {&values, rows, values.shape().First(values.rank() - 1)};
}

Counted CountedSparse(Context& context) {
  const Tensor& values = context.input(1);
  const Coordinates given = CoordinatesOf(context, context.input(0), values, context.input(2));
  Require(given.rank() > 0, "dense_shape cannot be empty");
  const auto rows = context.Scratch<int64_t>(given.count);
  for (int64_t entry = 0; entry < given.count; ++entry) {
    for (int axis = 0; axis < given.rank(); ++axis) {
      Require(0 <= given[entry][axis] && given[entry][axis] < given.shape[axis],
              "entry {} is outside the shape {}", entry, given.shape);
    }
    rows[entry] = given.rank() == 1 ? 0 : given[entry][0];
  }
  return {&values, rows, given.shape.First(given.rank() == 1 ? 0 : 1)};
}

Counted CountedRagged(Context& context) {
  const Tensor& values = context.input(1);
  const RowSplits splits = CheckedSplits(context, context.input(0), values.size());
  const auto rows = context.Scratch<int64_t>(values.size());
  for (int64_t row = 0; row < RowCount(splits); ++row)
    std::fill(rows.begin() + splits[row], rows.begin() + splits[row + 1], row);
  return {&values, rows, {RowCount(splits)}};
}

struct SparseCounter {
  void operator()(Context& context) const {
    const Counted counted = read(context);
    const Tensor& weights = context.input(context.input_count() - 1);
    Require(weights.size() == 0 || weights.shape() == counted.values->shape(),
            "weights must be empty or have the shape {}, got {}", counted.values->shape(),
            weights.shape());
    const std::span<const int64_t> values = Indices(context, *counted.values);
    const auto bin_of = [&](int64_t i) { return std::pair(counted.rows[i], values[i]); };
    const auto order = context.Scratch<int64_t>(std::ssize(values));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, bin_of);

    // Each value's entry in the result. The front of `order` is left with a value for each entry.
    const auto targets = context.Scratch<int64_t>(std::ssize(values));
    int64_t entries = 0;
    int64_t largest = 0;
    for (const int64_t i : order) {
      Require(0 <= values[i] && values[i] < std::numeric_limits<int64_t>::max(),
              "a value to count cannot be {}", values[i]);
      targets[i] = -1;
      if (max_length >= 0 && values[i] >= max_length) continue;
      if (entries == 0 || bin_of(order[entries - 1]) != bin_of(i)) order[entries++] = i;
      targets[i] = entries - 1;
      largest = std::max(largest, values[i]);
    }

    const int rank = counted.batch.rank() + 1;
    auto index = context.Allocate<int64_t>(0, {entries, rank}).begin();
    for (const int64_t i : order.first(entries)) {
      if (rank == 2) *index++ = counted.rows[i];
      *index++ = values[i];
    }
    CountInto(context, targets, weights, binary, context.Allocate(1, {entries}));
    const auto shape = context.Allocate<int64_t>(2, {rank});
    std::ranges::copy(counted.batch, shape.begin());
    shape.back() = max_length >= 0 ? max_length : std::max(largest + 1, min_length);
  }

  Counted (*read)(Context& context);
  int64_t min_length;
  int64_t max_length;
  bool binary;
};

template <Counted (*Read)(Context&)>
Kernel MakeSparseCounter(const NodeInfo& node) {
  return SparseCounter{Read, node.attr<int64_t>("minlength"), node.attr<int64_t>("maxlength"),
                       node.attr<bool>("binary_output")};
}

void AddSparseCounter(Registry& registry, Op op) {
  op.outputs = "output_indices: int64, output_values: output_type, output_dense_shape: int64";
  op.attrs =
      "T: index, minlength: int >= -1 = -1, maxlength: int >= -1 = -1, binary_output: bool, "
      "output_type: float32 | float64 | index";
  op.cost = 30;
  op.shape = [](const NodeInfo& /*node*/, std::span<ValueType> outputs) {
    outputs[0].shape = {Shape::kUnknown, Shape::kUnknown};
    outputs[1].shape = outputs[2].shape = {Shape::kUnknown};
  };
  registry.Add(op);
}

}  // namespace

void RegisterSparseCounts(Registry& registry) {
  AddSparseCounter(registry, {
                                 .name = "DenseCountSparseOutput",
                                 .summary = "DenseBincount, with a sparse result.",
                                 .inputs = "values: T, weights: output_type",
                                 .kernel = MakeSparseCounter<CountedDense>,
                             });
  AddSparseCounter(
      registry, {
                    .name = "SparseCountSparseOutput",
                    .summary = "SparseBincount, with a sparse result.",
                    .inputs = "indices: int64, values: T, dense_shape: int64, weights: output_type",
                    .kernel = MakeSparseCounter<CountedSparse>,
                });
  AddSparseCounter(registry, {
                                 .name = "RaggedCountSparseOutput",
                                 .summary = "RaggedBincount, with a sparse result.",
                                 .inputs = "splits: int64, values: T, weights: output_type",
                                 .kernel = MakeSparseCounter<CountedRagged>,
                             });
}

}  // namespace coppice
