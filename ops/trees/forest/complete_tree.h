#pragma once

#include <array>
#include <cstdint>

#include "ops/trees/forest/flat_forest.h"

namespace coppice::forests {

/// A shallow tree filled out to a depth, by repeating each early leaf on both sides of splits that
/// may test anything. The way to a node is a number whose bit l says whether it turns right at
/// level l, and the node at the end of way w on level l has the position 2^l + w.
class CompleteTree {
 public:
  /// The way to a leaf fits in a byte.
  static constexpr int kMaxDepth = 8;

  CompleteTree(const FlatForest& forest, const FlatTree& tree, int depth) {
    nodes_[1] = tree.root();
    for (int width = 1; width < 1 << depth; width *= 2) {
      for (int position = width; position < 2 * width; ++position) {
        const int32_t node = nodes_[position];
        nodes_[position + width] = node < 0 ? node : forest.child(tree, node, false);
        nodes_[position + 2 * width] = node < 0 ? node : forest.child(tree, node, true);
      }
    }
  }

  /// A split or a leaf, as `FlatTree` knows them.
  int32_t operator[](int position) const { return nodes_[position]; }

 private:
  std::array<int32_t, 2 << kMaxDepth> nodes_;
};

}  // namespace coppice::forests
