#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "ops/trees/growing/gradient_pair.h"

namespace coppice {

// These loops check no bucket. They add in the order of the rows, so a histogram's bits do not
// depend on how its rows are divided among calls.

using HistogramCell = GradientPair<double>;

/// A bucket as its cell's distance from the first, which saves two instructions for each row.
struct CellOffset {
  uint32_t bytes;
};

inline HistogramCell& CellOf(HistogramCell* cells, size_t bucket) { return cells[bucket]; }
inline HistogramCell& CellOf(HistogramCell* cells, CellOffset offset) {
  return *reinterpret_cast<HistogramCell*>(reinterpret_cast<std::byte*>(cells) + offset.bytes);
}

/// One load, one addition and one store for both numbers.
template <typename Real>
inline void AddToCell(const GradientPair<Real>& pair, HistogramCell& cell) {
  using Doubles [[gnu::vector_size(sizeof(HistogramCell))]] = double;
  Doubles sum;
  std::memcpy(&sum, &cell, sizeof(sum));
  sum += Doubles{pair.gradient, pair.hessian};
  std::memcpy(&cell, &sum, sizeof(sum));
}

/// Adds each row's pair to the cell of its bucket.
template <typename Bucket, typename Real>
void AddToHistogram(const Bucket* buckets, size_t rows, const GradientPair<Real>* pairs,
                    HistogramCell* cells) {
  static_assert(std::endian::native == std::endian::little);
  using Bits = std::conditional_t<std::is_integral_v<Bucket>, Bucket, uint32_t>;
  constexpr size_t kGroup = 16;
  constexpr size_t kPerWord = sizeof(uint64_t) / sizeof(Bucket);
  const size_t in_groups = rows / kGroup * kGroup;
  for (size_t first = 0; first < in_groups; first += kGroup) {
    // Reading many buckets first, as whole words, keeps those loads from waiting on the stores.
    std::array<uint64_t, kGroup / kPerWord> words;
#pragma GCC unroll 16
    for (size_t i = 0; i < words.size(); ++i) {
      uint64_t word = 0;
      std::memcpy(&word, buckets + first + i * kPerWord, sizeof(word));
      asm volatile("" : "+r"(word));  // Or the compiler moves the load back among them.
      words[i] = word;
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kGroup; ++i) {
      const uint64_t bits = words[i / kPerWord] >> (i % kPerWord * 8 * sizeof(Bucket));
      const Bucket bucket{static_cast<Bits>(bits)};
      AddToCell(pairs[first + i], CellOf(cells, bucket));
    }
  }
  for (size_t i = in_groups; i < rows; ++i) AddToCell(pairs[i], CellOf(cells, buckets[i]));
}

}  // namespace coppice
