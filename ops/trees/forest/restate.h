#pragma once

// What the fusions share that have a forest test the columns which its features were made from.

#include <cstdint>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "ops/trees/forest/forest.h"
#include "ops/trees/forest/walk.h"

namespace coppice::forests {

/// Numbers distinct items from 0, in the order in which they came.
template <typename T>
class Numbering {
 public:
  int32_t Of(const T& item) {
    const auto [entry, is_new] = numbers_.try_emplace(item, items_.size());
    if (is_new) items_.push_back(item);
    return entry->second;
  }
  const std::vector<T>& items() const { return items_; }

 private:
  std::vector<T> items_;
  std::map<T, int32_t> numbers_;
};

template <typename Visit>
void ForEachSplit(Forest& forest, const Visit& visit) {
  for (Tree& tree : forest.trees) {
    for (TreeNode& node : tree.nodes) {
      if (!node.is_leaf()) visit(node);
    }
  }
}

inline void SendAll(TreeNode& split, bool left) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  split.test = left ? TreeNode::Test::kLessOrEqual : TreeNode::Test::kLess;
  split.threshold = left ? kInfinity : -kInfinity;
  split.missing_goes_left = left;
  split.categories.clear();
}

/// Turns a split on a feature that is `on` for one id, and `off` for all others, into one on ids.
inline void RestateOnId(TreeNode& split, int32_t id, double off, double on) {
  const bool others_go_left = GoesLeft(split, off);
  if (others_go_left == GoesLeft(split, on)) return SendAll(split, others_go_left);
  if (others_go_left) std::swap(split.left, split.right);
  split.test = TreeNode::Test::kInSet;
  split.missing_goes_left = false;
  split.zero_is_missing = false;
  split.categories = {id};
}

}  // namespace coppice::forests
