#pragma once

// One row through shallow trees: a byte lane for each tree.
//
// The trees are made complete and stored in groups of 64. For each position, a group has a vector
// of its trees' channels and a vector of their levels. The turns taken so far blend a level's
// vectors into one pair, a byte permute fetches the row's channels, and a comparison gives the next
// turn. There is no branch and no gather, and the time is that of streaming two bytes a split.

#include <cstdint>
#include <vector>

#include "ops/trees/forest/aligned_vector.h"
#include "ops/trees/forest/channels.h"
#include "ops/trees/forest/cost.h"
#include "ops/trees/forest/tree_order.h"

namespace coppice::forests {

struct LaneLayout {
  static constexpr int kGroup = 64;

  struct Position {
    std::array<uint8_t, kGroup> channels;
    std::array<uint8_t, kGroup> levels;
  };

  static Cost RowCost(const FlatForest& forest, const Channels& channels);

  LaneLayout(const FlatForest& forest, const Channels& channels);

  int64_t scratch_bytes() const { return groups * kGroup; }

  /// Adds the leaves that a quantized row reaches to `outputs`, which are of the leaves' type.
  void AddLeaves(const uint8_t* row, uint8_t* scratch, void* outputs) const;

  TreeOrder order;
  int depth;
  /// Of each tree: 2^depth.
  int leaves;
  int channel_count;
  int64_t groups;
  /// Positions 1 to 2^depth - 1 of each group.
  AlignedVector<Position> positions;
  /// By tree, way and output.
  ValueList values;
};

}  // namespace coppice::forests
