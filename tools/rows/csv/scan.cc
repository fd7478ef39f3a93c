#include "tools/rows/csv/scan.h"

#include <algorithm>
#include <bit>

#include "ops/common/simd_dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tools/rows/csv/scan.cc"
#include <hwy/foreach_target.h>
// It must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A bit for each of 64 bytes that equals one of `wanted`.
template <typename... Bytes>
HWY_INLINE uint64_t Matches(const char* text, Bytes... wanted) {
  const hn::CappedTag<uint8_t, 64> d;
  uint64_t all = 0;
  for (size_t at = 0; at < 64; at += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(text) + at);
    auto mask = hn::FirstN(d, 0);
    ((mask = hn::Or(mask, hn::Eq(bytes, hn::Set(d, static_cast<uint8_t>(wanted))))), ...);
    uint64_t bits = 0;
    hn::StoreMaskBits(d, mask, reinterpret_cast<uint8_t*>(&bits));
    all |= bits << at;
  }
  return all;
}

MarkCounts FindMarksIn(std::string_view text, char separator, uint32_t* positions) {
  MarkCounts counts;
  for (size_t start = 0; start < text.size(); start += 64) {
    const uint64_t inside = ~uint64_t{0} >> (64 - std::min<size_t>(64, text.size() - start));
    const uint64_t separators = Matches(text.data() + start, separator) & inside;
    uint64_t marks = (Matches(text.data() + start, '\n', '\r', '"') & inside) | separators;
    uint32_t* out = positions + counts.marks;
    counts.marks += hwy::PopCount(marks);
    counts.separators += hwy::PopCount(separators);
    // Writing a dozen whether they are there or not leaves no branch to mispredict.
    do {
#pragma GCC unroll 12
      for (int i = 0; i < 12; ++i) {
        *out++ = static_cast<uint32_t>(
            start + hwy::Num0BitsBelowLS1Bit_Nonzero64(marks | uint64_t{1} << 63U));
        marks &= marks - 1;
      }
    } while (marks != 0);
  }
  return counts;
}

size_t CountByteIn(std::string_view text, char byte) {
  size_t count = 0;
  for (; text.size() >= 64; text.remove_prefix(64))
    count += hwy::PopCount(Matches(&text.front(), byte));
  return count + std::ranges::count(text, byte);
}

}  // namespace coppice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice {

COPPICE_SIMD_EXPORT(FindMarksIn)
COPPICE_SIMD_EXPORT(CountByteIn)

#if HWY_ONCE
MarkCounts FindMarks(std::string_view text, char separator, uint32_t* positions) {
  return COPPICE_SIMD_DISPATCH(FindMarksIn)(text, separator, positions);
}

size_t CountByte(std::string_view text, char byte) {
  return COPPICE_SIMD_DISPATCH(CountByteIn)(text, byte);
}
#endif

}  // namespace coppice
