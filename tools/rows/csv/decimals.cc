#include "tools/rows/csv/decimals.h"

#include <limits>
#include <type_traits>

#include "ops/common/simd_dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tools/rows/csv/decimals.cc"
#include <hwy/foreach_target.h>
// It must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR
/// This target cannot see a word as bytes, so it leaves every cell to the general parser.
template <typename T>
uint64_t ParseLanes(const DecimalCells& /*cells*/, char /*mark*/, T* /*numbers*/) {
  return ~uint64_t{0};
}
#else
namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::CappedTag<uint64_t, 8>;
using Words = hn::Vec<WordTag>;
template <typename T>
using TagOf = hn::Repartition<T, WordTag>;

HWY_INLINE Words Each(uint64_t word) { return hn::Set(WordTag(), word); }
HWY_INLINE Words EachByte(uint8_t byte) { return Each(0x0101010101010101U * byte); }

template <typename T, typename V>
HWY_INLINE auto As(V lanes) {
  return hn::BitCast(TagOf<T>(), lanes);
}

/// Each word has a digit in each byte, and the lowest counts most.
HWY_INLINE auto ValueOfDigits(Words digits) {
  const auto twos =
      hn::ShiftRight<8>(hn::Mul(As<uint16_t>(digits), hn::Set(TagOf<uint16_t>(), 10U << 8U | 1U)));
  const auto fours =
      hn::ShiftRight<16>(hn::Mul(As<uint32_t>(twos), hn::Set(TagOf<uint32_t>(), 100U << 16U | 1U)));
  const Words whole = hn::Add(hn::MulEven(fours, hn::Set(TagOf<uint32_t>(), 10'000)),
                              hn::ShiftRight<32>(As<uint64_t>(fours)));
  // The last bits of this number count in ones.
  const auto base = hn::Set(TagOf<double>(), 0x1p52);
  return hn::Sub(hn::Or(As<double>(whole), base), base);
}

/// Both the digits and the power of ten are exact, so one division rounds correctly. A fraction has
/// too few digits for rounding it again to a float to go wrong. As one loop this would be a chain
/// too long for the processor to overlap.
template <typename T>
uint64_t ParseLanes(const DecimalCells& cells, char mark, T* numbers) {
  const WordTag d;
  const TagOf<double> doubles;
  alignas(64) std::array<uint64_t, DecimalCells::kSize> all_digits;
  alignas(64) std::array<uint64_t, DecimalCells::kSize> all_scales;
  Words refused = Each(0);
  Words bit = hn::Shl(Each(1), hn::Iota(d, 0));
  const auto mark_byte = As<uint8_t>(EachByte(mark ^ '0'));
  for (size_t at = 0; at < DecimalCells::kSize; at += hn::Lanes(d)) {
    const Words minus = hn::VecFromMask(d, hn::Eq(hn::Load(d, &cells.heads[at]), Each('-')));
    const Words whole_size = hn::Load(d, &cells.sizes[at]);
    const Words size = hn::Add(whole_size, minus);
    const Words last = hn::Sub(size, Each(1));
    const Words inside = hn::Shl(Each(~uint64_t{0}), hn::ShiftLeft<3>(hn::AndNot(last, Each(7))));
    const Words text = hn::And(hn::Xor(hn::Load(d, &cells.tails[at]), EachByte('0')), inside);

    const Words marks = hn::And(
        As<uint64_t>(hn::VecFromMask(TagOf<uint8_t>(), hn::Eq(As<uint8_t>(text), mark_byte))),
        EachByte(1));
    const auto is_whole = hn::Eq(marks, Each(0));
    // The digits before the mark move up a byte, into its place.
    const Words through_mark =
        hn::IfThenZeroElse(is_whole, hn::Sub(hn::ShiftLeft<8>(marks), Each(1)));
    const Words digits =
        hn::Or(hn::And(through_mark, hn::ShiftLeft<8>(text)), hn::AndNot(through_mark, text));
    hn::Store(digits, d, &all_digits[at]);
    // A 1 in the mark's place, read as digits, is the power of ten.
    hn::Store(hn::IfThenElse(is_whole, Each(uint64_t{1} << 56U), marks), d, &all_scales[at]);

    const Words no_digits =
        As<uint64_t>(hn::SaturatedSub(As<uint8_t>(digits), As<uint8_t>(EachByte(9))));
    const Words lone_mark = hn::IfThenElseZero(hn::Eq(last, Each(0)), marks);
    const Words second_mark = hn::And(marks, hn::Sub(marks, Each(1)));
    const Words flaws =
        hn::Or(hn::Or(no_digits, lone_mark), hn::Or(second_mark, hn::ShiftRight<3>(last)));
    const auto is_good = hn::Or(hn::Eq(flaws, Each(0)), hn::Eq(whole_size, Each(0)));
    refused = hn::Or(refused, hn::IfThenZeroElse(is_good, bit));
    bit = hn::ShiftLeftSame(bit, static_cast<int>(hn::Lanes(d)));
  }
  for (size_t at = 0; at < DecimalCells::kSize; at += hn::Lanes(d)) {
    const auto magnitude = hn::Div(ValueOfDigits(hn::Load(d, &all_digits[at])),
                                   ValueOfDigits(hn::Load(d, &all_scales[at])));
    const Words sign = hn::IfThenElseZero(hn::Eq(hn::Load(d, &cells.heads[at]), Each('-')),
                                          Each(uint64_t{1} << 63U));
    const auto number =
        hn::IfThenElse(hn::RebindMask(doubles, hn::Eq(hn::Load(d, &cells.sizes[at]), Each(0))),
                       hn::Set(doubles, std::numeric_limits<double>::quiet_NaN()),
                       hn::Or(magnitude, As<double>(sign)));
    const hn::Rebind<T, WordTag> out;
    if constexpr (std::is_same_v<T, double>) {
      hn::StoreU(number, out, numbers + at);
    } else {
      hn::StoreU(hn::DemoteTo(out, number), out, numbers + at);
    }
  }
  return hn::GetLane(hn::SumOfLanes(d, refused));
}
#endif

uint64_t ParseFloats(const DecimalCells& cells, char mark, float* numbers) {
  return ParseLanes(cells, mark, numbers);
}

uint64_t ParseDoubles(const DecimalCells& cells, char mark, double* numbers) {
  return ParseLanes(cells, mark, numbers);
}

}  // namespace
}  // namespace coppice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice {

COPPICE_SIMD_EXPORT(ParseFloats)
COPPICE_SIMD_EXPORT(ParseDoubles)

#if HWY_ONCE
uint64_t ParseShortDecimals(const DecimalCells& cells, char mark, float* numbers) {
  return COPPICE_SIMD_DISPATCH(ParseFloats)(cells, mark, numbers);
}

uint64_t ParseShortDecimals(const DecimalCells& cells, char mark, double* numbers) {
  return COPPICE_SIMD_DISPATCH(ParseDoubles)(cells, mark, numbers);
}
#endif

}  // namespace coppice
