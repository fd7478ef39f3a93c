#include "ops/trees/forest/encoding.h"

#include <array>

#include "ops/trees/forest/flat_forest.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

using namespace forests;

class Encoder {
 public:
  explicit Encoder(const Forest& forest) : forest_(forest) {
    Require(forest.leaf_width >= 1, "a leaf must have a value, got the width {}",
            forest.leaf_width);
    for (const Tree& tree : forest.trees) AddTree(tree);
  }

  std::vector<Tensor> Arrays() const {
    return {Tensor::Scalar(forest_.feature_count),
            Tensor::Of(forest_.base),
            Tensor::Of(tree_splits_),
            Tensor::Of(tree_outputs_),
            Tensor::Of(features_),
            Tensor::Of(tests_),
            Tensor::Of(thresholds_),
            Tensor::Of(children_, {std::ssize(features_), 2}),
            Tensor::Of(split_covers_),
            Tensor::Of(set_sizes_),
            Tensor::Of(set_members_),
            Tensor::Of(values_, {std::ssize(leaf_numbers_), forest_.leaf_width}),
            Tensor::Of(leaf_numbers_),
            Tensor::Of(leaf_covers_)};
  }

 private:
  void AddTree(const Tree& tree) {
    constexpr int64_t kUnreached = -1;
    const size_t size = tree.nodes.size();
    const size_t width = forest_.leaf_width;
    Require(size > 0 && tree.values.size() == size * width,
            "tree {} must have a root and {} values a node, got {} nodes and {} values",
            tree_splits_.size(), width, size, tree.values.size());
    // The place in `children_` that waits for each node's number.
    std::vector<int64_t> link_to(size, kUnreached);
    int32_t splits = 0;
    int32_t leaves = 0;
    for (size_t i = 0; i < size; ++i) {
      if (i > 0 && link_to[i] == kUnreached) continue;
      const TreeNode& node = tree.nodes[i];
      const int32_t number = node.is_leaf() ? ~leaves++ : splits++;
      if (i > 0) children_[link_to[i]] = number;
      if (node.is_leaf()) {
        AddLeaf(node, std::span(tree.values).subspan(i * width, width));
        continue;
      }
      AddSplit(node);
      for (const int32_t signed_child : {node.left, node.right}) {
        const auto child = static_cast<size_t>(signed_child);
        Require(i < child && child < size && link_to[child] == kUnreached,
                "node {} of tree {} has the child {}, which must be a later node with no other "
                "parent",
                i, tree_splits_.size(), signed_child);
        link_to[child] = std::ssize(children_);
        children_.push_back(0);
      }
    }
    tree_splits_.push_back(splits);
    tree_outputs_.push_back(tree.first_output);
  }

  void AddSplit(const TreeNode& node) {
    features_.push_back(node.feature);
    tests_.push_back(static_cast<uint8_t>(node.test) |
                     (node.missing_goes_left ? kMissingGoesLeftBit : 0) |
                     (node.zero_is_missing ? kZeroIsMissingBit : 0));
    thresholds_.push_back(IsSetTest(node.test) ? 0 : node.threshold);
    if (forest_.has_cover) split_covers_.push_back(static_cast<float>(node.cover));
    if (!IsSetTest(node.test)) return;
    set_sizes_.push_back(static_cast<int32_t>(node.categories.size()));
    set_members_.insert(set_members_.end(), node.categories.begin(), node.categories.end());
  }

  void AddLeaf(const TreeNode& node, std::span<const float> values) {
    for (const float value : values) values_.push_back(value);
    leaf_numbers_.push_back(node.leaf_number);
    if (forest_.has_cover) leaf_covers_.push_back(static_cast<float>(node.cover));
  }

  const Forest& forest_;
  std::vector<int32_t> tree_splits_, tree_outputs_, features_, children_, set_sizes_, set_members_,
      leaf_numbers_;
  std::vector<uint8_t> tests_;
  std::vector<double> thresholds_;
  std::vector<float> split_covers_, values_, leaf_covers_;
};

Tree DecodeTree(const FlatForest& forest, const FlatTree& flat) {
  const auto position = [&](int32_t node) { return node >= 0 ? node : flat.splits + ~node; };
  const size_t size = 2 * static_cast<size_t>(flat.splits) + 1;
  const size_t width = forest.leaf_width();
  Tree tree = {std::vector<TreeNode>(size), std::vector<float>(size * width), flat.first_output};
  for (int32_t i = ~flat.splits; i < flat.splits; ++i) {
    TreeNode& node = tree.nodes[position(i)];
    if (i < 0) {
      node.leaf_number = forest.leaf_number(flat, i);
      std::ranges::copy(forest.values(flat, i), &tree.values[position(i) * width]);
    } else {
      const Split split = forest.split(flat.first_split + i);
      node = {.left = position(forest.child(flat, i, false)),
              .right = position(forest.child(flat, i, true)),
              .feature = split.feature,
              .test = split.test,
              .missing_goes_left = split.missing_goes_left,
              .zero_is_missing = split.zero_is_missing,
              .threshold = split.threshold,
              .categories = {split.categories.begin(), split.categories.end()}};
    }
    if (forest.has_cover()) node.cover = forest.cover(flat, i);
  }
  return tree;
}

}  // namespace

std::span<const std::string_view> ForestInputNames() {
  static constexpr std::array<std::string_view, kForestArrayCount> kNames = {
      "feature_count",  "base",        "tree_splits",      "tree_outputs",
      "split_features", "split_tests", "split_thresholds", "split_children",
      "split_covers",   "set_sizes",   "set_members",      "leaf_values",
      "leaf_numbers",   "leaf_covers"};
  return kNames;
}

std::vector<Tensor> EncodeForest(const Forest& forest) { return Encoder(forest).Arrays(); }

Forest DecodeForest(std::span<const Tensor> arrays) {
  const FlatForest flat(arrays);
  Forest forest = {.feature_count = flat.feature_count(),
                   .leaf_width = flat.leaf_width(),
                   .base = {flat.base().begin(), flat.base().end()},
                   .trees = {},
                   .has_cover = flat.has_cover()};
  for (const FlatTree& tree : flat.trees()) forest.trees.push_back(DecodeTree(flat, tree));
  return forest;
}

}  // namespace coppice
