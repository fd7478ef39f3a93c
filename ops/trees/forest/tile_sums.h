#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/trees/forest/value_list.h"

namespace coppice::forests {

/// The leaves that some rows reached in some trees. Each row's are `stride` after the last's.
struct TileLeaves {
  const uint32_t* leaves;
  size_t trees;
  size_t stride;
};

/// Where the first row's leaves go in a list of the leaves' type, and how far apart rows are.
struct TileOutputs {
  void* data;
  size_t first;
  size_t stride;
};

/// Adds leaves of `width` values to each row's outputs, in the trees' order.
void AddTile(const ValueList& values, size_t width, TileLeaves tile, size_t rows,
             TileOutputs outputs);

}  // namespace coppice::forests
