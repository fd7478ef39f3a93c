#pragma once

#include <cstdint>

#include "ops/trees/growing/histogram.h"

namespace coppice {

/// Writes where cell `first_cells[i] + buckets[i]` is, for each i below `count`. False if a bucket
/// is outside `[0, bucket_count)`.
bool FindCellOffsets(const uint32_t* first_cells, const int32_t* buckets, int64_t count,
                     uint32_t bucket_count, CellOffset* offsets);

}  // namespace coppice
