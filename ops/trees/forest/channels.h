#pragma once

// Quantizing, which every layout starts from. A row becomes a few bytes, its channels, and every
// split becomes "go right if this channel is above that level", with no loss.
//
// A scale is up to 254 of a feature's cuts, in order, among which it ranks a value. It has a
// channel in which a missing value is 0, or one in which it is 255, or both, as its splits need. A
// feature with more cuts has more scales. Each different set has a channel of its own, after those
// of the scales, which is 0 for a row that goes left and 1 for the others.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "coppice/dtype.h"
#include "ops/trees/forest/flat_forest.h"
#include "ops/trees/forest/keys.h"
#include "ops/trees/forest/walk.h"

namespace coppice::forests {

/// Rows of floats or doubles, whichever the channels were made for. Strides count elements.
struct Features {
  template <typename T>
  const T* At(int64_t row, int64_t feature) const {
    return static_cast<const T*>(data) + row * row_stride + feature * feature_stride;
  }

  const void* data;
  int64_t row_stride;
  int64_t feature_stride;
};

struct ByteTest {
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

/// A feature that sets are asked about. Values that no set tells apart share a slot.
struct CategoryFeature {
  /// For any other value, and for a missing one. The categories' slots follow.
  enum : uint8_t { kOtherSlot, kMissingSlot, kFirstCategorySlot };

  size_t slot_count() const { return kFirstCategorySlot + dense_count + sparse.size(); }

  size_t SlotOf(double value) const {
    if (IsMissing(*this, value)) return kMissingSlot;
    if (!IsCategory(test, value)) return kOtherSlot;
    const auto category = static_cast<int32_t>(value);
    if (category < dense_count) return size_t{kFirstCategorySlot} + category;
    const auto found = std::ranges::lower_bound(sparse, category);
    if (found == sparse.end() || *found != category) return kOtherSlot;
    return slot_count() - (sparse.end() - found);
  }

  /// The channels of the sets that send a slot's values left.
  std::span<const uint32_t> LeftChannels(size_t slot) const {
    return {channels.data() + starts[slot], channels.data() + starts[slot + 1]};
  }

  int32_t feature;
  TreeNode::Test test;
  bool zero_is_missing;
  /// Every category below this has a slot, and of the others only those in `sparse`.
  int32_t dense_count = 0;
  std::vector<int32_t> sparse = {};
  std::vector<uint32_t> starts = {};
  std::vector<uint32_t> channels = {};
};

struct Channels {
  /// For features of type float32 or float64.
  Channels(const FlatForest& forest, DType dtype);

  int32_t count() const { return scale_channels + set_count; }
  /// The size of a buffer for a row's channels, with room for kernels to go past their end.
  int64_t row_bytes() const { return std::max(count() + 1, 256); }

  std::vector<Scale> scales;
  int32_t scale_channels = 0;
  KeyList cuts;
  std::vector<CategoryFeature> category_features;
  int32_t set_count = 0;
  /// One for each split of the forest.
  std::vector<ByteTest> tests;
};

/// Writes the channels of one row.
void QuantizeRow(const Channels& channels, const Features& features, int64_t row, uint8_t* bytes);

}  // namespace coppice::forests
