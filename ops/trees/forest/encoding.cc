#include "ops/trees/forest/encoding.h"

#include <algorithm>
#include <array>
#include <utility>

#include "ops/trees/forest/flat_forest.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

using namespace forests;

/// The nodes that the root reaches, level by level.
std::vector<int32_t> ReachedNodes(const Tree& tree, size_t number) {
  std::vector<int32_t> order = {0};
  order.reserve(tree.nodes.size());
  std::vector<bool> reached(tree.nodes.size());
  for (size_t next = 0; next < order.size(); ++next) {
    const TreeNode& node = tree.nodes[order[next]];
    if (node.is_leaf()) continue;
    for (const int32_t child : {node.left, node.right}) {
      Require(0 < child && child < std::ssize(reached) && !reached[child],
              "node {} of tree {} has the child {}, which must be a node with no other parent",
              order[next], number, child);
      reached[child] = true;
      order.push_back(child);
    }
  }
  return order;
}

/// A tensor that takes over the list's memory.
template <typename T>
Tensor TakeTensor(std::vector<T>& list, const Shape& shape) {
  const auto owner = std::make_shared<const std::vector<T>>(std::exchange(list, {}));
  return owner->empty() ? Tensor(kDTypeOf<T>, shape)
                        : Tensor::Borrow(kDTypeOf<T>, shape, owner->data(), owner);
}

template <typename T>
Tensor TakeTensor(std::vector<T>& list) {
  return TakeTensor(list, {std::ssize(list)});
}

Tree DecodeTree(const FlatForest& forest, const FlatTree& flat) {
  const auto position = [&](int32_t node) { return node >= 0 ? node : flat.splits + ~node; };
  const size_t size = 2 * static_cast<size_t>(flat.splits) + 1;
  const size_t width = forest.leaf_width();
  Tree tree = {std::vector<TreeNode>(size), std::vector<double>(size * width), flat.first_output};
  for (int32_t i = ~flat.splits; i < flat.splits; ++i) {
    TreeNode& node = tree.nodes[position(i)];
    if (i < 0) {
      node.leaf_number = forest.leaf_number(flat, i);
      for (int32_t k = 0; k < forest.leaf_width(); ++k)
        tree.values[position(i) * width + k] = forest.value(flat, i, k);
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

ForestEncoder::ForestEncoder(int32_t feature_count, const Tensor& base, bool has_cover)
    : feature_count_(feature_count), base_(base.Owning()), has_cover_(has_cover) {
  Require(base.dtype() == DType::kFloat32 || base.dtype() == DType::kFloat64,
          "a forest's base must be float32 or float64, got {}", base.dtype());
}

void ForestEncoder::AddTree(const Tree& tree) {
  const size_t size = tree.nodes.size();
  const size_t number = tree_splits_.size();
  Require(size > 0, "tree {} has no root", number);
  const size_t width = number > 0 ? leaf_width_ : std::max<size_t>(tree.values.size() / size, 1);
  Require(tree.values.size() == size * width,
          "tree {} must have {} values a node, got {} nodes and {} values", number, width, size,
          tree.values.size());
  const std::vector<int32_t> order = ReachedNodes(tree, number);
  leaf_width_ = width;
  int32_t splits = 0;
  int32_t leaves = 0;
  for (const int32_t position : order) {
    const TreeNode& node = tree.nodes[position];
    // In this order, the nodes after the root are the children of one split after another.
    const int32_t link = node.is_leaf() ? ~leaves++ : splits++;
    if (position > 0) children_.push_back(link);
    if (node.is_leaf()) {
      AddLeaf(node, std::span(tree.values).subspan(position * width, width));
    } else {
      AddSplit(node);
    }
  }
  tree_splits_.push_back(splits);
  tree_outputs_.push_back(tree.first_output);
}

void ForestEncoder::AddSplit(const TreeNode& node) {
  features_.push_back(node.feature);
  tests_.push_back(static_cast<uint8_t>(node.test) |
                   (node.missing_goes_left ? kMissingGoesLeftBit : 0) |
                   (node.zero_is_missing ? kZeroIsMissingBit : 0));
  thresholds_.push_back(IsSetTest(node.test) ? 0 : node.threshold);
  if (has_cover_) split_covers_.push_back(static_cast<float>(node.cover));
  if (!IsSetTest(node.test)) return;
  std::vector<int32_t> set = node.categories;
  std::ranges::sort(set);
  set.erase(std::unique(set.begin(), set.end()), set.end());
  set_sizes_.push_back(static_cast<int32_t>(set.size()));
  set_members_.insert(set_members_.end(), set.begin(), set.end());
}

void ForestEncoder::AddLeaf(const TreeNode& node, std::span<const double> values) {
  for (const double value : values) {
    if (base_.dtype() == DType::kFloat64) {
      double_values_.push_back(value);
    } else {
      float_values_.push_back(static_cast<float>(value));
    }
  }
  leaf_numbers_.push_back(node.leaf_number);
  if (has_cover_) leaf_covers_.push_back(static_cast<float>(node.cover));
}

std::vector<Tensor> ForestEncoder::TakeArrays() {
  const Shape children = {std::ssize(features_), 2};
  const Shape values = {std::ssize(leaf_numbers_), static_cast<int64_t>(leaf_width_)};
  return {Tensor::Scalar(feature_count_),
          base_,
          TakeTensor(tree_splits_),
          TakeTensor(tree_outputs_),
          TakeTensor(features_),
          TakeTensor(tests_),
          TakeTensor(thresholds_),
          TakeTensor(children_, children),
          TakeTensor(split_covers_),
          TakeTensor(set_sizes_),
          TakeTensor(set_members_),
          base_.dtype() == DType::kFloat64 ? TakeTensor(double_values_, values)
                                           : TakeTensor(float_values_, values),
          TakeTensor(leaf_numbers_),
          TakeTensor(leaf_covers_)};
}

std::vector<Tensor> EncodeForest(const Forest& forest) {
  const Tensor base = forest.value_type == DType::kFloat64
                          ? Tensor::Of(forest.base)
                          : Tensor::Of(std::vector<float>(forest.base.begin(), forest.base.end()));
  ForestEncoder encoder(forest.feature_count, base, forest.has_cover);
  for (const Tree& tree : forest.trees) encoder.AddTree(tree);
  return encoder.TakeArrays();
}

Forest DecodeForest(std::span<const Tensor> arrays) {
  const FlatForest flat(arrays);
  Forest forest = {.feature_count = flat.feature_count(),
                   .leaf_width = flat.leaf_width(),
                   .base = {},
                   .trees = {},
                   .has_cover = flat.has_cover(),
                   .value_type = flat.value_type()};
  for (int32_t i = 0; i < flat.output_count(); ++i) forest.base.push_back(flat.base()[i]);
  for (const FlatTree& tree : flat.trees()) forest.trees.push_back(DecodeTree(flat, tree));
  return forest;
}

}  // namespace coppice
