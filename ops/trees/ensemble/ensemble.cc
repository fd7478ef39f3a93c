#include "ops/trees/ensemble/ensemble.h"

#include <algorithm>
#include <utility>

#include "runtime/fail.h"

namespace coppice {
namespace {

void LowerSplit(const EnsembleNode& node, FeatureMap feature_of, TreeNode& lowered) {
  const EnsembleNode::Split& split = node.split;
  Require(split.feature >= 0 && split.dimension >= 0, "there is no dimension {} of feature {}",
          split.dimension, split.feature);
  lowered.feature = feature_of(split.feature, split.dimension);
  if (node.kind == EnsembleNode::Kind::kInequality) {
    lowered.threshold = split.threshold;
    return;
  }
  if (split.threshold < 0)
    Fail(ErrorCode::kUnsupported, "a forest cannot test for the category {}", split.threshold);
  lowered.test = TreeNode::Test::kInSet;
  lowered.categories = {split.threshold};
}

Tree LowerTree(const EnsembleTree& nodes, float weight, int64_t width, FeatureMap feature_of) {
  const std::vector<int32_t> order = BreadthFirst(nodes);
  Tree tree;
  tree.nodes.resize(order.size());
  int32_t next_child = 1;
  for (size_t i = 0; i < order.size(); ++i) {
    const EnsembleNode& node = nodes[order[i]];
    TreeNode& lowered = tree.nodes[i];
    if (node.is_leaf()) {
      const std::span<const float> logits = node.value();
      Require(std::ssize(logits) == width, "expected {} logits in node {}, got {}", width, order[i],
              logits.size());
      tree.values.resize(i * width);
      for (const float logit : logits) tree.values.push_back(weight * logit);
      lowered.leaf_number = order[i];
    } else {
      LowerSplit(node, feature_of, lowered);
      lowered.left = next_child++;
      lowered.right = next_child++;
    }
  }
  return tree;
}

}  // namespace

std::vector<int32_t> BreadthFirst(const EnsembleTree& tree) {
  std::vector<int32_t> order;
  order.reserve(tree.size());
  std::vector<bool> reached(tree.size());
  const auto reach = [&](int32_t id) {
    Require(0 <= id && id < std::ssize(tree), "there is no node {} among {}", id, tree.size());
    Require(!reached[id], "there is more than one way to node {}", id);
    reached[id] = true;
    order.push_back(id);
  };
  reach(0);
  for (size_t next = 0; next < order.size();) {
    const int32_t id = order[next++];
    if (tree[id].is_leaf()) continue;
    Require(tree[id].is_split(), "node {} is neither a leaf nor a split on buckets", id);
    reach(tree[id].split.left);
    reach(tree[id].split.right);
  }
  return order;
}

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
