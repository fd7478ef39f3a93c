#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "coppice/kernel.h"
#include "ops/trees/model/model_graph.h"

namespace coppice {

/// A table's features with each value turned into one byte.
struct BinnedTable {
  static constexpr int kBins = 256;
  static constexpr uint8_t kMissing = kBins - 1;
  /// So many features share a word in each row, and their histograms the first-level cache.
  static constexpr int kGroupSize = 8;
  using Word = std::array<uint8_t, kGroupSize>;

  /// `columns` are float32 or string vectors of one length.
  BinnedTable(const NamedValues& columns, const RunContext& context);

  int groups() const { return static_cast<int>(words.size()); }
  uint8_t bin(int64_t row, int feature) const { return bins[feature][row]; }

  std::vector<Feature> features;
  /// Bins of each feature, apart from the missing one.
  std::vector<int> bin_counts;
  /// The largest value of each bin of a numeric feature.
  std::vector<std::vector<float>> bounds;
  /// The bins by feature, for dividing rows, and by group, for histograms.
  std::vector<std::vector<uint8_t>> bins;
  std::vector<std::vector<Word>> words;
};

}  // namespace coppice
