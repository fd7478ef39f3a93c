#include <algorithm>
#include <limits>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/sparse/row_splits.h"

namespace coppice {
namespace {

/// The items of one level that an index selects.
struct Range {
  int64_t begin;
  int64_t end;
};

int64_t TotalLength(std::span<const Range> ranges) {
  int64_t total = 0;
  for (const Range range : ranges) {
    Require(!__builtin_add_overflow(total, range.end - range.begin, &total) &&
                total < std::numeric_limits<int64_t>::max(),
            "the result has too many values");
  }
  return total;
}

/// The dimensions of the indices after the first become partitions into equal rows.
void OutputUniformSplits(Context& context, const Shape& indices) {
  for (int axis = 1; axis < indices.rank(); ++axis) {
    const int64_t rows = indices.First(axis).elements();
    Require(rows < std::numeric_limits<int64_t>::max(), "the result has too many rows");
    const auto splits = context.Scratch<int64_t>(rows + 1);
    for (int64_t row = 0; row <= rows; ++row) splits[row] = row * indices[axis];
    OutputSplits(context, axis - 1, splits);
  }
}

void OutputSelectedSplits(Context& context, int output, RowSplits level,
                          std::span<const Range> rows) {
  const auto splits = context.Scratch<int64_t>(TotalLength(rows) + 1);
  int64_t* last = splits.data();
  *last = 0;
  for (const Range range : rows) {
    for (int64_t row = range.begin; row < range.end; ++row, ++last) {
      Require(!__builtin_add_overflow(*last, level[row + 1] - level[row], last + 1),
              "the result has too many values");
    }
  }
  OutputSplits(context, output, splits);
}

void RaggedGather(Context& context) {
  const int depth = context.input_count() - 2;
  const Tensor& values = context.input(depth);
  const Tensor& indices = context.input(depth + 1);
  const auto levels = NestedSplits(context, 0, depth, Cover::kSome);
  const int values_output = context.output_count() - 1;
  Require(values_output == depth + indices.rank() - 1,
          "indices of the shape {} need an OUTPUT_RAGGED_RANK of {}, got {}", indices.shape(),
          depth + indices.rank() - 1, values_output);

  const auto ranges = context.Scratch<Range>(indices.size());
  std::ranges::transform(Indices(context, indices), ranges.begin(), [&](int64_t row) {
    Require(0 <= row && row < RowCount(levels[0]), "the index {} is outside the {} rows", row,
            RowCount(levels[0]));
    return Range{row, row + 1};
  });
  OutputUniformSplits(context, indices.shape());
  int output = indices.rank() - 1;
  for (const RowSplits level : levels) {
    // A scalar index takes the outermost dimension away.
    if (output >= 0) OutputSelectedSplits(context, output, level, ranges);
    ++output;
    for (Range& range : ranges) range = {level[range.begin], level[range.end]};
  }

  Tensor& gathered = context.Allocate(values_output, values.shape().With(0, TotalLength(ranges)));
  if (gathered.size() == 0) return;
  const size_t row_bytes = values.byte_size() / values.dim(0);
  std::byte* out = gathered.mutable_data();
  for (const auto [begin, end] : ranges)
    out = std::copy(values.data() + begin * row_bytes, values.data() + end * row_bytes, out);
}

void RaggedGatherShape(const NodeInfo& node, std::span<ValueType> outputs) {
  VectorShapes(node, outputs);
  outputs.back().shape = node.input(node.input_count() - 2).shape.With(0, Shape::kUnknown);
}

}  // namespace

void RegisterRaggedGather(Registry& registry) {
  registry.Add({
      .name = "RaggedGather",
      .summary = "The rows of a ragged tensor at the given indices.",
      .inputs = "params_nested_splits: PARAMS_RAGGED_RANK * Tsplits, "
                "params_dense_values: Tvalues, indices: Tindices",
      .outputs = "output_nested_splits: OUTPUT_RAGGED_RANK * Tsplits, output_dense_values: Tvalues",
      .attrs = "Tvalues: type, Tindices: index, Tsplits: index = int64, "
               "PARAMS_RAGGED_RANK: int >= 1, OUTPUT_RAGGED_RANK: int >= 0",
      .cost = 2,
      .shape = RaggedGatherShape,
      .run = RaggedGather,
  });
}

}  // namespace coppice
