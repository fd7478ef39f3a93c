#pragma once

// Many rows: a bit for each row of a block, which has as many rows as a vector has bits.
//
// A forest asks far fewer different questions than it has splits. Each is answered once for the
// block, as a condition: the bits of the rows that go right. Logic on whole vectors then gives each
// tree's leaf numbers, a vector for each of their eight bits:
//
// - In a complete tree, a level's turns are a choice among its conditions by the turns above it.
// - An uneven tree keeps a mask of the rows at each leaf so far. A split leaves the rows that go
// left
//   in its mask and moves the others to the next new one. Unions of masks give the number's bits.
//
// Those bits are transposed to a byte for each row, and byte permutes look up the leaves' values.
// So the time follows the number of splits, not the depth, and leaves are added in the trees'
// order.

#include <cstdint>
#include <vector>

#include "ops/trees/forest/aligned_vector.h"
#include "ops/trees/forest/channels.h"

namespace coppice::forests {

struct BlockLayout {
  /// The rows of a block on this processor, which divide `kMostRows`.
  static int64_t Rows();
  static constexpr int64_t kMostRows = 512;
  /// A vector's offset is this times its index, which the processor can scale to an address for
  /// free.
  static constexpr uint32_t kOffsetUnit = 8;
  /// Masks' offsets have 16 bits. Stepping down a larger tree is faster anyway.
  static constexpr int32_t kMaxSplits = 8000;
  /// A byte tells apart this many leaves. A larger tree has several tables, each of which gives 0
  /// as its first entry to the rows that are in another.
  static constexpr int32_t kMaxEntries = 256;

  /// A scale's cuts as a complete search tree, level after level from position 1.
  struct Search {
    size_t start;
    int depth;
  };

  struct Tree {
    bool is_complete;
    uint8_t depth;
    /// 1 if there are several tables, and otherwise 0.
    uint8_t root_mask;
    int32_t splits;
    int32_t first_output;
    int32_t tables;
    /// Of each table: 16, 64 or 256.
    int32_t entries;
  };

  /// The rough time for a block, which is infinite if the forest does not fit.
  static double Nanoseconds(const FlatForest& forest, const Channels& channels);

  BlockLayout(const FlatForest& forest, const Channels& channels);

  std::vector<Search> searches;
  KeyList cuts;
  /// The conditions are the used levels of each scale's channels, and then the sets.
  std::vector<uint8_t> levels;
  std::vector<uint32_t> level_starts;
  int64_t condition_count = 0;
  /// How many masks the kernels need at once.
  int64_t mask_count = 0;

  int32_t leaf_width;
  std::vector<Tree> trees;
  // The trees take their parts of these in turn.
  /// For each split, the offset of its condition.
  std::vector<uint32_t> conditions;
  /// For each split of an uneven tree, the offset of the mask that it divides.
  std::vector<uint16_t> divided;
  /// For each table and each of a leaf's values, its entries: as floats, and as their first bytes,
  /// second bytes and so on.
  std::vector<float> values;
  AlignedVector<uint8_t> value_bytes;
  /// These take the place of both if the leaves are float64.
  std::vector<double> doubles;
};

/// One worker's memory for a block. The first two are lists of vectors, aligned as such.
struct BlockScratch {
  uint64_t* conditions;
  uint64_t* masks;
  /// A block's rows for each output, of the leaves' type.
  void* sums;
};

/// Works out the conditions for up to a block of rows.
void FindConditions(const Channels& channels, const BlockLayout& layout, const Features& features,
                    int64_t first_row, int64_t rows, const BlockScratch& scratch);

/// Adds the leaves that the conditions lead to to the sums.
void AddTrees(const BlockLayout& layout, const BlockScratch& scratch);

}  // namespace coppice::forests
