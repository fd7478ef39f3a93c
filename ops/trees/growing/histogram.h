#pragma once

#include <cstddef>
#include <cstring>
#include <span>

#include "ops/trees/growing/gradient_pair.h"

namespace coppice {

// These loops check no bucket. They add in the order of the rows, so a histogram's bits do not
// depend on how its rows are divided among calls.

using HistogramCell = GradientPair<double>;

/// One load, one addition and one store for both numbers.
template <typename Real>
inline void AddToCell(const GradientPair<Real>& pair, HistogramCell& cell) {
  using Doubles [[gnu::vector_size(sizeof(HistogramCell))]] = double;
  Doubles sum;
  std::memcpy(&sum, &cell, sizeof(sum));
  sum += Doubles{pair.gradient, pair.hessian};
  std::memcpy(&cell, &sum, sizeof(sum));
}

/// Adds `pairs[i]` to `cells[bucket_of(i)]` for each i below `count`.
template <typename Real, typename BucketOf>
inline void ScatterPairs(size_t count, const BucketOf& bucket_of, const GradientPair<Real>* pairs,
                         HistogramCell* cells) {
  const size_t in_fours = count / 4 * 4;
  for (size_t i = 0; i < in_fours; i += 4) {
    // Reading the buckets first keeps those loads from waiting on the stores.
    const size_t a = bucket_of(i);
    const size_t b = bucket_of(i + 1);
    const size_t c = bucket_of(i + 2);
    const size_t d = bucket_of(i + 3);
    AddToCell(pairs[i], cells[a]);
    AddToCell(pairs[i + 1], cells[b]);
    AddToCell(pairs[i + 2], cells[c]);
    AddToCell(pairs[i + 3], cells[d]);
  }
  for (size_t i = in_fours; i < count; ++i) AddToCell(pairs[i], cells[bucket_of(i)]);
}

/// Adds each row's pair to the cell of its bucket.
template <typename Bucket, typename Real>
void AddToHistogram(const Bucket* buckets, size_t rows, const GradientPair<Real>* pairs,
                    HistogramCell* cells) {
  ScatterPairs(rows, [=](size_t i) { return buckets[i]; }, pairs, cells);
}

/// The same for the listed rows. `pairs[i]` belongs to `rows[i]`: gathered once, the pairs serve
/// every feature.
template <typename Bucket, typename Row, size_t Extent, typename Real>
void AddToHistogram(const Bucket* buckets, std::span<Row, Extent> rows,
                    const GradientPair<Real>* pairs, HistogramCell* cells) {
  ScatterPairs(rows.size(), [=](size_t i) { return buckets[rows[i]]; }, pairs, cells);
}

}  // namespace coppice
