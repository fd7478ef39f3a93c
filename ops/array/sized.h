#pragma once

#include <optional>
#include <string_view>

#include "ops/array/sizes.h"

namespace coppice {

// Reshape, Fill, Tile and BroadcastTo have two inputs, one of them a vector of sizes. Graphs often
// compute that vector only to put the batch size first. So each of these ops has a fused twin, such
// as FillRows, in which the vector is a constant and a third input gives the number of rows.

inline constexpr int kRowsInput = 2;

/// The sizes that an op or its twin is given. As in TensorFlow, a scalar counts as a vector.
inline IndexList GivenSizes(const Context& context, int input, std::string_view what) {
  const Tensor& vector = context.input(input);
  if (vector.rank() > 1) RequireRank(vector.shape(), 1, what);
  IndexList sizes(vector, what);
  if (context.input_count() > kRowsInput) sizes[0] = context.input(kRowsInput).dim(0);
  return sizes;
}

/// What planning can tell of them.
inline std::optional<IndexList> KnownSizes(const NodeInfo& node, int input) {
  std::optional<IndexList> sizes = KnownIndices(node, input);
  if (sizes && node.input_count() > kRowsInput) (*sizes)[0] = kNotKnown;
  return sizes;
}

/// Adds `op`, its twin and the fusion from one to the other. `twin` needs only what differs: its
/// name, summary, inputs, attributes and rule for rows.
void AddWithRowsTwin(Registry& registry, const Op& op, Op twin);

}  // namespace coppice
