#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "coppice/tensor.h"

namespace coppice {

// The loops that move elements for the whole family. They know sizes, not types.

/// The rough nanoseconds that moving one element takes.
inline constexpr double kMoveCost = 0.25;

/// Runs of bytes that begin `stride` bytes apart.
template <typename Byte>
struct Runs {
  Byte* first;
  int64_t stride;
};

/// Copies `count` runs of `size` bytes.
void CopyRuns(Runs<std::byte> to, Runs<const std::byte> from, int64_t count, int64_t size);

/// For each index, copies that one of the table's `rows` runs. Throws if there is no such run.
void GatherRuns(Runs<std::byte> to, const std::byte* table, int64_t rows,
                std::span<const int64_t> indices, int64_t size);

/// Sets every element to the one at `value`.
void FillWith(Tensor& tensor, const std::byte* value);
/// Sets every element to zero, false or the empty string.
void FillWithZeros(Tensor& tensor);

inline int64_t ElementBytes(const Tensor& tensor) {
  return static_cast<int64_t>(SizeOf(tensor.dtype()));
}

/// The bytes that the dimensions from `axis` on span.
inline int64_t BytesFrom(const Tensor& tensor, int axis) {
  int64_t elements = 1;
  for (const int64_t size : std::span(tensor.shape()).subspan(axis)) elements *= size;
  // An empty tensor may have sizes of which no count of bytes can be given.
  return tensor.size() == 0 ? 0 : elements * ElementBytes(tensor);
}

/// The product of the sizes before `axis`.
inline int64_t CountBefore(const Tensor& tensor, int axis) {
  int64_t count = 1;
  for (const int64_t size : std::span(tensor.shape()).first(axis)) count *= size;
  return count;
}

/// The bytes from one index to the next along `axis`.
inline int64_t StrideOf(const Tensor& tensor, int axis) { return BytesFrom(tensor, axis + 1); }

/// A nest of loops that fills a tensor from another. Loops that can be merged are.
class StridedCopy {
 public:
  /// Adds a loop within those so far. Strides are in bytes, and `count` is positive.
  void AddLoop(int64_t count, int64_t to_stride, int64_t from_stride);
  void Run(std::byte* to, const std::byte* from, int64_t element_bytes) const;

 private:
  struct Loop {
    int64_t count;
    int64_t to_stride;
    int64_t from_stride;
  };
  static void RunLoops(std::span<const Loop> loops, std::byte* to, const std::byte* from,
                       int64_t size);

  /// Tiling takes two loops for each dimension.
  std::array<Loop, 2 * Shape::kMaxRank> loops_;
  size_t depth_ = 0;
};

}  // namespace coppice
