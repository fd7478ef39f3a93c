// From features to the channels of one row (channels.h), or to the conditions of a block
// (block_layout.h).

#include <cstring>

#include "ops/trees/forest/block_layout.h"
#include "ops/trees/forest/channels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/forest/quantize.cc"
#include <hwy/foreach_target.h>

#include "ops/trees/forest/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace coppice::HWY_NAMESPACE {
namespace {

// One row: a lane for each cut.

template <typename Key>
HWY_INLINE size_t CountBelow(const Key* group, Key key) {
  const hn::ScalableTag<Key> d;
  size_t count = 0;
#pragma GCC unroll 16
  for (size_t i = 0; i < Scale::kGroup; i += hn::Lanes(d))
    count += hn::CountTrue(d, hn::Gt(hn::Set(d, key), hn::Load(d, group + i)));
  return count;
}

template <typename T>
void RowChannels(const Channels& channels, Features features, int64_t row, uint8_t* bytes) {
  const KeyOf<T>* all_cuts = channels.cuts.data<T>();
  uint8_t* out = bytes;
  for (const Scale& scale : channels.scales) {
    const T value = *features.At<T>(row, scale.feature);
    const KeyOf<T>* cuts = all_cuts + scale.start;
    const size_t before = CountBelow(cuts, Key(value)) * Scale::kGroup;
    const size_t rank = before + CountBelow(cuts + Scale::kGroup + before, Key(value));
    // Arithmetic, as a branch on missing values could not be predicted.
    const int missing =
        -(static_cast<int>(Magnitude(value) > kMostPresent<T>) |
          static_cast<int>(Magnitude(value) < LeastPresent<T>(scale.zero_is_missing)));
    *out++ = static_cast<uint8_t>(rank & ~missing);
    *out++ = static_cast<uint8_t>(rank | missing);
  }
  if (channels.set_count == 0) return;
  std::memset(out, 1, channels.set_count);
  for (const CategoryFeature& feature : channels.category_features) {
    const size_t slot = feature.SlotOf(*features.At<T>(row, feature.feature));
    for (const uint32_t channel : feature.LeftChannels(slot)) bytes[channel] = 0;
  }
}

// A block: a lane for each row.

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

/// Writes a byte for each row of a block: its rank on a scale, or `kMissingRank`.
template <typename T>
void RankBlock(const Scale& scale, const KeyOf<T>* cuts, int depth, const T* values, int64_t stride,
               int64_t rows, uint8_t* bytes) {
  const hn::ScalableTag<T> floats;
  const hn::RebindToSigned<decltype(floats)> d;
  HWY_ALIGN std::array<T, kBlockRows> column;
  if (stride != 1 || rows < std::ssize(column)) {
#pragma GCC unroll 8
    for (int64_t row = 0; row < rows; ++row) column[row] = values[row * stride];
    std::fill(column.begin() + rows, column.end(), 0);
    values = column.data();
  }
  HWY_ALIGN std::array<KeyOf<T>, kBlockRows> keys;
  for (size_t row = 0; row < kBlockRows; row += hn::Lanes(d)) {
    const auto bits = hn::BitCast(d, hn::LoadU(floats, values + row));
    const auto sign = hn::BroadcastSignBit(bits);
    const auto magnitude = hn::And(bits, hn::Set(d, hwy::LimitsMax<KeyOf<T>>()));
    hn::Store(hn::Sub(hn::Xor(magnitude, sign), sign), d, &keys[row]);
  }
  HWY_ALIGN std::array<KeyOf<T>, kBlockRows> ranks;
  Search<0>(cuts, depth, keys.data(), ranks.data());
  const auto least = hn::Set(d, LeastPresent<T>(scale.zero_is_missing));
  const hn::Rebind<uint8_t, decltype(d)> narrow;
  for (size_t row = 0; row < kBlockRows; row += hn::Lanes(d)) {
    const auto magnitude = hn::Abs(hn::Load(d, &keys[row]));
    const auto missing =
        hn::Or(hn::Lt(magnitude, least), hn::Gt(magnitude, hn::Set(d, kMostPresent<T>)));
    const auto rank =
        hn::IfThenElse(missing, hn::Set(d, Scale::kMissingRank), hn::Load(d, &ranks[row]));
    // Highway 1.0.3 cannot demote 64-bit lanes, and truncates 32-bit ones wrongly with AVX3_DL.
    if constexpr (sizeof(T) == sizeof(int32_t)) {
      hn::StoreU(hn::DemoteTo(narrow, rank), narrow, bytes + row);
    } else {
      const hn::RebindToUnsigned<decltype(d)> wide;
      hn::StoreU(hn::TruncateTo(narrow, hn::BitCast(wide, rank)), narrow, bytes + row);
    }
  }
}

/// For each n up to 16, the rows where the number with these four bits is at least n.
HWY_INLINE std::array<Bits, 17> AtLeast(const Bits* bits) {
  std::array<Bits, 17> rows;
  rows[0] = AllRows();
  rows[1] = NoRows();
#pragma GCC unroll 4
  for (int bit = 0; bit < 4; ++bit) {
#pragma GCC unroll 8
    for (int n = 1; n <= 1 << bit; ++n) {
      rows[(1 << bit) + n] = hn::And(bits[bit], rows[n]);
      rows[n] = hn::Or(bits[bit], rows[n]);
    }
  }
  return rows;
}

/// Compares ranks with the levels of a scale's two channels, four bits at a time.
void CompareRanks(const uint64_t* ranks, const uint8_t* levels, const uint32_t* starts,
                  uint64_t* conditions) {
  std::array<Bits, 8> bits;
#pragma GCC unroll 8
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = LoadBits(ranks, i);
  TransposeBits(bits);
  const auto low = AtLeast(&bits[0]);
  const auto high = AtLeast(&bits[4]);
  const Bits missing = hn::And(low[15], high[15]);
  for (int channel = 0; channel < 2; ++channel) {
    const Bits kept_left = channel == 0 ? missing : NoRows();
    for (size_t i = starts[channel], end = starts[channel + 1]; i < end; ++i) {
      const size_t level = levels[i];
      const Bits above = hn::OrAnd(high[level / 16 + 1], high[level / 16], low[level % 16 + 1]);
      StoreBits(hn::AndNot(kept_left, above), conditions, i);
    }
  }
}

/// Takes the rows that go left out of the conditions of a feature's sets.
template <typename T>
void ApplySets(const CategoryFeature& feature, const T* values, int64_t stride, size_t rows,
               uint64_t* masks, uint64_t* conditions, size_t first_set_channel) {
  const size_t slots = feature.slot_count();
  for (size_t slot = 0; slot < slots; ++slot) StoreBits(NoRows(), masks, slot);
  auto* bytes = reinterpret_cast<uint8_t*>(masks);
  for (size_t row = 0; row < rows; ++row) {
    bytes[feature.SlotOf(values[row * stride]) * kBitsBytes + row % kBitsBytes] |=
        1U << (row / kBitsBytes);
  }
  for (size_t slot = 0; slot < slots; ++slot) {
    const Bits left = LoadBits(masks, slot);
    for (const uint32_t channel : feature.LeftChannels(slot)) {
      const size_t set = channel - first_set_channel;
      StoreBits(hn::AndNot(left, LoadBits(conditions, set)), conditions, set);
    }
  }
}

template <typename T>
void BlockConditions(const Channels& channels, const BlockLayout& layout, Features features,
                     int64_t first_row, int64_t rows, const BlockScratch& scratch) {
  for (size_t i = 0; i < channels.scales.size(); ++i) {
    const Scale& scale = channels.scales[i];
    HWY_ALIGN std::array<uint64_t, 8 * kBitsWords> ranks;
    RankBlock(scale, layout.cuts.data<T>() + layout.searches[i].start, layout.searches[i].depth,
              features.At<T>(first_row, scale.feature), features.row_stride, rows,
              reinterpret_cast<uint8_t*>(ranks.data()));
    CompareRanks(ranks.data(), layout.levels.data(), &layout.level_starts[2 * i],
                 scratch.conditions);
  }
  uint64_t* sets = scratch.conditions + layout.levels.size() * kBitsWords;
  for (int32_t set = 0; set < channels.set_count; ++set) StoreBits(AllRows(), sets, set);
  for (const CategoryFeature& feature : channels.category_features) {
    ApplySets(feature, features.At<T>(first_row, feature.feature), features.row_stride, rows,
              scratch.masks, sets, channels.first_set_channel());
  }
}

void AnyRowChannels(const Channels& channels, const Features& features, int64_t row,
                    uint8_t* bytes) {
  (channels.cuts.of_doubles() ? RowChannels<double> : RowChannels<float>)(channels, features, row,
                                                                          bytes);
}

void AnyBlockConditions(const Channels& channels, const BlockLayout& layout,
                        const Features& features, int64_t first_row, int64_t rows,
                        const BlockScratch& scratch) {
  (channels.cuts.of_doubles()
       ? BlockConditions<double>
       : BlockConditions<float>)(channels, layout, features, first_row, rows, scratch);
}

}  // namespace
}  // namespace coppice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coppice {

HWY_EXPORT(AnyRowChannels);
HWY_EXPORT(AnyBlockConditions);

void QuantizeRow(const Channels& channels, const Features& features, int64_t row, uint8_t* bytes) {
  HWY_DYNAMIC_DISPATCH(AnyRowChannels)(channels, features, row, bytes);
}

void FindConditions(const Channels& channels, const BlockLayout& layout, const Features& features,
                    int64_t first_row, int64_t rows, const BlockScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(AnyBlockConditions)(channels, layout, features, first_row, rows, scratch);
}

}  // namespace coppice
#endif
