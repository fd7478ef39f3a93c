#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace coppice {

// The arithmetic that several ops share. Integers wrap, and NaN spreads.

template <typename T>
constexpr bool IsNan(T x) {
  return std::floating_point<T> && x != x;  // NOLINT(misc-redundant-expression)
}

/// The value in a type whose overflow is defined.
template <typename T>
constexpr auto Wrapping(T x) {
  if constexpr (std::signed_integral<T>) {
    return static_cast<std::make_unsigned_t<T>>(x);
  } else {
    return x;
  }
}

inline constexpr auto kPlus = []<typename T>(T x, T y) -> T { return Wrapping(x) + Wrapping(y); };
inline constexpr auto kMinus = []<typename T>(T x, T y) -> T { return Wrapping(x) - Wrapping(y); };
inline constexpr auto kTimes = []<typename T>(T x, T y) -> T { return Wrapping(x) * Wrapping(y); };
inline constexpr auto kNegate = []<typename T>(T x) -> T { return -Wrapping(x); };

inline constexpr auto kLarger = []<typename T>(T x, T y) -> T {
  const T larger = x < y ? y : x;
  return IsNan(y) ? y : larger;
};
inline constexpr auto kSmaller = []<typename T>(T x, T y) -> T {
  const T smaller = y < x ? y : x;
  return IsNan(y) ? y : smaller;
};

inline constexpr auto kBoth = [](bool x, bool y) -> bool { return x & y; };
inline constexpr auto kEither = [](bool x, bool y) -> bool { return x | y; };

/// Combines `count` elements. A long run goes in interleaved parts, which the compiler vectorizes.
template <typename T, typename Combine>
[[gnu::always_inline]] inline T FoldRun(const T* x, int64_t count, T identity, Combine combine) {
  constexpr int64_t kParts = 64 / sizeof(T);
  T result = identity;
  int64_t i = 0;
  if (count >= 2 * kParts) {
    std::array<T, kParts> parts;
    parts.fill(identity);
    for (; i + kParts <= count; i += kParts) {
#pragma GCC unroll 4  // Once vectorized, these are four registers.
      for (int64_t k = 0; k < kParts; ++k) parts[k] = combine(parts[k], x[i + k]);
    }
    for (const T part : parts) result = combine(result, part);
  }
  for (; i < count; ++i) result = combine(result, x[i]);
  return result;
}

}  // namespace coppice
