#pragma once

// Quantizing. A row becomes a few bytes, its channels, and every
// split becomes "go right if this channel is above that level", with no loss.
//
// A scale is up to 254 of a feature's cuts, in order, among which it ranks a value. It has a
// channel in which a missing value is 0, or one in which it is 255, or both, as its splits need. A
// feature with more cuts has more scales. Each different set has a channel of its own, after those
// of the scales, which is 0 for a row that goes left and 1 for the others.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "coppice/dtype.h"
#include "ops/trees/forest/feature_matrix.h"
#include "ops/trees/forest/flat_forest.h"
#include "ops/trees/forest/keys.h"
#include "ops/trees/forest/sets.h"

namespace coppice::forests {

struct ByteTest {
  bool operator==(const ByteTest&) const = default;

  uint32_t level : 8;
  uint32_t channel : 24;
};

struct Scale {
  static constexpr int kMaxCuts = 254;
  static constexpr uint8_t kMissingRank = 255;
  /// The cuts come in groups, after one group that has the last cut of each. So two vector
  /// comparisons rank a value.
  static constexpr int kGroup = 16;

  int channel_count() const { return static_cast<int>(has_low) + static_cast<int>(has_high); }

  int32_t feature;
  bool zero_is_missing;
  /// Its channels, in this order, by where they put a missing value.
  bool has_low;
  bool has_high;
  uint8_t cut_count;
  /// In `Channels::cuts`.
  size_t start;
};

struct Channels {
  /// For features of type float32 or float64.
  Channels(const FlatForest& forest, DType dtype);

  int32_t count() const { return scale_channels + static_cast<int32_t>(sets.count); }
  /// The size of a buffer for a row's channels, with room for kernels to go past their end.
  int64_t row_bytes() const { return std::max(count() + 1, 256); }

  std::vector<Scale> scales;
  int32_t scale_channels = 0;
  KeyList cuts;
  ForestSets sets;
  /// One for each split of the forest.
  std::vector<ByteTest> tests;
};

/// Writes the channels of one row.
void QuantizeRow(const Channels& channels, const Features& features, int64_t row, uint8_t* bytes);

}  // namespace coppice::forests
