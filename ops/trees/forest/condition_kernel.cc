// The first half of the kernel of block_layout.h: from features to conditions.
//
// With a lane for each row, a feature's values become bytes: ranks on a scale, or slots of
// categories. Transposed, the bytes are eight `Bits`. Any comparison with a constant is then one or
// two logical steps from small tables for their high and low four bits.

#include "ops/common/simd_dispatch.h"
#include "ops/trees/forest/block_layout.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/forest/condition_kernel.cc"
#include <hwy/foreach_target.h>

#include "ops/trees/forest/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace coppice::forests::HWY_NAMESPACE {
namespace {

/// One feature's values for a whole block, next to each other.
template <typename T>
class BlockColumn {
 public:
  BlockColumn(const T* values, int64_t stride, int64_t rows) : values_(values) {
    if (stride == 1 && rows == std::ssize(copy_)) return;
#pragma GCC unroll 8
    for (int64_t row = 0; row < rows; ++row) copy_[row] = values[row * stride];
    std::fill(copy_.begin() + rows, copy_.end(), 0);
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
    for (size_t i = 0; i < bits.size(); ++i) bits[i] = LoadBits(words_.data(), i);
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

  HWY_ALIGN std::array<uint64_t, 8 * kBitsWords> words_;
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
                       Key* HWY_RESTRICT ranks) {
  if constexpr (Level < 8) {
    if (Level == depth) return;
    const hn::ScalableTag<Key> d;
    for (size_t row = 0; row < kBlockRows; row += hn::Lanes(d)) {
      const auto rank = Level == 0 ? hn::Zero(d) : hn::Load(d, ranks + row);
      const auto above =
          hn::Gt(hn::Load(d, keys + row), Pick<1 << Level>(d, cuts + (1 << Level), rank));
      hn::Store(hn::Sub(hn::Add(rank, rank), hn::VecFromMask(d, above)), d, ranks + row);
    }
    Search<Level + 1>(cuts, depth, keys, ranks);
  }
}

/// Each row's rank on a scale, or `kMissingRank`.
template <typename T>
void FindRanks(const Scale& scale, const KeyOf<T>* cuts, int depth, const T* values,
               RowBytes& bytes) {
  const hn::ScalableTag<T> floats;
  const hn::RebindToSigned<decltype(floats)> d;
  HWY_ALIGN std::array<KeyOf<T>, kBlockRows> keys;
  for (size_t row = 0; row < kBlockRows; row += hn::Lanes(d))
    hn::Store(KeysOf<T>(hn::BitCast(d, hn::LoadU(floats, values + row))), d, &keys[row]);
  HWY_ALIGN std::array<KeyOf<T>, kBlockRows> ranks;
  Search<0>(cuts, depth, keys.data(), ranks.data());
  const bool zero_is_missing = scale.zero_is_missing;
  for (size_t row = 0; row < kBlockRows; row += hn::Lanes(d)) {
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

// Sets. The first two make a mask of the rows in each slot.

/// For a feature whose slots fit in a byte and need no search.
template <typename T>
void MaskFewSlots(const CategoryFeature& feature, const T* values, uint64_t* masks) {
  const hn::ScalableTag<T> floats;
  const hn::RebindToSigned<decltype(floats)> d;
  const bool zero_is_missing = feature.zero_is_missing;
  const auto least = hn::Set(d, feature.test == TreeNode::Test::kInSet ? 0 : Key(T{-1}) + 1);
  const auto end = hn::Set(d, Key(static_cast<T>(feature.dense_count)));
  RowBytes slots;
  for (size_t row = 0; row < kBlockRows; row += hn::Lanes(d)) {
    const auto bits = hn::BitCast(d, hn::LoadU(floats, values + row));
    const auto keys = KeysOf<T>(bits);
    const auto known = hn::AndNot(hn::Lt(keys, least), hn::Lt(keys, end));
    const auto categories = hn::ConvertTo(d, hn::BitCast(floats, hn::IfThenElseZero(known, bits)));
    static_assert(CategoryFeature::kOtherSlot == 0);
    const auto slot = hn::IfThenElseZero(
        known, hn::Add(categories, hn::Set(d, CategoryFeature::kFirstCategorySlot)));
    slots.Store(d,
                hn::IfThenElse(AreMissing<T>(keys, zero_is_missing),
                               hn::Set(d, CategoryFeature::kMissingSlot), slot),
                row);
  }
  const auto [low, high] = slots.AtLeast();
  for (size_t slot = 0, count = feature.slot_count(); slot < count; ++slot) {
    StoreBits(hn::And(hn::AndNot(high[slot / 16 + 1], high[slot / 16]),
                      hn::AndNot(low[slot % 16 + 1], low[slot % 16])),
              masks, slot);
  }
}

template <typename T>
void MaskAnySlots(const CategoryFeature& feature, const T* values, uint64_t* masks) {
  std::fill_n(masks, feature.slot_count() * kBitsWords, 0);
  auto* bytes = reinterpret_cast<uint8_t*>(masks);
  for (size_t row = 0; row < kBlockRows; ++row)
    bytes[feature.SlotOf(values[row]) * kBitsBytes + row % kBitsBytes] |= 1U << (row / kBitsBytes);
}

/// Takes the rows that go left out of the conditions of a feature's sets.
void ApplySets(const CategoryFeature& feature, const uint64_t* masks, uint64_t* conditions,
               size_t first_set_channel) {
  for (size_t slot = 0, count = feature.slot_count(); slot < count; ++slot) {
    const Bits left = LoadBits(masks, slot);
    for (const uint32_t channel : feature.LeftChannels(slot)) {
      const size_t set = channel - first_set_channel;
      StoreBits(hn::AndNot(left, LoadBits(conditions, set)), conditions, set);
    }
  }
}

template <typename T>
void BlockConditions(const Channels& channels, const BlockLayout& layout, const Features& features,
                     int64_t first_row, int64_t rows, const BlockScratch& scratch) {
  const uint32_t* level_starts = layout.level_starts.data();
  for (size_t i = 0; i < channels.scales.size(); ++i) {
    const Scale& scale = channels.scales[i];
    const auto [start, depth] = layout.searches[i];
    const BlockColumn column(features.At<T>(first_row, scale.feature), features.row_stride, rows);
    RowBytes ranks;
    FindRanks(scale, layout.cuts.data<T>() + start, depth, column.data(), ranks);
    CompareRanks(scale, ranks, layout.levels.data(), level_starts, scratch.conditions);
    level_starts += scale.channel_count();
  }
  uint64_t* sets = scratch.conditions + layout.levels.size() * kBitsWords;
  for (int32_t set = 0; set < channels.set_count; ++set) StoreBits(AllRows(), sets, set);
  for (const CategoryFeature& feature : channels.category_features) {
    const BlockColumn column(features.At<T>(first_row, feature.feature), features.row_stride, rows);
    if (feature.sparse.empty() && feature.slot_count() <= 256) {
      MaskFewSlots(feature, column.data(), scratch.masks);
    } else {
      MaskAnySlots(feature, column.data(), scratch.masks);
    }
    ApplySets(feature, scratch.masks, sets, channels.scale_channels);
  }
}

void AnyBlockConditions(const Channels& channels, const BlockLayout& layout,
                        const Features& features, int64_t first_row, int64_t rows,
                        const BlockScratch& scratch) {
  const auto find = channels.cuts.of_doubles() ? BlockConditions<double> : BlockConditions<float>;
  find(channels, layout, features, first_row, rows, scratch);
}

}  // namespace
}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice::forests {

COPPICE_SIMD_EXPORT(AnyBlockConditions)

#if HWY_ONCE
void FindConditions(const Channels& channels, const BlockLayout& layout, const Features& features,
                    int64_t first_row, int64_t rows, const BlockScratch& scratch) {
  COPPICE_SIMD_DISPATCH(AnyBlockConditions)(channels, layout, features, first_row, rows, scratch);
}
#endif

}  // namespace coppice::forests
