#pragma once

// A forest in a graph: the constant inputs that follow `features` in every Forest op. This is file
// format.
//
// The splits of all trees make one list and their leaves another, tree after tree. A tree of n
// splits has n + 1 leaves, and its root is its first split, or else its only leaf. V is
// float32 or float64.
//
//   feature_count     int32    []
//   base              V        [outputs]        where each output starts
//   tree_splits       int32    [trees]          how many splits a tree has
//   tree_outputs      int32    [trees]          the first of the outputs that its leaves add to
//   split_features    int32    [splits]
//   split_tests       uint8    [splits]         a `TreeNode::Test`, plus 16 if a missing value goes
//                                               left, plus 32 if zero counts as missing
//   split_thresholds  float64  [splits]         not NaN; 0 where the test is of a set
//   split_children    int32    [splits, 2]      left and right, counted within the tree: a later
//                                               split as i, or a leaf as -1 - i
//   split_covers      float32  [splits] or [0]
//   set_sizes         int32    [sets]           one for each split that tests a set, in their order
//   set_members       int32    [members]        set after set, each in rising order from 0 or more
//   leaf_values       V        [leaves, width]
//   leaf_numbers      int32    [leaves]
//   leaf_covers       float32  [leaves] or [0]  both covers are empty if the forest has none

#include <span>
#include <string_view>
#include <vector>

#include "coppice/tensor.h"
#include "ops/trees/forest/forest.h"

namespace coppice {

/// The names of the inputs that follow `features`.
std::span<const std::string_view> ForestInputNames();

/// Makes the values of those inputs, a tree at a time.
class ForestEncoder {
 public:
  ForestEncoder(int32_t feature_count, const Tensor& base, bool has_cover);

  /// A tree that is refused leaves no trace.
  void AddTree(const Tree& tree);
  /// The trees go with them.
  std::vector<Tensor> TakeArrays();

 private:
  void AddSplit(const TreeNode& node);
  void AddLeaf(const TreeNode& node, std::span<const double> values);

  int32_t feature_count_;
  Tensor base_;
  bool has_cover_;
  size_t leaf_width_ = 1;
  std::vector<int32_t> tree_splits_, tree_outputs_, features_, children_, set_sizes_, set_members_,
      leaf_numbers_;
  std::vector<uint8_t> tests_;
  std::vector<double> thresholds_, double_values_;
  std::vector<float> split_covers_, float_values_, leaf_covers_;
};

std::vector<Tensor> EncodeForest(const Forest& forest);

/// Throws unless the arrays are a sound forest. A tree's splits come before its leaves.
Forest DecodeForest(std::span<const Tensor> arrays);

}  // namespace coppice
