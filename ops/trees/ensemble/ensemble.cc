#include "ops/trees/ensemble/ensemble.h"

#include <algorithm>
#include <utility>

#include "runtime/fail.h"

namespace coppice {
namespace {

TreeNode LowerSplit(const EnsembleNode& node, FeatureMap feature_of) {
  const EnsembleNode::Split& split = node.split;
  Require(split.feature >= 0 && split.dimension >= 0, "there is no dimension {} of feature {}",
          split.dimension, split.feature);
  TreeNode lowered{.feature = feature_of(split.feature, split.dimension)};
  if (node.kind == EnsembleNode::Kind::kInequality) {
    lowered.threshold = split.threshold;
    return lowered;
  }
  if (split.threshold < 0)
    Fail(ErrorCode::kUnsupported, "a forest cannot test for the category {}", split.threshold);
  lowered.test = TreeNode::Test::kInSet;
  lowered.categories = {split.threshold};
  return lowered;
}

Tree LowerTree(const EnsembleTree& nodes, float weight, int64_t width, FeatureMap feature_of) {
  // Breadth first, which puts parents before their children.
  std::vector<int32_t> order;
  std::vector<bool> reached(nodes.size());
  const auto reach = [&](int32_t id) {
    Require(0 <= id && id < std::ssize(nodes), "there is no node {} among {}", id, nodes.size());
    Require(!reached[id], "there is more than one way to node {}", id);
    reached[id] = true;
    order.push_back(id);
    return static_cast<int32_t>(order.size() - 1);
  };
  Tree tree;
  for (reach(0); tree.nodes.size() < order.size();) {
    const int32_t id = order[tree.nodes.size()];
    const EnsembleNode& node = nodes[id];
    if (node.is_leaf()) {
      Require(std::ssize(node.value()) == width, "expected {} logits in node {}, got {}", width, id,
              node.value().size());
      tree.values.resize(tree.nodes.size() * width);
      for (const float logit : node.value()) tree.values.push_back(weight * logit);
      tree.nodes.push_back({.leaf_number = id});
      continue;
    }
    Require(node.is_split(), "node {} is neither a leaf nor a split on buckets", id);
    TreeNode& split = tree.nodes.emplace_back(LowerSplit(node, feature_of));
    split.left = reach(node.split.left);
    split.right = reach(node.split.right);
  }
  return tree;
}

}  // namespace

const EnsembleTree& Ensemble::tree(int64_t index) const {
  Require(0 <= index && index < std::ssize(trees), "there is no tree {} among {}", index,
          trees.size());
  return *trees[index];
}

float Ensemble::weight(int64_t index) const {
  Require(0 <= index && index < std::ssize(weights), "tree {} has no weight", index);
  return weights[index];
}

const TreeGrowth& Ensemble::growth_of(int64_t index) const {
  Require(0 <= index && index < std::ssize(tree_growth), "tree {} has no tree_metadata", index);
  return *tree_growth[index];
}

Forest ToForest(const Ensemble& ensemble, int64_t logits_dimension, FeatureMap feature_of) {
  Require(logits_dimension >= 1 && std::in_range<int32_t>(logits_dimension),
          "a forest cannot have {} logits", logits_dimension);
  Forest forest;
  for (int64_t t = 0; t < std::ssize(ensemble.trees); ++t) {
    const float weight = ensemble.weight(t);
    forest.trees.push_back(At(fmt::format("tree {}", t), [&] {
      return LowerTree(ensemble.tree(t), weight, logits_dimension, feature_of);
    }));
    for (const TreeNode& node : forest.trees.back().nodes) {
      if (!node.is_leaf()) forest.feature_count = std::max(forest.feature_count, node.feature + 1);
    }
  }
  forest.leaf_width = static_cast<int32_t>(logits_dimension);
  forest.base.resize(logits_dimension);
  return forest;
}

}  // namespace coppice
