#include <algorithm>
#include <numeric>
#include <utility>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/sparse/coordinates.h"
#include "ops/sparse/moves.h"

namespace coppice {
namespace {

void FillEmptyRows(Context& context) {
  const Tensor& values = context.input(1);
  const Coordinates given = CoordinatesOf(context, context.input(0), values, context.input(2));
  RequireRank(context.input(3).shape(), 0, "default_value");
  const int64_t rows = given.shape[0];
  const int rank = given.rank();
  const auto is_empty = context.Allocate<bool>(2, {rows});
  const auto moved_to = context.Allocate<int64_t>(3, {given.count});

  // A counting sort by row: `next` holds each row's count, and then its next free place.
  const auto next = context.Scratch<int64_t>(rows);
  std::ranges::fill(next, 0);
  bool is_ordered = true;
  for (int64_t entry = 0, previous = 0; entry < given.count; ++entry) {
    const int64_t row = given[entry][0];
    if (row < 0 || row >= rows) Fail("the row {} is outside the shape {}", row, given.shape);
    ++next[row];
    is_ordered &= row >= std::exchange(previous, row);
  }
  int64_t total = 0;
  for (int64_t row = 0; row < rows; ++row) {
    is_empty[row] = next[row] == 0;
    total += std::max<int64_t>(std::exchange(next[row], total), 1);
  }
  if (is_ordered && total == given.count) {
    std::iota(moved_to.begin(), moved_to.end(), int64_t{0});
    context.Forward(0, context.input(0));
    return context.Forward(1, values);
  }

  int64_t* indices = context.Allocate<int64_t>(0, {total, rank}).data();
  std::fill_n(indices, total * rank, 0);
  for (int64_t row = 0; row < rows; ++row) indices[next[row] * rank] = row;
  for (int64_t entry = 0; entry < given.count; ++entry) {
    moved_to[entry] = next[given[entry][0]]++;
    int64_t* out = indices + moved_to[entry] * rank;
    for (const int64_t index : given[entry]) *out++ = index;
  }
  Tensor& filled = context.Allocate(1, {total});
  FillWithPattern(context.input(3), filled);
  ScatterElements(values, moved_to, filled);
}

void FillEmptyRowsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = {Shape::kUnknown, LengthOf(node.input(2).shape)};
  outputs[1].shape = {Shape::kUnknown};
  outputs[2].shape = {SpelledShape(node, 2)[0]};
  outputs[3].shape = {LengthOf(node.input(1).shape)};
}

}  // namespace

void RegisterFillEmptyRows(Registry& registry) {
  registry.Add({
      .name = "SparseFillEmptyRows",
      .summary = "Gives each empty row of a sparse tensor `default_value` in its first column.",
      .inputs = "indices: int64, values: T, dense_shape: int64, default_value: T",
      .outputs = "output_indices: int64, output_values: T, empty_row_indicator: bool, "
                 "reverse_index_map: int64",
      .attrs = "T: type",
      .traits = kForwards,
      .cost = 2,
      .shape = FillEmptyRowsShape,
      .run = FillEmptyRows,
  });
}

}  // namespace coppice
