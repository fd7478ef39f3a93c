#include "ops/sparse/row_splits.h"

#include <algorithm>
#include <limits>

#include "ops/common/indices.h"

namespace coppice {

int64_t LongestRow(RowSplits splits) {
  int64_t longest = 0;
  for (size_t i = 1; i < splits.size(); ++i) longest = std::max(longest, splits[i] - splits[i - 1]);
  return longest;
}

RowSplits CheckedSplits(const RunContext& context, const Tensor& splits, int64_t items,
                        Cover cover) {
  Require(splits.rank() == 1 && splits.size() > 0,
          "row splits must be a vector that is not empty, got the shape {}", splits.shape());
  const RowSplits checked = Indices(context, splits);
  const auto late = std::ranges::is_sorted_until(checked);
  if (late != checked.end()) Fail("row splits must be sorted, got {} after {}", late[0], late[-1]);
  const int64_t first = checked.front();
  const int64_t last = checked.back();
  Require(cover == Cover::kAll ? first == 0 && last == items : first >= 0 && last <= items,
          "expected row splits from 0 to {}, got {} to {}", items, first, last);
  return checked;
}

std::span<const RowSplits> NestedSplits(const Context& context, int first, int count, Cover cover) {
  const auto levels = context.Scratch<RowSplits>(count);
  int64_t items = context.input(first + count).dim(0);
  for (int level = count; level-- > 0; items = RowCount(levels[level]))
    levels[level] = CheckedSplits(context, context.input(first + level), items, cover);
  return levels;
}

void OutputSplits(Context& context, int output, RowSplits splits) {
  Tensor& tensor = context.Allocate(output, {std::ssize(splits)});
  if (tensor.dtype() == DType::kInt64)
    return void(std::ranges::copy(splits, tensor.mutable_values<int64_t>().begin()));
  Require(splits.back() <= std::numeric_limits<int32_t>::max(),
          "{} values are too many for int32 row splits", splits.back());
  std::ranges::transform(splits, tensor.mutable_values<int32_t>().begin(),
                         [](int64_t split) { return static_cast<int32_t>(split); });
}

}  // namespace coppice
