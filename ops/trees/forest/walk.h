#pragma once

// What a split means. Every tuned kernel must send every row where these do. `Node` is a `TreeNode`
// or a `Split`.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "ops/trees/forest/forest.h"

namespace coppice {

template <typename Node>
bool IsMissing(const Node& node, double value) {
  return std::isnan(value) || (node.zero_is_missing && std::abs(value) <= TreeNode::kZeroBound);
}

/// Whether a test of a set looks a value up at all.
inline bool IsCategory(TreeNode::Test test, double value) {
  return (test == TreeNode::Test::kInSet ? value >= 0 : value > -1) && value < 0x1p31;
}

template <typename Node>
bool GoesLeft(const Node& node, double value) {
  using Test = TreeNode::Test;
  if (IsMissing(node, value)) return node.missing_goes_left;
  if (node.test == Test::kLessOrEqual) return value <= node.threshold;
  if (node.test == Test::kLess) return value < node.threshold;
  return IsCategory(node.test, value) &&
         std::ranges::binary_search(node.categories, static_cast<int32_t>(value));
}

}  // namespace coppice
