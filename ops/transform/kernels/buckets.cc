#include <algorithm>
#include <cmath>

#include "coppice/op.h"
#include "ops/common/bucket_of.h"
#include "ops/common/rules.h"
#include "runtime/values/dispatch.h"

namespace coppice::transform {
namespace {

constexpr double kCost = 3;

/// How many lists of boundaries there are. The values take them in turn.
int64_t ListCount(const Shape& x, const Shape& boundaries) {
  Require(boundaries.rank() >= 1, "boundaries cannot be a scalar");
  const Shape lists = boundaries.First(boundaries.rank() - 1);
  Require(
      lists == Shape{1} || (lists.rank() <= x.rank() && x.From(x.rank() - lists.rank()) == lists),
      "boundaries of the shape {} do not suit values of the shape {}", boundaries, x);
  return lists.elements();
}

template <typename T>
void AssignBuckets(Context& context) {
  const Tensor& x = context.input(0);
  const int64_t lists = ListCount(x.shape(), context.input(1).shape());
  const int64_t count = context.input(1).shape().back();
  const T* values = x.values<T>().data();
  const T* boundaries = context.input(1).values<T>().data();
  int64_t* buckets = context.Allocate<int64_t>(0, x.shape()).data();
  context.ForEachBlock(x.size(), Context::BlockSize(kCost), [=](Block block) {
    int64_t list = block.begin % lists;
    for (int64_t i = block.begin; i < block.end; ++i) {
      buckets[i] = BucketOf(values[i], boundaries + list * count, count);
      if (++list == lists) list = 0;
    }
  });
}

Kernel MakeAssignBuckets(const NodeInfo& node) {
  return Dispatch(Floats::And<int64_t, uint64_t>(), node.input(0).dtype,
                  []<typename T>() -> Kernel { return AssignBuckets<T>; });
}

/// Either each row brings its own boundaries, or they are the same for all rows.
bool AssignsByRow(const NodeInfo& node) {
  const int rank = node.input(0).shape.rank();
  const Shape& boundaries = node.input(1).shape;
  if (!node.by_row(0) || rank < 1) return false;
  if (node.by_row(1)) return boundaries.rank() == rank + 1;
  return boundaries.rank() <= rank || (boundaries.rank() == 2 && boundaries[0] == 1);
}

template <typename T>
T Interpolate(T value, std::span<const T> boundaries) {
  const int64_t count = std::ssize(boundaries);
  if (std::isnan(value) && count > 1) return 0.5;
  const int64_t bucket = BucketOf(value, boundaries.data(), count);
  if (bucket == 0 || bucket == count) return bucket == 0 ? 0 : 1;
  const T low = boundaries[bucket - 1];
  return (static_cast<T>(bucket - 1) + (value - low) / (boundaries[bucket] - low)) /
         static_cast<T>(count - 1);
}

template <typename T>
void InterpolateBuckets(Context& context) {
  const auto given = context.input(1).values<T>();
  const auto buffer = context.Scratch<T>(std::ssize(given));
  const std::span<const T> boundaries(
      buffer.begin(), std::copy_if(given.begin(), given.end(), buffer.begin(),
                                   [](T boundary) { return std::isfinite(boundary); }));
  Require(!boundaries.empty(), "at least one boundary must be finite");
  const auto values = context.input(0).values<T>();
  const auto places = context.Allocate<T>(0, context.input(0).shape());
  context.ForEachBlock(std::ssize(values), Context::BlockSize(kCost), [&](Block block) {
    for (int64_t i = block.begin; i < block.end; ++i)
      places[i] = Interpolate(values[i], boundaries);
  });
}

Kernel MakeInterpolateBuckets(const NodeInfo& node) {
  return Dispatch(Floats(), node.input(0).dtype,
                  []<typename T>() -> Kernel { return InterpolateBuckets<T>; });
}

}  // namespace

void RegisterBucketKernels(Registry& registry) {
  registry.Add({
      .name = "AssignBuckets",
      .summary = "Counts the boundaries that are not above each value, in one rising list or in a "
                 "list for each element of the values' last dimensions.",
      .inputs = "x: T, boundaries: T",
      .outputs = "buckets: int64",
      .attrs = "T: float32 | float64 | int64 | uint64",
      .cost = kCost,
      .shape = SameShape,
      .rows = AssignsByRow,
      .kernel = MakeAssignBuckets,
  });
  registry.Add({
      .name = "InterpolateBuckets",
      .summary = "Maps the finite, rising boundaries evenly onto 0 to 1, and values linearly "
                 "between them.",
      .inputs = "x: T, boundaries: T",
      .outputs = "y: T",
      .attrs = "T: float32 | float64",
      .cost = kCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeInterpolateBuckets,
  });
}

}  // namespace coppice::transform
