#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

namespace coppice {

/// The bits of a float that is not NaN, changed so that they sort as unsigned numbers.
template <typename Bits, typename Float>
Bits SortableBits(Float value) {
  constexpr unsigned kSign = 8 * sizeof(Bits) - 1;
  // Adding 0 makes the two zeros one.
  const auto bits = std::bit_cast<Bits>(value + Float{0});
  return bits ^ (-(bits >> kSign) | Bits{1} << kSign);
}

/// Sorts `from` into `to`, stably, by the 32 bits of `key(item)`, or with one digit by its low 11.
/// It leaves `from` in no useful order. Both have the same size, which is below 2^32.
template <typename Item, unsigned Digits = 3, typename Key>
void RadixSort(std::span<Item> from, std::span<Item> to, const Key& key) {
  static_assert(Digits == 1 || Digits == 3);
  constexpr unsigned kBits = 11;
  constexpr uint32_t kMask = (1U << kBits) - 1;
  std::array<std::array<uint32_t, kMask + 1>, Digits> starts{};
  for (const Item& item : from) {
    const uint32_t bits = key(item);
#pragma GCC unroll 3
    for (unsigned digit = 0; digit < Digits; ++digit)
      ++starts[digit][bits >> digit * kBits & kMask];
  }
#pragma GCC unroll 3
  for (unsigned digit = 0; digit < starts.size(); ++digit) {
    auto& next = starts[digit];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    const auto take_place = [&](const Item& item) {
      return next[key(item) >> digit * kBits & kMask]++;
    };
    // A counter is often the one just used, so reading it waits for every earlier store's address.
    // Taking several places before storing to any of them halves the time.
    std::array<uint32_t, 8> places;
    size_t done = 0;
    for (; done + places.size() <= from.size(); done += places.size()) {
#pragma GCC unroll 8
      for (size_t i = 0; i < places.size(); ++i) places[i] = take_place(from[done + i]);
#pragma GCC unroll 8
      for (size_t i = 0; i < places.size(); ++i) to[places[i]] = from[done + i];
    }
    for (const Item& item : from.subspan(done)) to[take_place(item)] = item;
    std::swap(from, to);
  }
}

}  // namespace coppice
