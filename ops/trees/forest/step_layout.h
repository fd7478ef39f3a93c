#pragma once

// Any forest: many walks step down together.
//
// A row becomes a list of unsigned keys, in slots. A feature has a slot in which a missing value is
// the least key, or one in which it is the greatest, or both, as its splits need. The answers to
// its sets are the bits of further slots. A node names a slot, a cut and the distance to its two
// children, which are neighbours, and a leaf is a node that leads to itself.
//
// Each round takes every unfinished walk a few steps and keeps it on the list unless it is at a
// leaf, all without a branch. So the processor overlaps the loads of many walks, where a plain one
// would guess wrong at every other split. The walks are those of one row through all trees, or of a
// tile: many rows through a few trees, which are then fetched into the cache once for all of them.

#include <cstdint>
#include <span>
#include <vector>

#include "ops/trees/forest/channels.h"
#include "ops/trees/forest/cost.h"
#include "ops/trees/forest/tree_order.h"

namespace coppice::forests {

template <typename KeyType, typename Index>
struct StepNode {
  using Key = KeyType;
  static constexpr size_t kKeyBits = 8 * sizeof(Key);
  static constexpr Key kTopBit = Key{1} << (kKeyBits - 1);

  /// A greater key goes right. A leaf has its place among the forest's leaves here.
  Key cut;
  /// In a forest with sets this counts bits, and the key is shifted to have that bit at its top.
  Index slot;
  Index distance;
};

struct StepLayout {
  /// For floats, unless trees or rows are huge. It keeps twice as much of the forest in the cache.
  using ShortNode = StepNode<uint32_t, uint16_t>;
  using LongNode = StepNode<uint64_t, uint32_t>;

  /// The walks whose steps are interleaved, and the trees of a tile.
  static constexpr size_t kAbreast = 8;

  /// Neighbouring features that have neighbouring slots.
  struct Stretch {
    int32_t first_feature;
    int32_t count;
    bool zero_is_missing;
    bool missing_is_least;
  };

  static Cost RowCost(const FlatForest& forest, const Channels& channels);
  static Cost TileCost(const FlatForest& forest, const Channels& channels);

  /// Both must outlive it.
  StepLayout(const FlatForest& forest, const Channels& channels);

  /// What the calls below need, for up to that many rows.
  int64_t scratch_bytes(size_t rows) const {
    return static_cast<int64_t>(rows * row_bytes + 2 * MostWalks(rows) * sizeof(uint32_t));
  }
  /// With room to fill out the last group.
  size_t MostWalks(size_t rows) const { return std::max(roots.size(), (rows + 1) * kAbreast); }

  /// Adds the leaves that rows reach to `outputs`, which are of the leaves' type.
  void AddRow(const Features& features, int64_t row, bool is_last, uint8_t* scratch,
              void* outputs) const;
  void AddTiles(const Features& features, int64_t first_row, int64_t rows, uint8_t* scratch,
                void* outputs) const;

  /// Writes the number of the leaf that a row reaches in each tree.
  void NumberLeaves(const Features& features, int64_t row, uint8_t* scratch,
                    int32_t* numbers) const;

  const FlatForest& forest;
  const Channels& channels;
  TreeOrder order;
  /// A row's slots: one of zeros for the leaves, those of the stretches, and those of the sets.
  std::vector<Stretch> stretches;
  size_t row_bytes = 0;
  /// Those of the trees, and then a lone leaf, repeated to fill out two groups.
  std::vector<uint32_t> roots;
  /// For each group of trees, the steps after which it pays to see which walks have finished.
  std::vector<uint8_t> first_steps;
  /// Whether those are enough for every walk.
  bool needs_one_round;
  /// One of the two is empty.
  std::vector<ShortNode> short_nodes;
  std::vector<LongNode> long_nodes;
};

}  // namespace coppice::forests
