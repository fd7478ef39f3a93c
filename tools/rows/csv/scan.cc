#include "tools/rows/csv/scan.h"

#include <algorithm>
#include <array>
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
#pragma GCC unroll 4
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

/// For each byte, the places of the bits that are set.
alignas(32) constexpr auto kPlacesOfBits = [] {
  std::array<std::array<uint32_t, 8>, 256> places{};
  for (uint32_t byte = 0; byte < places.size(); ++byte) {
    for (uint32_t bits = byte, count = 0; bits != 0; bits &= bits - 1)
      places[byte][count++] = std::countr_zero(bits);
  }
  return places;
}();

/// Writes `start` plus the place of each bit that is set, and returns their number. Writing eight
/// for each byte, whether they are there or not, leaves no branch to mispredict.
HWY_INLINE size_t WritePlaces(uint64_t bits, uint32_t start, uint32_t* out) {
  const hn::CappedTag<uint32_t, 8> d;
  auto first = hn::Set(d, start);
  size_t count = 0;
#pragma GCC unroll 8
  for (size_t byte = 0; byte < sizeof(bits); ++byte, bits >>= 8U) {
    const uint32_t* places = kPlacesOfBits[bits & 0xFFU].data();
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i += hn::Lanes(d))
      hn::StoreU(hn::Add(first, hn::Load(d, places + i)), d, out + count + i);
    count += hwy::PopCount(bits & 0xFFU);
    first = hn::Add(first, hn::Set(d, 8));
  }
  return count;
}

/// The bits from each odd one that is set up to, but without, the next.
HWY_INLINE uint64_t BetweenPairs(uint64_t bits) {
#pragma GCC unroll 6
  for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

MarkCounts FindMarksIn(std::string_view text, char separator, uint32_t* positions) {
  MarkCounts counts;
  // Each of these has a bit for each byte, and is left over from the 64 before.
  uint64_t marks_before = ~uint64_t{0};
  uint64_t quoted = 0;
  uint64_t closing = 0;
  uint64_t misplaced = 0;
  for (size_t start = 0; start < text.size(); start += 64) {
    const uint64_t inside = ~uint64_t{0} >> (64 - std::min<size_t>(64, text.size() - start));
    uint64_t separators = Matches(text.data() + start, separator) & inside;
    uint64_t marks = (Matches(text.data() + start, '\n', '\r') & inside) | separators;
    const uint64_t quotes = Matches(text.data() + start, '"') & inside & ~separators;
    counts.has_quotes = counts.has_quotes || quotes != 0;
    if (counts.has_quotes) {
      quoted = BetweenPairs(quotes ^ quoted >> 63U);
      marks &= ~(separators & quoted);
      separators &= ~quoted;
      const uint64_t after_closing = (quotes & ~quoted) << 1U | closing >> 63U;
      const uint64_t after_mark = marks << 1U | marks_before >> 63U;
      misplaced |= (marks & quoted) | (quotes & quoted & ~after_mark) | (after_closing & ~marks);
      closing = quotes & ~quoted;
    }
    marks_before = marks;
    counts.separators += hwy::PopCount(separators);
    counts.marks += WritePlaces(marks, static_cast<uint32_t>(start), positions + counts.marks);
  }
  counts.has_hard_quotes = misplaced != 0;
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
