// Operations on vectors of bytes and of bits that Highway lacks. Compiled once for each target.

#if defined(COPPICE_FOREST_BYTES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef COPPICE_FOREST_BYTES_INL_H
#undef COPPICE_FOREST_BYTES_INL_H
#else
#define COPPICE_FOREST_BYTES_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace coppice::forests::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::ScalableTag<uint8_t>;
using ByteVector = hn::Vec<ByteTag>;

/// A bit for each row of a block. Row `j * kBitsBytes + i` has bit j of byte `DealtPlace(i)`.
using BitsTag = hn::ScalableTag<uint64_t>;
using Bits = hn::Vec<BitsTag>;
inline constexpr size_t kBitsWords = hn::MaxLanes(BitsTag());
inline constexpr size_t kBitsBytes = 8 * kBitsWords;
inline constexpr size_t kBlockRows = 8 * kBitsBytes;

/// Interleaving bytes into floats stays within blocks of 16 bytes. So the rows of a vector of bytes
/// are dealt out to its blocks, four at a time, and the floats come out in order.
inline constexpr size_t kByteBlocks = (kBitsBytes + 15) / 16;
constexpr size_t DealtPlace(size_t row) {
  return row / 4 % kByteBlocks * 16 + row / 4 / kByteBlocks * 4 + row % 4;
}

/// From a byte for each row in order to their dealt places, or back.
template <bool Back>
HWY_INLINE Bits Deal(Bits bytes) {
  if constexpr (kByteBlocks == 1) {
    return bytes;
  } else {
    static constexpr auto kSources = [] {
      std::array<int32_t, kBitsBytes / 4> sources = {};
      for (size_t i = 0; i < sources.size(); ++i) {
        const size_t place = DealtPlace(4 * i) / 4;
        sources[Back ? i : place] = static_cast<int32_t>(Back ? place : i);
      }
      return sources;
    }();
    const hn::ScalableTag<int32_t> d;
    return hn::BitCast(BitsTag(), hn::TableLookupLanes(hn::BitCast(d, bytes),
                                                       hn::SetTableIndices(d, kSources.data())));
  }
}

HWY_INLINE Bits LoadBits(const uint64_t* list, size_t index) {
  return hn::Load(BitsTag(), list + index * kBitsWords);
}
HWY_INLINE void StoreBits(Bits bits, uint64_t* list, size_t index) {
  hn::Store(bits, BitsTag(), list + index * kBitsWords);
}
HWY_INLINE Bits NoRows() { return hn::Zero(BitsTag()); }
HWY_INLINE Bits AllRows() { return hn::Not(NoRows()); }

HWY_INLINE Bits ChooseBits(Bits which, Bits yes, Bits no) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return hn::IfVecThenElse(which, yes, no);
#else
  return hn::Or(hn::And(which, yes), hn::AndNot(which, no));
#endif
}

/// Trades the odd blocks of `Distance * Unit` bits in each vector for the even ones in the vector
/// that is `Distance` further on.
template <int Distance, int Unit>
HWY_INLINE void SwapBitBlocks(std::array<Bits, 8>& vectors) {
  constexpr int kBlock = Distance * Unit;
  const Bits even = hn::Set(BitsTag(), UINT64_MAX / ((uint64_t{1} << kBlock) + 1));
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    if ((i & Distance) != 0) continue;
    const Bits a = vectors[i];
    const Bits b = vectors[i + Distance];
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    vectors[i] = ChooseBits(even, a, hn::ShiftLeft<kBlock>(b));
    vectors[i + Distance] = ChooseBits(even, hn::ShiftRight<kBlock>(a), b);
#else
    const Bits change = hn::And(even, hn::Xor(hn::ShiftRight<kBlock>(a), b));
    vectors[i] = hn::Xor(a, hn::ShiftLeft<kBlock>(change));
    vectors[i + Distance] = hn::Xor(b, change);
#endif
  }
}

/// Turns a byte for each row of a block into the eight `Bits` of those bytes, and back. With a unit
/// of 8, it transposes the bytes of eight words as it otherwise does the bits of eight bytes.
template <int Unit = 1>
HWY_INLINE void TransposeBits(std::array<Bits, 8>& vectors) {
  SwapBitBlocks<4, Unit>(vectors);
  SwapBitBlocks<2, Unit>(vectors);
  SwapBitBlocks<1, Unit>(vectors);
}

#if HWY_TARGET != HWY_SCALAR

/// `table[index]` in each lane, for indices below `size`. The table is read in whole vectors.
HWY_INLINE ByteVector LookUpBytes(const uint8_t* table, int size, ByteVector index) {
  const ByteTag d;
#if HWY_TARGET == HWY_AVX3_DL
  const auto part = [&](int i) { return hn::LoadU(d, table + 64 * i).raw; };
  if (size <= 64) return {_mm512_permutexvar_epi8(index.raw, part(0))};
  const ByteVector low = {_mm512_permutex2var_epi8(part(0), index.raw, part(1))};
  if (size <= 128) return low;
  const ByteVector high = {_mm512_permutex2var_epi8(part(2), index.raw, part(3))};
  return hn::IfThenElse(hn::MaskFromVec(index), high, low);
#else
  if (size <= 16) return hn::TableLookupBytes(hn::LoadDup128(d, table), index);
  ByteVector found = hn::Zero(d);
#pragma GCC unroll 4
  for (int i = 0; i < size; i += 16, index = hn::Sub(index, hn::Set(d, 16))) {
    // An index with its top bit set gives 0. x86 ignores the next three bits.
#if HWY_ARCH_X86
    const ByteVector within = hn::SaturatedAdd(index, hn::Set(d, 0x70));
#else
    const ByteVector within =
        hn::IfThenElse(hn::Lt(index, hn::Set(d, 16)), index, hn::Set(d, 0x80));
#endif
    found = hn::Or(found, hn::TableLookupBytesOr0(hn::LoadDup128(d, table + i), within));
  }
  return found;
#endif
}

/// The same for a table of 64 bytes that `BlockLayout::ChainsTables` describes.
HWY_INLINE ByteVector LookUpChained(const uint8_t* table, ByteVector index) {
  const ByteTag d;
  ByteVector found = hn::Zero(d);
#pragma GCC unroll 4
  for (int i = 0; i < 64; i += 16, index = hn::Sub(index, hn::Set(d, 16))) {
    const ByteVector within = HWY_ARCH_X86 ? index : hn::And(index, hn::Set(d, 0x8F));
    found = hn::Xor(found, hn::TableLookupBytesOr0(hn::LoadDup128(d, table + i), within));
  }
  return found;
}

#endif

}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
