#pragma once

// One row through any forest: all trees step down together.
//
// A node is one word: its level, its channel and the distance to its two children, which are
// neighbours. A leaf is a node that leads to itself. Each round takes every unfinished tree a few
// steps and keeps it on the list unless it is at a leaf, all without a branch, so the processor
// overlaps the loads of many trees where a plain walk would guess wrong at every other split.

#include <cstdint>
#include <span>
#include <vector>

#include "ops/trees/forest/channels.h"
#include "ops/trees/forest/tree_order.h"

namespace coppice::forests {

class StepLayout {
 public:
  StepLayout(const FlatForest& forest, const Channels& channels);

  int64_t scratch_bytes() const;
  double nanoseconds() const { return nanoseconds_; }

  /// Adds the leaves that a quantized row reaches to `outputs`, which are of the leaves' type.
  void AddLeaves(const uint8_t* row, uint8_t* scratch, void* outputs) const;

  /// Writes the number of the leaf that it reaches in each tree.
  void NumberLeaves(const uint8_t* row, uint8_t* scratch, int32_t* numbers) const;

 private:
  template <typename Word>
  void Fill(const FlatForest& forest, const Channels& channels, std::vector<Word>& nodes);
  const uint32_t* FindLeaves(const uint8_t* row, uint8_t* scratch) const;

  TreeOrder order_;
  /// Those of the trees, and then a lone leaf, with which lists of trees are filled out.
  std::vector<uint32_t> roots_;
  /// One of the two is empty. Short words keep more of the forest in the cache.
  std::vector<uint32_t> short_nodes_;
  std::vector<uint64_t> long_nodes_;
  /// These have room for every node, so that a leaf's position finds them.
  ValueList values_;
  std::vector<int32_t> numbers_;
  double nanoseconds_ = 0;
};

}  // namespace coppice::forests
