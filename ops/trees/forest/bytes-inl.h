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

/// A bit for each row of a block. Row `j * kBitsBytes + i` has bit j of byte i.
using BitsTag = hn::ScalableTag<uint64_t>;
using Bits = hn::Vec<BitsTag>;
inline constexpr size_t kBitsWords = hn::MaxLanes(BitsTag());
inline constexpr size_t kBitsBytes = 8 * kBitsWords;
inline constexpr size_t kBlockRows = 8 * kBitsBytes;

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

template <int Distance>
HWY_INLINE void SwapBitBlocks(std::array<Bits, 8>& vectors, uint64_t low_bits) {
  const Bits low = hn::Set(BitsTag(), low_bits);
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    if ((i & Distance) != 0) continue;
    const Bits a = vectors[i];
    const Bits b = vectors[i + Distance];
    vectors[i] = ChooseBits(low, a, hn::ShiftLeft<Distance>(b));
    vectors[i + Distance] = ChooseBits(low, hn::ShiftRight<Distance>(a), b);
  }
}

/// Turns a byte for each row of a block into the eight `Bits` of those bytes, and back.
HWY_INLINE void TransposeBits(std::array<Bits, 8>& vectors) {
  SwapBitBlocks<4>(vectors, 0x0F0F0F0F0F0F0F0F);
  SwapBitBlocks<2>(vectors, 0x3333333333333333);
  SwapBitBlocks<1>(vectors, 0x5555555555555555);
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
  const ByteVector within = hn::And(index, hn::Set(d, 15));
  const ByteVector start = hn::Xor(index, within);
  ByteVector found = hn::Zero(d);
#pragma GCC unroll 4
  for (int i = 0; i < size; i += 16) {
    const ByteVector elsewhere = hn::IfThenZeroElse(hn::Eq(start, hn::Set(d, i)), hn::Set(d, 0x80));
    found = hn::Or(
        found, hn::TableLookupBytesOr0(hn::LoadDup128(d, table + i), hn::Or(within, elsewhere)));
  }
  return found;
#endif
}

#endif

}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
