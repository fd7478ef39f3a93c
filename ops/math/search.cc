#include <algorithm>
#include <vector>

#include "ops/common/bucket_of.h"
#include "ops/math/axis.h"
#include "ops/math/types.h"

namespace coppice {
namespace {

constexpr double kSearchCost = 4;

Kernel MakeBucketize(const NodeInfo& node) {
  const auto& given = node.attr<std::vector<double>>("boundaries");
  std::vector<float> boundaries(given.begin(), given.end());
  Require(std::ranges::is_sorted(boundaries), "the boundaries must be sorted");
  return [boundaries = std::move(boundaries)](Context& context) {
    const Tensor& input = context.input(0);
    const auto buckets = context.Allocate<int32_t>(0, input.shape());
    context.ForEachBlock(input.size(), Context::BlockSize(kSearchCost), [&](Block block) {
      Dispatch(Signed::Types(), input.dtype(), [&]<typename T>() {
        const auto values = ElementsAs<T>(input);
        for (int64_t i = block.begin; i < block.end; ++i)
          buckets[i] =
              static_cast<int32_t>(BucketOf(values[i], boundaries.data(), std::ssize(boundaries)));
      });
    });
  };
}

/// The rows come from the user and may not be sorted, which the standard searches do not allow.
template <bool Upper, typename T>
int64_t Bound(const T* sorted, int64_t count, T value) {
  int64_t first = 0;
  while (count > 0) {
    const int64_t half = count / 2;
    const bool is_after = Upper ? !(value < sorted[first + half]) : sorted[first + half] < value;
    first += is_after ? half + 1 : 0;
    count = is_after ? count - half - 1 : half;
  }
  return first;
}

template <bool Upper>
void SearchSorted(Context& context) {
  const Tensor& sorted = context.input(0);
  const Tensor& values = context.input(1);
  RequireRank(sorted.shape(), 2, "sorted_inputs");
  RequireRank(values.shape(), 2, "values");
  Require(sorted.dim(0) == values.dim(0), "the inputs must have as many rows, got {} and {}",
          sorted.shape(), values.shape());
  Tensor& output = context.Allocate(0, values.shape());
  const int64_t length = sorted.dim(1);
  const int64_t width = values.dim(1);
  context.ForEachBlock(values.size(), Context::BlockSize(kSearchCost), [&](Block block) {
    Dispatch(WideNumbers(), values.dtype(), [&]<typename T>() {
      for (int64_t i = block.begin; i < block.end; ++i) {
        const T* row = ElementsAs<T>(sorted) + i / width * length;
        StoreIndex(output, i, Bound<Upper>(row, length, ElementsAs<T>(values)[i]));
      }
    });
  });
}

}  // namespace

void RegisterSearch(Registry& registry) {
  registry.Add({
      .name = "Bucketize",
      .summary = "How many of the sorted boundaries each element has reached.",
      .inputs = "input: T",
      .outputs = "output: int32",
      .attrs = "T: float32 | float64 | index, boundaries: floats",
      .cost = kSearchCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeBucketize,
  });
  const auto add = [&](std::string_view name, std::string_view summary, void (*run)(Context&)) {
    registry.Add({
        .name = name,
        .summary = summary,
        .inputs = "sorted_inputs: T, values: T",
        .outputs = "output: out_type",
        .attrs = "T: numeric, out_type: index = int32",
        .cost = kSearchCost,
        .shape = [](const NodeInfo& node,
                    std::span<ValueType> outputs) { outputs[0].shape = node.input(1).shape; },
        .rows = [](const NodeInfo& node) { return node.by_row(0) && node.by_row(1); },
        .run = run,
        .expand = Widen,
    });
  };
  add("LowerBound", "The first place in its sorted row at which each value could go.",
      SearchSorted<false>);
  add("UpperBound", "The last place in its sorted row at which each value could go.",
      SearchSorted<true>);
}

}  // namespace coppice
