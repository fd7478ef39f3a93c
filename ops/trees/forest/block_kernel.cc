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
  const size_t splits = tree.conditions;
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

/// Whether bytes can be looked up only among 16 at a time.
constexpr bool kChainsTables = HWY_TARGET != HWY_AVX3_DL;

/// Whether a table's entries are looked up by byte permutes, which take the rows as they are dealt.
HWY_INLINE bool IsPermuted(const BlockLayout& layout, int entries) {
  return HWY_TARGET != HWY_SCALAR && layout.doubles.empty() &&
         entries <= (kChainsTables ? 64 : BlockLayout::kMaxEntries);
}

using FloatTag = hn::ScalableTag<float>;

HWY_INLINE void AddTo(float* sums, hn::Vec<FloatTag> values) {
  hn::Store(hn::Add(hn::Load(FloatTag(), sums), values), FloatTag(), sums);
}

void AddByGather(const uint8_t* leaves, const float* table, size_t rows, float* sums) {
  const hn::RebindToSigned<FloatTag> indices;
  const hn::Rebind<uint8_t, FloatTag> bytes;
  for (size_t row = 0; row < rows; row += hn::Lanes(FloatTag())) {
    AddTo(sums + row, hn::GatherIndex(FloatTag(), table,
                                      hn::PromoteTo(indices, hn::LoadU(bytes, leaves + row))));
  }
}

/// For doubles, whose eight bytes are too many to look up one by one, and for numbers of two bytes.
template <typename V>
void AddByLoads(const uint8_t* HWY_RESTRICT leaves, const V* HWY_RESTRICT table, int entries,
                size_t rows, V* HWY_RESTRICT sums) {
  if (entries <= BlockLayout::kMaxEntries) {
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; ++row) sums[row] += table[leaves[row]];
  } else {
    for (size_t row = 0; row < rows; ++row)
      sums[row] += table[leaves[row] + BlockLayout::kMaxEntries * leaves[kBlockRows + row]];
  }
}

#if HWY_TARGET != HWY_SCALAR

/// Looks up each of the four bytes of the values, and puts them together again.
template <int Entries>
HWY_NOINLINE void AddByPermute(const uint8_t* HWY_RESTRICT leaves,
                               const uint8_t* HWY_RESTRICT table, size_t rows,
                               float* HWY_RESTRICT sums) {
  const ByteTag d;
  const hn::RepartitionToWide<ByteTag> pairs;
  constexpr size_t kQuads = hn::MaxLanes(FloatTag());
  for (size_t row = 0; row < rows; row += kBitsBytes) {
    const ByteVector index = hn::Load(d, leaves + row);
    const auto look_up = [&](int byte) HWY_ATTR {
      return Entries == 64 && kChainsTables ? LookUpChained(table + byte * Entries, index)
                                            : LookUpBytes(table + byte * Entries, Entries, index);
    };
    const ByteVector b0 = look_up(0);
    const ByteVector b1 = look_up(1);
    const ByteVector b2 = look_up(2);
    const ByteVector b3 = look_up(3);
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
HWY_INLINE void AddEntries(const BlockLayout& layout, size_t start, int entries,
                           const uint8_t* leaves, const BlockScratch& scratch, size_t output) {
  const size_t rows = scratch.rows;
  if (!layout.doubles.empty()) {
    return AddByLoads(leaves, layout.doubles.data() + start, entries, rows,
                      static_cast<double*>(scratch.sums) + output * kBlockRows);
  }
  float* sums = static_cast<float*>(scratch.sums) + output * kBlockRows;
  if (entries > BlockLayout::kMaxEntries)
    return AddByLoads(leaves, layout.values.data() + start, entries, rows, sums);
#if HWY_TARGET != HWY_SCALAR
  const uint8_t* bytes = layout.value_bytes.data() + sizeof(float) * start;
  if (entries == 16) return AddByPermute<16>(leaves, bytes, rows, sums);
  if (entries == 64) return AddByPermute<64>(leaves, bytes, rows, sums);
  if constexpr (!kChainsTables) return AddByPermute<256>(leaves, bytes, rows, sums);
#endif
  AddByGather(leaves, layout.values.data() + start, rows, sums);
}

/// The conditions of up to eight levels of a symmetric tree.
HWY_INLINE Numbers Levels(const uint64_t* conditions, const uint32_t* levels, int count) {
  Numbers numbers;
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i)
    numbers[i] = i < count ? LoadBits(AtOffset(conditions, levels[i]), 0) : NoRows();
  return numbers;
}

HWY_INLINE void StoreAsBytes(Numbers numbers, bool dealt, uint64_t* bytes) {
  TransposeBits(numbers);
  if (!dealt) {
#pragma GCC unroll 8
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = Deal<true>(numbers[i]);
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < numbers.size(); ++i) StoreBits(numbers[i], bytes, i);
}

void AddAllTrees(const BlockLayout& layout, const BlockScratch& scratch) {
  using Form = BlockLayout::Form;
  const uint32_t* conditions = layout.conditions.data();
  const uint16_t* divided = layout.divided.data();
  size_t table_start = 0;
  // The low byte of each row's leaf number, and then the high byte if it has one.
  HWY_ALIGN std::array<uint64_t, 16 * kBitsWords> leaves;
  for (const BlockLayout::Tree& tree : layout.trees) {
    const size_t masks =
        tree.form == Form::kUneven ? DivideRows(tree, conditions, divided, scratch) : 0;
    for (int32_t table = 0; table < tree.tables; ++table) {
      Numbers numbers = Zeros();
      if (tree.form == Form::kSymmetric) {
        numbers = Levels(scratch.conditions, conditions, tree.depth);
        if (tree.depth > 8)
          StoreAsBytes(Levels(scratch.conditions, conditions + 8, tree.depth - 8), false,
                       &leaves[8 * kBitsWords]);
      } else if (tree.form == Form::kComplete) {
        Descend<0>(scratch.conditions, conditions, tree.depth, numbers);
      } else {
        const size_t first = static_cast<size_t>(table) * (BlockLayout::kMaxEntries - 1);
        numbers = NumberMasks(scratch.masks + first * kBitsWords, masks - first);
      }
      StoreAsBytes(numbers, IsPermuted(layout, tree.entries), leaves.data());
      for (int32_t i = 0; i < layout.leaf_width; ++i, table_start += tree.entries) {
        AddEntries(layout, table_start, tree.entries, reinterpret_cast<uint8_t*>(leaves.data()),
                   scratch, tree.first_output + i);
      }
    }
    conditions += tree.conditions;
    divided += tree.form == Form::kUneven ? tree.conditions : 0;
  }
}

int64_t RowsOfBlock() { return kBlockRows; }
bool TablesAreChained() { return kChainsTables; }

}  // namespace
}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice::forests {

COPPICE_SIMD_EXPORT(AddAllTrees)
COPPICE_SIMD_EXPORT(RowsOfBlock)
COPPICE_SIMD_EXPORT(TablesAreChained)

#if HWY_ONCE
int64_t BlockLayout::Rows() { return COPPICE_SIMD_DISPATCH(RowsOfBlock)(); }
bool BlockLayout::ChainsTables() { return COPPICE_SIMD_DISPATCH(TablesAreChained)(); }

void AddTrees(const BlockLayout& layout, const BlockScratch& scratch) {
  COPPICE_SIMD_DISPATCH(AddAllTrees)(layout, scratch);
}
#endif

}  // namespace coppice::forests
