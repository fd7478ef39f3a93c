// The second half of the kernel of block_layout.h: from conditions to sums.

#include "ops/common/simd_dispatch.h"
#include "ops/trees/forest/block_layout.h"
#include "ops/trees/forest/complete_tree.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/forest/block_kernel.cc"
#include <hwy/foreach_target.h>

#include "ops/trees/forest/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace coppice::forests::HWY_NAMESPACE {
namespace {

/// The bits of each row's leaf number.
using Numbers = std::array<Bits, 8>;

HWY_INLINE Numbers Zeros() {
  const Bits none = NoRows();
  return {none, none, none, none, none, none, none, none};
}

template <typename Word>
HWY_INLINE Word* AtOffset(Word* list, size_t offset) {
  using Byte = std::conditional_t<std::is_const_v<Word>, const uint8_t, uint8_t>;
  return reinterpret_cast<Word*>(reinterpret_cast<Byte*>(list) +
                                 offset * (kBitsBytes / BlockLayout::kOffsetUnit));
}

/// Of the 2^Level conditions from `first` on, the one that each row's turns lead to.
template <int Level>
HWY_INLINE Bits Reached(const uint64_t* conditions, const uint32_t* first, const Numbers& turns) {
  if constexpr (Level == 0) {
    return LoadBits(AtOffset(conditions, *first), 0);
  } else {
    const Bits left = Reached<Level - 1>(conditions, first, turns);
    const Bits right = Reached<Level - 1>(conditions, first + (1 << (Level - 1)), turns);
    return ChooseBits(turns[Level - 1], right, left);
  }
}

template <int Level>
HWY_INLINE void Descend(const uint64_t* conditions, const uint32_t* tree, int depth,
                        Numbers& turns) {
  if constexpr (Level < CompleteTree::kMaxDepth) {
    if (Level == depth) return;
    turns[Level] = Reached<Level>(conditions, tree + (1 << Level) - 1, turns);
    Descend<Level + 1>(conditions, tree, depth, turns);
  }
}

constexpr size_t kMaskGroup = 16;

/// Leaves the rows of each leaf in its mask. Returns how many masks there are.
size_t DivideRows(const BlockLayout::Tree& tree, const uint32_t* conditions,
                  const uint16_t* divided, BlockScratch scratch) {
  StoreBits(NoRows(), scratch.masks, 0);
  StoreBits(AllRows(), scratch.masks, tree.root_mask);
  uint64_t* added = scratch.masks + (tree.root_mask + 1) * kBitsWords;
  const auto divide = [&](size_t split) HWY_ATTR {
    uint64_t* mask = AtOffset(scratch.masks, divided[split]);
    const Bits rows = LoadBits(mask, 0);
    const Bits right = LoadBits(AtOffset(scratch.conditions, conditions[split]), 0);
    StoreBits(hn::AndNot(right, rows), mask, 0);
    StoreBits(hn::And(right, rows), added, split);
  };
  const size_t splits = tree.splits;
  size_t split = 0;
  for (; split + 4 <= splits; split += 4) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) divide(split + i);
  }
  for (; split < splits; ++split) divide(split);
  const size_t count = tree.root_mask + 1 + splits;
  // Masks are read in whole groups, and those of a later table start anywhere.
  const size_t padded = count + (tree.tables > 1 ? kMaskGroup - 1 : -count % kMaskGroup);
  for (size_t i = count; i < padded; ++i) StoreBits(NoRows(), scratch.masks, i);
  return count;
}

/// The union of 2^Level masks. The bits of each mask's index go to its rows, from bit `First` on.
template <int Level, int First>
HWY_INLINE Bits Unite(const uint64_t* masks, Numbers& numbers) {
  if constexpr (Level == 0) {
    return LoadBits(masks, 0);
  } else {
    const Bits lower = Unite<Level - 1, First>(masks, numbers);
    const Bits upper = Unite<Level - 1, First>(masks + (kBitsWords << (Level - 1)), numbers);
    numbers[First + Level - 1] = hn::Or(numbers[First + Level - 1], upper);
    return hn::Or(lower, upper);
  }
}

/// For each row, which of the first `count` masks it is in, or else 0.
HWY_INLINE Numbers NumberMasks(const uint64_t* masks, size_t count) {
  Numbers numbers = Zeros();
  HWY_ALIGN std::array<uint64_t, kMaskGroup * kBitsWords> groups;
  for (size_t i = 0; i < kMaskGroup; ++i) {
    const size_t first = i * kMaskGroup;
    StoreBits(first < count ? Unite<4, 0>(masks + first * kBitsWords, numbers) : NoRows(),
              groups.data(), i);
  }
  Unite<4, 4>(groups.data(), numbers);
  return numbers;
}

using FloatTag = hn::ScalableTag<float>;

HWY_INLINE void AddTo(float* sums, hn::Vec<FloatTag> values) {
  hn::Store(hn::Add(hn::Load(FloatTag(), sums), values), FloatTag(), sums);
}

void AddByGather(const uint8_t* leaves, const float* table, float* sums) {
  const hn::RebindToSigned<FloatTag> indices;
  const hn::Rebind<uint8_t, FloatTag> bytes;
  for (size_t row = 0; row < kBlockRows; row += hn::Lanes(FloatTag())) {
    AddTo(sums + row, hn::GatherIndex(FloatTag(), table,
                                      hn::PromoteTo(indices, hn::LoadU(bytes, leaves + row))));
  }
}

/// Eight bytes are too many to look up one by one, and plain loads are as fast as a gather of them.
void AddDoubles(const uint8_t* HWY_RESTRICT leaves, const double* HWY_RESTRICT table,
                double* HWY_RESTRICT sums) {
#pragma GCC unroll 4
  for (size_t row = 0; row < kBlockRows; ++row) sums[row] += table[leaves[row]];
}

#if HWY_TARGET != HWY_SCALAR

/// Looks up each of the four bytes of the values, and puts them together again.
template <int Entries>
HWY_INLINE void AddByPermute(const uint8_t* HWY_RESTRICT leaves, const uint8_t* HWY_RESTRICT table,
                             float* HWY_RESTRICT sums) {
  const ByteTag d;
  const hn::RepartitionToWide<ByteTag> pairs;
  const hn::RebindToSigned<FloatTag> quads;
  constexpr int kQuads = hn::MaxLanes(quads);
  // Interleaving stays within 16 bytes, so this deals the rows out to come back in order.
  const auto lane = hn::Iota(quads, 0);
  const auto dealing = hn::IndicesFromVec(
      quads, hn::Add(hn::ShiftRight<2>(lane),
                     hn::ShiftLeft<hwy::FloorLog2(kQuads / 4)>(hn::And(lane, hn::Set(quads, 3)))));
#pragma GCC unroll 2
  for (size_t row = 0; row < kBlockRows; row += kBitsBytes) {
    const ByteVector index = hn::BitCast(
        d, hn::TableLookupLanes(hn::BitCast(quads, hn::Load(d, leaves + row)), dealing));
    const ByteVector b0 = LookUpBytes(table, Entries, index);
    const ByteVector b1 = LookUpBytes(table + Entries, Entries, index);
    const ByteVector b2 = LookUpBytes(table + 2 * Entries, Entries, index);
    const ByteVector b3 = LookUpBytes(table + 3 * Entries, Entries, index);
    const auto low0 = hn::ZipLower(pairs, b0, b1);
    const auto high0 = hn::ZipLower(pairs, b2, b3);
    const auto low1 = hn::ZipUpper(pairs, b0, b1);
    const auto high1 = hn::ZipUpper(pairs, b2, b3);
    AddTo(sums + row, hn::BitCast(FloatTag(), hn::InterleaveLower(pairs, low0, high0)));
    AddTo(sums + row + kQuads, hn::BitCast(FloatTag(), hn::InterleaveUpper(pairs, low0, high0)));
    AddTo(sums + row + 2 * kQuads,
          hn::BitCast(FloatTag(), hn::InterleaveLower(pairs, low1, high1)));
    AddTo(sums + row + 3 * kQuads,
          hn::BitCast(FloatTag(), hn::InterleaveUpper(pairs, low1, high1)));
  }
}

#endif

/// Adds entries of the table at `start` to the sums of one output.
HWY_INLINE void AddEntries(const BlockLayout& layout, size_t start, [[maybe_unused]] int entries,
                           const uint8_t* leaves, void* all_sums, size_t output) {
  if (!layout.doubles.empty()) {
    return AddDoubles(leaves, layout.doubles.data() + start,
                      static_cast<double*>(all_sums) + output * kBlockRows);
  }
  float* sums = static_cast<float*>(all_sums) + output * kBlockRows;
#if HWY_TARGET != HWY_SCALAR
  const uint8_t* bytes = layout.value_bytes.data() + sizeof(float) * start;
  if (entries == 16) return AddByPermute<16>(leaves, bytes, sums);
  if (entries == 64) return AddByPermute<64>(leaves, bytes, sums);
  if (HWY_TARGET == HWY_AVX3_DL) return AddByPermute<256>(leaves, bytes, sums);
#endif
  AddByGather(leaves, layout.values.data() + start, sums);
}

void AddAllTrees(const BlockLayout& layout, const BlockScratch& scratch) {
  const uint32_t* conditions = layout.conditions.data();
  const uint16_t* divided = layout.divided.data();
  size_t table_start = 0;
  for (const BlockLayout::Tree& tree : layout.trees) {
    const size_t masks = tree.is_complete ? 0 : DivideRows(tree, conditions, divided, scratch);
    for (int32_t table = 0; table < tree.tables; ++table) {
      Numbers numbers = Zeros();
      if (tree.is_complete) {
        Descend<0>(scratch.conditions, conditions, tree.depth, numbers);
      } else {
        const size_t first = static_cast<size_t>(table) * (BlockLayout::kMaxEntries - 1);
        numbers = NumberMasks(scratch.masks + first * kBitsWords, masks - first);
      }
      TransposeBits(numbers);
      HWY_ALIGN std::array<uint64_t, 8 * kBitsWords> leaves;
#pragma GCC unroll 8
      for (size_t i = 0; i < numbers.size(); ++i) StoreBits(numbers[i], leaves.data(), i);
      for (int32_t i = 0; i < layout.leaf_width; ++i, table_start += tree.entries) {
        AddEntries(layout, table_start, tree.entries, reinterpret_cast<uint8_t*>(leaves.data()),
                   scratch.sums, tree.first_output + i);
      }
    }
    conditions += tree.is_complete ? (1 << tree.depth) - 1 : tree.splits;
    divided += tree.is_complete ? 0 : tree.splits;
  }
}

int64_t RowsOfBlock() { return kBlockRows; }

}  // namespace
}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice::forests {

COPPICE_SIMD_EXPORT(AddAllTrees)
COPPICE_SIMD_EXPORT(RowsOfBlock)

#if HWY_ONCE
int64_t BlockLayout::Rows() { return COPPICE_SIMD_DISPATCH(RowsOfBlock)(); }

void AddTrees(const BlockLayout& layout, const BlockScratch& scratch) {
  COPPICE_SIMD_DISPATCH(AddAllTrees)(layout, scratch);
}
#endif

}  // namespace coppice::forests
