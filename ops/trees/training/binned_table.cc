#include "ops/trees/training/binned_table.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "ops/common/string_index.h"
#include "ops/trees/quantiles/summary.h"

namespace coppice {
namespace {

constexpr int kValueBins = BinnedTable::kBins - 1;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

std::vector<float> BinNumbers(std::span<const float> values, std::span<uint8_t> bins) {
  QuantileStream sketch(0.5 / kValueBins, std::ssize(values) + 1);
  sketch.AddValues(values);
  std::vector<float> bounds = sketch.Finish().Boundaries(kValueBins);
  // The last bin also takes whatever is larger than the training values.
  if (!bounds.empty()) bounds.back() = kInfinity;

  std::array<float, BinnedTable::kBins> padded;
  std::fill(std::ranges::copy(bounds, padded.begin()).out, padded.end(), kInfinity);
  // Each step of a search waits for the last, so several searches go side by side.
  constexpr size_t kAbreast = 8;
  for (size_t first = 0; first < values.size(); first += kAbreast) {
    const std::span<const float> part =
        values.subspan(first, std::min(kAbreast, values.size() - first));
    std::array<float, kAbreast> sought{};
    std::ranges::copy(part, sought.begin());
    std::array<size_t, kAbreast> found{};
    for (size_t step = BinnedTable::kBins / 2; step > 0; step /= 2) {
#pragma GCC unroll 8
      for (size_t i = 0; i < kAbreast; ++i)
        found[i] += step * static_cast<size_t>(padded[found[i] + step - 1] < sought[i]);
    }
    for (size_t i = 0; i < part.size(); ++i)
      bins[first + i] = std::isnan(part[i]) ? BinnedTable::kMissing : found[i];
  }
  return bounds;
}

Tensor BinStrings(std::span<const std::string_view> values, std::span<uint8_t> bins) {
  StringIndex index;
  const int32_t empty = index.Insert("");
  std::vector<int32_t> ids(values.size());
  index.InsertAll(values, ids.data());
  std::vector<int64_t> counts(index.size());
  for (const int32_t id : ids) ++counts[id];

  std::vector<int32_t> commonest(index.size() - 1);
  std::iota(commonest.begin(), commonest.end(), empty + 1);
  std::ranges::sort(commonest, [&](int32_t a, int32_t b) {
    return counts[a] != counts[b] ? counts[a] > counts[b] : index[a] < index[b];
  });
  commonest.resize(std::min<size_t>(commonest.size(), kValueBins));
  std::vector<uint8_t> bin_of(index.size(), BinnedTable::kMissing);
  std::vector<std::string_view> labels;
  for (const int32_t id : commonest) {
    bin_of[id] = static_cast<uint8_t>(labels.size());
    labels.push_back(index[id]);
  }
  std::ranges::transform(ids, bins.begin(), [&](int32_t id) { return bin_of[id]; });
  return Tensor::Of(labels);
}

}  // namespace

BinnedTable::BinnedTable(const NamedValues& columns, const RunContext& context)
    : bin_counts(columns.size()),
      bounds(columns.size()),
      bins(columns.size()),
      words(RunContext::BlockCount(std::ssize(columns), kGroupSize)) {
  for (const auto& [name, column] : columns) features.push_back({name});
  context.ForEachBlock(std::ssize(features), 1, [&](Block block) {
    const int64_t f = block.index;
    const Tensor& column = columns.at(features[f].name).tensor;
    bins[f].resize(column.size());
    if (column.dtype() == DType::kString) {
      features[f].labels = BinStrings(column.values<std::string_view>(), bins[f]);
    } else {
      bounds[f] = BinNumbers(column.values<float>(), bins[f]);
    }
    bin_counts[f] =
        static_cast<int>(features[f].labels ? features[f].labels->size() : std::ssize(bounds[f]));
  });
  context.ForEachBlock(groups(), 1, [&](Block block) {
    std::vector<Word>& group = words[block.index];
    group.resize(bins[0].size());
    for (size_t f = block.index * kGroupSize, place = 0; f < bins.size() && place < kGroupSize;
         ++f, ++place) {
      for (size_t row = 0; row < group.size(); ++row) group[row][place] = bins[f][row];
    }
  });
}

}  // namespace coppice
