#pragma once

// Many rows: a bit for each row of a block, which has as many rows as a vector has bits.
//
// A forest asks far fewer different questions than it has splits. Each is answered once for the
// block, as a condition: the bits of the rows that go right. Logic on whole vectors then gives each
// tree's leaf numbers, a vector for each of their bits:
//
// - A symmetric tree asks one question on each level, so its conditions are those bits.
// - In a complete tree, a level's turns are a choice among its conditions by the turns above it.
// - An uneven tree keeps a mask of the rows at each leaf so far, beginning with all rows at the
//   root. A split keeps the rows that go left in its mask and moves the others to a new one. A
//   leaf's number is that of its mask, so a bit is the union of the masks whose numbers have it.
//
// Those bits are transposed to a byte for each row, and byte permutes look up the leaves' values.
// So the time follows the number of splits, not the depth, and leaves are added in the trees'
// order.

#include <cstdint>
#include <vector>

#include "ops/trees/forest/aligned_vector.h"
#include "ops/trees/forest/channels.h"
#include "ops/trees/forest/cost.h"

namespace coppice::forests {

struct BlockLayout {
  /// The rows of a block on this processor.
  static int64_t Rows();
  /// Whether, on this processor, each 16 bytes of a table of 64 are kept as their exclusive or with
  /// the 16 before. A look-up then combines all the parts up to its own, and need not pick one.
  static bool ChainsTables();
  /// Conditions and masks are named by their index times this. An x86 address can multiply by at
  /// most 8, which then reaches vectors of up to 64 bytes with no further instruction.
  static constexpr uint32_t kOffsetUnit = 8;
  /// Masks' offsets have 16 bits. Stepping down a larger tree is faster anyway.
  static constexpr int32_t kMaxSplits = 8000;
  /// A byte tells apart this many leaves. A larger uneven tree has several tables, each of which
  /// gives 0 as its first entry to the rows that are in another.
  static constexpr int32_t kMaxEntries = 256;

  /// A scale's cuts as a complete search tree, level after level from position 1.
  struct Search {
    size_t start;
    int depth;
  };

  enum class Form : uint8_t { kSymmetric, kComplete, kUneven };

  struct Tree {
    Form form;
    uint8_t depth;
    /// 1 if there are several tables, and otherwise 0.
    uint8_t root_mask;
    /// How many of `conditions` are its own.
    int32_t conditions;
    int32_t first_output;
    int32_t tables;
    /// Of each table: a power of 4, from 16 on.
    int32_t entries;
  };

  static Cost BlockCost(const FlatForest& forest, const Channels& channels);

  BlockLayout(const FlatForest& forest, const Channels& channels);

  std::vector<Search> searches;
  KeyList cuts;
  /// The conditions are the used levels of each scale's channels, and then the sets, with room for
  /// the rest of the last one's word.
  std::vector<uint8_t> levels;
  std::vector<uint32_t> level_starts;
  int64_t condition_count = 0;
  /// How many masks the kernels need at once.
  int64_t mask_count = 0;

  int32_t leaf_width;
  std::vector<Tree> trees;
  // The trees take their parts of these in turn.
  /// For each split, or each level of a symmetric tree, the offset of its condition.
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
  /// How many rows the block has. Work that is done row by row skips most of the others.
  size_t rows;
};

/// Works out the conditions for up to a block of rows.
void FindConditions(const Channels& channels, const BlockLayout& layout, const Features& features,
                    int64_t first_row, const BlockScratch& scratch);

/// Adds the leaves that the conditions lead to to the sums.
void AddTrees(const BlockLayout& layout, const BlockScratch& scratch);

}  // namespace coppice::forests
