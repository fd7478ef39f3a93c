#include <algorithm>
#include <array>

#include "coppice/op.h"
#include "ops/common/dispatch.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"

namespace coppice {
namespace {

constexpr double kCost = 0.7;

struct Bins {
  double low;
  double width;
  double last;
};

template <typename T>
void Count(std::span<const T> values, const Bins& bins, int64_t* counts) {
  for (const T value : values) {
    Require(value == value, "the values must not hold NaN");
    const double place = (std::max(static_cast<double>(value), bins.low) - bins.low) / bins.width;
    ++counts[static_cast<int32_t>(place < bins.last ? place : bins.last)];
  }
}

template <typename T>
void Histogram(Context& context) {
  const Tensor& range = context.input(1);
  Require(range.shape() == Shape{2}, "value_range must have the shape [2], got {}", range.shape());
  const T low = range.values<T>()[0];
  const T high = range.values<T>()[1];
  Require(low < high, "value_range must rise, got [{}, {}]", low, high);
  const int64_t count = ScalarIndex(context.input(2), "nbins");
  Require(count > 0, "nbins must be positive, got {}", count);
  // Dividing first, as TensorFlow does, keeps a wide range from overflowing.
  const auto divisor = static_cast<double>(count);
  const Bins bins{static_cast<double>(low),
                  static_cast<double>(high) / divisor - static_cast<double>(low) / divisor,
                  divisor - 1};

  const auto values = context.input(0).values<T>();
  const int64_t block_size = Context::BlockSize(kCost);
  const int64_t tables = std::ssize(values) > block_size ? context.workers() : 1;
  const auto counts = context.Scratch<int64_t>(tables * count);
  std::ranges::fill(counts, 0);
  context.ForEachBlock(std::ssize(values), block_size, [&](Block block) {
    Count(values.subspan(block.begin, block.end - block.begin), bins,
          &counts[block.worker * count]);
  });
  for (int64_t i = count; i < std::ssize(counts); ++i) counts[i % count] += counts[i];
  Tensor& out = context.Allocate(0, {count});
  Dispatch(IndexTypes(), out.dtype(), [&]<typename Out>() {
    std::copy_n(counts.begin(), count, out.mutable_values<Out>().begin());
  });
}

Kernel MakeHistogram(const NodeInfo& node) {
  return Dispatch(Numbers(), node.input(0).dtype,
                  []<typename T>() -> Kernel { return Histogram<T>; });
}

void HistogramShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Tensor* bins = node.constant(2);
  outputs[0].shape = {bins == nullptr ? Shape::kUnknown : ScalarIndex(*bins, "nbins")};
  Require(bins == nullptr || outputs[0].shape[0] > 0, "nbins must be positive, got {}",
          outputs[0].shape[0]);
}

}  // namespace

void RegisterHistogram(Registry& registry) {
  registry.Add({
      .name = "HistogramFixedWidth",
      .summary =
          "Counts values in bins of equal width; the end bins take what lies outside the range.",
      .inputs = "values: T, value_range: T, nbins: int32",
      .outputs = "out: dtype",
      .attrs = "T: numeric, dtype: index = int32",
      .cost = kCost,
      .shape = HistogramShape,
      .kernel = MakeHistogram,
      .expand = HalfAsFloat,
  });
}

}  // namespace coppice
