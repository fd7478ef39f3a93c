#pragma once

#include <optional>
#include <vector>

#include "ops/array/sizes.h"
#include "runtime/passes/program.h"

namespace coppice {

/// An element of a tensor that a graph computes from shapes.
struct TracedIndex {
  int64_t value = kNotKnown;
  /// If the value is not known: it may be known to be the size of this tensor along this axis.
  Output tensor = {};
  int axis = -1;
};

/// Follows a short int32 or int64 tensor back through the ops that take shapes apart and put them
/// together. Gives nothing if the number of its elements is open or past `IndexList::kMost`.
std::optional<std::vector<TracedIndex>> TraceIndices(const Program& program, Output output);
/// The same for an output of a node that need not be in the program yet.
std::optional<std::vector<TracedIndex>> TraceIndices(const NodeInfo& node, int output);

/// The earliest tensor that is sure to have as many rows as `output`, which has a dimension.
Output RowSource(const Program& program, Output output);

}  // namespace coppice
