#pragma once

// A forest in a graph: the constant inputs that follow `features` in every Forest op. This is file
// format.
//
// The splits of all trees make one list and their leaves another, tree after tree. A tree of n
// splits has n + 1 leaves, and its root is its first split, or else its only leaf.
//
//   feature_count     int32    []
//   base              float32  [outputs]        where each output starts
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
//   leaf_values       float32  [leaves, width]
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

/// The values of those inputs. Nodes that no root reaches are left out.
std::vector<Tensor> EncodeForest(const Forest& forest);

/// Throws unless the arrays are a sound forest. A tree's splits come before its leaves.
Forest DecodeForest(std::span<const Tensor> arrays);

}  // namespace coppice
