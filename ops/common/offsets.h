#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "ops/common/indices.h"

namespace coppice {

// Offsets say where each row starts in a flat list, and where the last one ends.

/// The elements of `splits`, which must go up from 0 to `count`, or be none.
inline std::span<const int64_t> CheckedOffsets(const RunContext& context, const Tensor& splits,
                                               int64_t count) {
  RequireRank(splits.shape(), 1, "the row splits");
  const auto offsets = Indices(context, splits);
  Require(offsets.empty() ||
              (offsets.front() == 0 && offsets.back() == count && std::ranges::is_sorted(offsets)),
          "the row splits must go up from 0 to {}", count);
  return offsets;
}

/// Makes an output of type int32 or int64 a copy of `offsets`.
inline void OutputOffsets(Context& context, int output, std::span<const int64_t> offsets) {
  Tensor& splits = context.Allocate(output, {std::ssize(offsets)});
  if (splits.dtype() == DType::kInt64) {
    std::ranges::copy(offsets, splits.mutable_values<int64_t>().begin());
  } else if (!offsets.empty()) {
    Require(std::in_range<int32_t>(offsets.back()), "{} values are too many for int32 row splits",
            offsets.back());
    std::ranges::copy(offsets, splits.mutable_values<int32_t>().begin());
  }
}

}  // namespace coppice
