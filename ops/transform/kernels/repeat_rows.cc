#include <algorithm>

#include "coppice/op.h"
#include "runtime/fail.h"

namespace coppice::transform {
namespace {

void RepeatRows(Context& context) {
  const auto values = context.input(0).values<int64_t>();
  const auto splits = context.input(1).values<int64_t>();
  Require(splits.size() == values.size() + 1, "expected a value for each of {} rows, got {}",
          std::ssize(splits) - 1, values.size());
  Require(splits[0] == 0 && std::ranges::is_sorted(splits), "row_splits must rise from 0");
  const auto repeated = context.Allocate<int64_t>(0, {splits.back()});
  for (size_t row = 0; row < values.size(); ++row)
    std::fill(repeated.begin() + splits[row], repeated.begin() + splits[row + 1], values[row]);
}

void VectorShape(const NodeInfo& /*node*/, std::span<ValueType> outputs) {
  outputs[0].shape = {Shape::kUnknown};
}

}  // namespace

void RegisterRepeatRows(Registry& registry) {
  registry.Add({
      .name = "RepeatRows",
      .summary = "Repeats each row's value for every item of that row of a ragged tensor.",
      .inputs = "values: int64, row_splits: int64",
      .outputs = "repeated: int64",
      .shape = VectorShape,
      .run = RepeatRows,
  });
}

}  // namespace coppice::transform
