#include <algorithm>
#include <array>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/math/histogram_bins.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

constexpr double kHistogramCost = 0.4;

/// How many values have their bins found at a time.
constexpr int64_t kChunk = 256;

using FindBins = void (*)(const EqualBins& edges, const Tensor& values, int64_t first,
                          int64_t count, int32_t* bins);

template <typename T>
void FindBinsOf(const EqualBins& edges, const Tensor& values, int64_t first, int64_t count,
                int32_t* bins) {
  constexpr int64_t kAhead = 4 * kChunk;
  const T* chunk = ElementsAs<T>(values) + first;
  if (first + kAhead + kChunk <= values.size()) {
    for (int64_t i = 0; i < kChunk; i += 64 / sizeof(T)) __builtin_prefetch(chunk + kAhead + i);
  }
  edges.Find(chunk, count, bins);
}

/// Adds a block of values to `counts`.
void Count(const Tensor& values, Block block, const EqualBins& edges, FindBins find,
           std::span<int64_t> counts) {
  // Neighbours go to different copies of a counter, or equal values would wait for each other.
  constexpr int kCopies = 4;
  constexpr size_t kMostBins = 1024;
  alignas(64) std::array<int32_t, kChunk> bins;
  int64_t first = block.begin;
  if (counts.size() <= kMostBins && block.end - first >= 4 * kChunk) {
    std::array<std::array<uint32_t, kMostBins + 16>, kCopies> copies;
    for (auto& copy : copies) std::fill_n(copy.begin(), counts.size(), 0);
    for (; first + kChunk <= block.end; first += kChunk) {
      find(edges, values, first, kChunk, bins.data());
      for (int64_t i = 0; i < kChunk; i += kCopies) {
        const std::array<int32_t, kCopies> next = {bins[i], bins[i + 1], bins[i + 2], bins[i + 3]};
        ++copies[0][next[0]];
        ++copies[1][next[1]];
        ++copies[2][next[2]];
        ++copies[3][next[3]];
      }
    }
    for (const auto& copy : copies) {
      for (size_t bin = 0; bin < counts.size(); ++bin) counts[bin] += copy[bin];
    }
  }
  for (; first < block.end; first += kChunk) {
    const int64_t count = std::min(kChunk, block.end - first);
    find(edges, values, first, count, bins.data());
    for (int64_t i = 0; i < count; ++i) ++counts[bins[i]];
  }
}

int64_t BinCount(const Tensor& nbins) {
  const int64_t count = ScalarIndex(nbins, "nbins");
  Require(count > 0, "nbins must be positive, got {}", count);
  return count;
}

void Histogram(Context& context) {
  const Tensor& values = context.input(0);
  const Tensor& range = context.input(1);
  Require(range.shape() == Shape{2}, "value_range must have the shape [2], got {}", range.shape());
  const int64_t count = BinCount(context.input(2));
  const auto [edges, find] = Dispatch(Numbers(), values.dtype(), [&]<typename T>() {
    const T low = range.values<T>()[0];
    const T high = range.values<T>()[1];
    Require(low < high, "value_range must rise, got [{}, {}]", low, high);
    return std::pair(EqualBins(low, high, count), &FindBinsOf<T>);
  });

  constexpr int64_t kBlockSize = Context::BlockSize(kHistogramCost * kChunk) * kChunk;
  const int64_t tables = values.size() > kBlockSize ? context.workers() : 1;
  const auto counts = context.Scratch<int64_t>(tables * count);
  std::ranges::fill(counts, 0);
  if (count == 1) {
    // TensorFlow does not look at the values then, so NaN counts too.
    counts[0] = values.size();
  } else {
    context.ForEachBlock(values.size(), kBlockSize, [&](Block block) {
      Count(values, block, edges, find, counts.subspan(block.worker * count, count));
    });
  }
  for (int64_t i = count; i < std::ssize(counts); ++i) counts[i % count] += counts[i];
  Tensor& out = context.Allocate(0, {count});
  Dispatch(IndexTypes(), out.dtype(), [&]<typename Out>() {
    std::copy_n(counts.begin(), count, out.mutable_values<Out>().begin());
  });
}

void HistogramShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Tensor* bins = node.constant(2);
  outputs[0].shape = {bins == nullptr ? Shape::kUnknown : BinCount(*bins)};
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
      .cost = kHistogramCost,
      .shape = HistogramShape,
      .run = Histogram,
      .expand = HalfAsFloat,
  });
}

}  // namespace coppice
