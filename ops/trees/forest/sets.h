#pragma once

// A forest lists the categories of each set. Turned around, that is a list of the sets of each
// category, with a bit for a set, and one look-up answers every question about a row's category.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ops/trees/forest/flat_forest.h"
#include "ops/trees/forest/walk.h"

namespace coppice::forests {

/// A feature that sets are asked about. Values that no set tells apart share a slot.
struct CategoryFeature {
  /// For any other value, and for a missing one. The categories' slots follow.
  enum : uint8_t { kOtherSlot, kMissingSlot, kFirstCategorySlot };
  static constexpr size_t kWordBits = 64;

  size_t slot_count() const { return kFirstCategorySlot + direct_count + searched.size(); }
  size_t word_count() const { return (set_count + kWordBits - 1) / kWordBits; }
  bool lists_every_word() const { return starts.empty(); }

  size_t SlotOf(double value) const {
    if (IsMissing(*this, value)) return kMissingSlot;
    if (!IsCategory(test, value)) return kOtherSlot;
    const auto category = static_cast<uint32_t>(value);
    if (category < direct_count) return size_t{kFirstCategorySlot} + category;
    const auto found = std::ranges::lower_bound(searched, category);
    if (found == searched.end() || *found != category) return kOtherSlot;
    return kFirstCategorySlot + (found - searched.begin());
  }

  /// Calls `visit(index, word)` with the bits of the sets that send a slot's values left. It may
  /// skip words that are 0, unless it `lists_every_word`.
  template <typename Visitor>
  void ForEachWord(size_t slot, const Visitor& visit) const {
    if (lists_every_word()) {
      const size_t count = word_count();
      const uint64_t* first = words.data() + slot * count;
      for (size_t i = 0; i < count; ++i) visit(i, first[i]);
    } else {
      for (size_t i = starts[slot], end = starts[slot + 1]; i < end; ++i)
        visit(indices[i], words[i]);
    }
  }

  int32_t feature;
  TreeNode::Test test;
  bool zero_is_missing;
  /// Its sets, among those of all features.
  size_t first_set = 0;
  size_t set_count = 0;
  /// Either every category below this has a slot, or those that are listed do.
  size_t direct_count = 0;
  std::vector<uint32_t> searched = {};
  /// Slot by slot. If nearly all would be 0, only the others are kept, with their indices.
  std::vector<uint64_t> words = {};
  std::vector<uint32_t> starts = {};
  std::vector<uint32_t> indices = {};
};

/// The different sets of a forest, numbered feature by feature.
struct ForestSets {
  explicit ForestSets(const FlatForest& forest);

  std::vector<CategoryFeature> features;
  size_t count = 0;
  /// For each split that tests a set, in order.
  std::vector<uint32_t> numbers;
};

}  // namespace coppice::forests
