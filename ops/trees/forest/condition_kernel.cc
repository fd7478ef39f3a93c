// The first half of the kernel of block_layout.h: from features to conditions.
//
// With a lane for each row, a feature's values become bytes: their ranks on a scale. Transposed,
// the bytes are eight `Bits`. Any comparison with a constant is then two logical steps from small
// tables for their high and low four bits. A category's answers to 64 sets are a word, and the
// words of a block's rows, transposed, are the conditions of those sets.

#include "ops/common/simd_dispatch.h"
#include "ops/trees/forest/block_layout.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/forest/condition_kernel.cc"
#include <hwy/foreach_target.h>

#include "ops/trees/forest/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace coppice::forests::HWY_NAMESPACE {
namespace {

/// One feature's values for a block, next to each other and filled out to whole vectors.
template <typename T>
class BlockColumn {
 public:
  BlockColumn(const T* values, int64_t stride, size_t rows) : values_(values) {
    const size_t padded = hwy::RoundUpTo(rows, hn::MaxLanes(hn::ScalableTag<T>()));
    if (stride == 1 && rows == padded) return;
#pragma GCC unroll 8
    for (size_t row = 0; row < rows; ++row) copy_[row] = values[row * stride];
    std::fill(copy_.begin() + rows, copy_.begin() + padded, 0);
    values_ = copy_.data();
  }

  const T* data() const { return values_; }

 private:
  HWY_ALIGN std::array<T, kBlockRows> copy_;
  const T* values_;
};

/// A byte for each row of a block.
class RowBytes {
 public:
  template <typename D>
  HWY_INLINE void Store(D /*d*/, hn::Vec<D> numbers, size_t row) {
    const hn::Rebind<uint8_t, D> narrow;
    uint8_t* out = reinterpret_cast<uint8_t*>(words_.data()) + row;
    // Highway 1.0.3 cannot demote 64-bit lanes, and truncates 32-bit ones wrongly with AVX3_DL.
    if constexpr (sizeof(hn::TFromD<D>) == sizeof(int32_t)) {
      hn::StoreU(hn::DemoteTo(narrow, numbers), narrow, out);
    } else {
      hn::StoreU(hn::TruncateTo(narrow, hn::BitCast(hn::RebindToUnsigned<D>(), numbers)), narrow,
                 out);
    }
  }

  /// For each n up to 16, the rows whose low or high four bits make at least n.
  struct Tables {
    std::array<Bits, 17> low;
    std::array<Bits, 17> high;
  };

  HWY_NOINLINE Tables AtLeast() const {
    std::array<Bits, 8> bits;
#pragma GCC unroll 8
    for (size_t i = 0; i < bits.size(); ++i) bits[i] = Deal<false>(LoadBits(words_.data(), i));
    TransposeBits(bits);
    return {Table(&bits[0]), Table(&bits[4])};
  }

 private:
  static HWY_INLINE std::array<Bits, 17> Table(const Bits* bits) {
    std::array<Bits, 17> rows;
    rows[0] = AllRows();
    rows[1] = NoRows();
#pragma GCC unroll 4
    for (int bit = 0; bit < 4; ++bit) {
      const int known = 1 << bit;
#pragma GCC unroll 8
      for (int n = 1; n <= known; ++n) {
        rows[known + n] = hn::And(bits[bit], rows[n]);
        rows[n] = hn::Or(bits[bit], rows[n]);
      }
    }
    return rows;
  }

  HWY_ALIGN std::array<uint64_t, 8 * kBitsWords> words_ = {};
};

/// `Key` for each lane, from the bits of a `T`.
template <typename T, typename V>
HWY_INLINE V KeysOf(V bits) {
  const V sign = hn::BroadcastSignBit(bits);
  const V magnitude = hn::And(bits, hn::Set(hn::DFromV<V>(), hwy::LimitsMax<KeyOf<T>>()));
  return hn::Sub(hn::Xor(magnitude, sign), sign);
}

template <typename T, typename V>
HWY_INLINE auto AreMissing(V keys, bool zero_is_missing) {
  const hn::DFromV<V> d;
  return hn::Or(hn::Lt(hn::Abs(keys), hn::Set(d, LeastPresent<T>(zero_is_missing))),
                hn::Gt(hn::Abs(keys), hn::Set(d, kMostPresent<T>)));
}

// Scales.

/// `table[index % Size]` in each lane.
template <int Size, typename D, typename V = hn::Vec<D>>
HWY_INLINE V Pick(D d, const hn::TFromD<D>* table, V index) {
  constexpr int kLanes = hn::MaxLanes(D());
  if constexpr (Size == 1) {
    return hn::Set(d, *table);
  } else if constexpr (kLanes < 4 || Size > 8 * kLanes) {
    return hn::GatherIndex(d, table, index);
  } else if constexpr (Size <= kLanes) {
    return hn::TableLookupLanes(hn::LoadU(d, table),
                                hn::IndicesFromVec(d, hn::And(index, hn::Set(d, kLanes - 1))));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  } else if constexpr (Size == 32 && kLanes == 16) {
    return {_mm512_permutex2var_epi32(hn::LoadU(d, table).raw, index.raw,
                                      hn::LoadU(d, table + kLanes).raw)};
#endif
  } else {
    return hn::IfThenElse(hn::TestBit(index, hn::Set(d, Size / 2)),
                          Pick<Size / 2>(d, table + Size / 2, index),
                          Pick<Size / 2>(d, table, index));
  }
}

/// Takes one level of a binary search for a whole block, so that no step waits for another.
template <int Level, typename Key>
HWY_INLINE void Search(const Key* HWY_RESTRICT cuts, int depth, const Key* HWY_RESTRICT keys,
                       size_t rows, Key* HWY_RESTRICT ranks) {
  if constexpr (Level < 8) {
    if (Level == depth) return;
    const hn::ScalableTag<Key> d;
    for (size_t row = 0; row < rows; row += hn::Lanes(d)) {
      const auto rank = Level == 0 ? hn::Zero(d) : hn::Load(d, ranks + row);
      const auto above =
          hn::Gt(hn::Load(d, keys + row), Pick<1 << Level>(d, cuts + (1 << Level), rank));
      hn::Store(hn::Sub(hn::Add(rank, rank), hn::VecFromMask(d, above)), d, ranks + row);
    }
    Search<Level + 1>(cuts, depth, keys, rows, ranks);
  }
}

/// Each row's rank on a scale, or `kMissingRank`.
template <typename T>
void FindRanks(const Scale& scale, const KeyOf<T>* cuts, int depth, const T* values, size_t rows,
               RowBytes& bytes) {
  const hn::ScalableTag<T> floats;
  const hn::RebindToSigned<decltype(floats)> d;
  HWY_ALIGN std::array<KeyOf<T>, kBlockRows> keys;
  for (size_t row = 0; row < rows; row += hn::Lanes(d))
    hn::Store(KeysOf<T>(hn::BitCast(d, hn::LoadU(floats, values + row))), d, &keys[row]);
  HWY_ALIGN std::array<KeyOf<T>, kBlockRows> ranks;
  Search<0>(cuts, depth, keys.data(), rows, ranks.data());
  const bool zero_is_missing = scale.zero_is_missing;
  for (size_t row = 0; row < rows; row += hn::Lanes(d)) {
    const auto missing = AreMissing<T>(hn::Load(d, &keys[row]), zero_is_missing);
    bytes.Store(
        d, hn::IfThenElse(missing, hn::Set(d, Scale::kMissingRank), hn::Load(d, &ranks[row])), row);
  }
}

/// Compares ranks with the levels of a scale's channels.
void CompareRanks(const Scale& scale, const RowBytes& ranks, const uint8_t* levels,
                  const uint32_t* starts, uint64_t* conditions) {
  const auto [low, high] = ranks.AtLeast();
  const Bits missing = hn::And(low[15], high[15]);
  for (int channel = 0; channel < scale.channel_count(); ++channel) {
    const Bits kept_left = channel == 0 && scale.has_low ? missing : NoRows();
    for (size_t i = starts[channel], end = starts[channel + 1]; i < end; ++i) {
      const size_t level = levels[i];
      const Bits above = hn::OrAnd(high[level / 16 + 1], high[level / 16], low[level % 16 + 1]);
      StoreBits(hn::AndNot(kept_left, above), conditions, i);
    }
  }
}

// Sets.

constexpr size_t kWordBits = CategoryFeature::kWordBits;

/// Each row's `SlotOf`.
template <typename T>
void FindSlots(const CategoryFeature& feature, const T* values, size_t rows, KeyOf<T>* slots) {
  // Float32 may not hold a larger count exactly.
  if (!feature.searched.empty() || feature.direct_count > size_t{1} << 24U) {
    for (size_t row = 0; row < rows; ++row) slots[row] = feature.SlotOf(values[row]);
    return;
  }
  const hn::ScalableTag<T> floats;
  const hn::RebindToSigned<decltype(floats)> d;
  const bool zero_is_missing = feature.zero_is_missing;
  // Truncating makes a category of anything above -1, so with no categories the range ends there.
  const auto least = hn::Set(d, feature.test == TreeNode::Test::kInSet ? 0 : Key(T{-1}) + 1);
  const auto end = hn::Set(
      d, feature.direct_count == 0 ? Key(T{-1}) : Key(static_cast<T>(feature.direct_count)));
  for (size_t row = 0; row < rows; row += hn::Lanes(d)) {
    const auto bits = hn::BitCast(d, hn::LoadU(floats, values + row));
    const auto keys = KeysOf<T>(bits);
    const auto known = hn::AndNot(hn::Lt(keys, least), hn::Lt(keys, end));
    const auto categories = hn::ConvertTo(d, hn::BitCast(floats, hn::IfThenElseZero(known, bits)));
    static_assert(CategoryFeature::kOtherSlot == 0);
    const auto slot = hn::IfThenElseZero(
        known, hn::Add(categories, hn::Set(d, CategoryFeature::kFirstCategorySlot)));
    hn::Store(hn::IfThenElse(AreMissing<T>(keys, zero_is_missing),
                             hn::Set(d, CategoryFeature::kMissingSlot), slot),
              d, slots + row);
  }
}

/// Where a row's word must be among a block's, for transposing to put its bits in the row's place.
constexpr std::array<uint16_t, kBlockRows> kWordPlaces = [] {
  std::array<uint16_t, kBlockRows> places = {};
  for (size_t row = 0; row < kBlockRows; ++row) {
    const size_t bit = DealtPlace(row % kBitsBytes) * 8 + row / kBitsBytes;
    places[row] = bit % kWordBits * kBitsWords + bit / kWordBits;
  }
  return places;
}();

/// Turns a word for each row into the conditions of its 64 sets.
void TransposeWords(uint64_t* words) {
  std::array<Bits, 8> vectors;
  for (size_t first = 0; first < 8; ++first) {
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) vectors[i] = LoadBits(words, first + 8 * i);
    TransposeBits<8>(vectors);
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) StoreBits(vectors[i], words, first + 8 * i);
  }
  for (size_t first = 0; first < kWordBits; first += 8) {
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) vectors[i] = LoadBits(words, first + i);
    TransposeBits(vectors);
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) StoreBits(hn::Not(vectors[i]), words, first + i);
  }
}

/// Writes whole words of conditions, so the next feature's must be written later.
template <typename T>
void AnswerSets(const CategoryFeature& feature, const T* values, size_t rows,
                uint64_t* conditions) {
  HWY_ALIGN std::array<KeyOf<T>, kBlockRows> slots;
  FindSlots(feature, values, rows, slots.data());
  const size_t width = feature.word_count();
  if (!feature.lists_every_word()) {
    std::fill_n(conditions, width * kBlockRows, 0);
    for (size_t row = 0; row < rows; ++row) {
      feature.ForEachWord(slots[row],
                          [first = conditions + kWordPlaces[row]](size_t index, uint64_t left)
                              HWY_ATTR { first[index * kBlockRows] = left; });
    }
  }
  for (size_t index = 0; index < width; ++index, conditions += kBlockRows) {
    if (feature.lists_every_word()) {
      const uint64_t* words = feature.words.data() + index;
#pragma GCC unroll 4
      for (size_t row = 0; row < rows; ++row)
        conditions[kWordPlaces[row]] = words[slots[row] * width];
    }
    TransposeWords(conditions);
  }
}

template <typename T>
void BlockConditions(const Channels& channels, const BlockLayout& layout, const Features& features,
                     int64_t first_row, const BlockScratch& scratch) {
  const uint32_t* level_starts = layout.level_starts.data();
  RowBytes ranks;
  for (size_t i = 0; i < channels.scales.size();) {
    const int32_t feature = channels.scales[i].feature;
    const BlockColumn column(features.At<T>(first_row, feature), features.row_stride, scratch.rows);
    for (; i < channels.scales.size() && channels.scales[i].feature == feature; ++i) {
      const Scale& scale = channels.scales[i];
      const auto [start, depth] = layout.searches[i];
      FindRanks(scale, layout.cuts.data<T>() + start, depth, column.data(), scratch.rows, ranks);
      CompareRanks(scale, ranks, layout.levels.data(), level_starts, scratch.conditions);
      level_starts += scale.channel_count();
    }
  }
  for (const CategoryFeature& feature : channels.sets.features) {
    const BlockColumn column(features.At<T>(first_row, feature.feature), features.row_stride,
                             scratch.rows);
    AnswerSets(feature, column.data(), scratch.rows,
               scratch.conditions + (layout.levels.size() + feature.first_set) * kBitsWords);
  }
}

void AnyBlockConditions(const Channels& channels, const BlockLayout& layout,
                        const Features& features, int64_t first_row, const BlockScratch& scratch) {
  const auto find = channels.cuts.of_doubles() ? BlockConditions<double> : BlockConditions<float>;
  find(channels, layout, features, first_row, scratch);
}

}  // namespace
}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice::forests {

COPPICE_SIMD_EXPORT(AnyBlockConditions)

#if HWY_ONCE
void FindConditions(const Channels& channels, const BlockLayout& layout, const Features& features,
                    int64_t first_row, const BlockScratch& scratch) {
  COPPICE_SIMD_DISPATCH(AnyBlockConditions)(channels, layout, features, first_row, scratch);
}
#endif

}  // namespace coppice::forests
