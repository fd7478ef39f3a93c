#include "tools/import/onnx/forest.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "tools/import/onnx/axes.h"

namespace coppice::onnx {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

/// The first and the last target that a tree's leaves have weights for.
std::pair<int32_t, int32_t> TargetRange(const StatedForest& stated,
                                        std::span<const int32_t> nodes) {
  std::pair<int32_t, int32_t> range(stated.targets - 1, 0);
  for (const int32_t node : nodes) {
    for (const LeafWeight& weight : stated.nodes[node].weights)
      range = {std::min(range.first, weight.target), std::max(range.second, weight.target)};
  }
  return range;
}

/// A test that no number passes.
void MakeImpossible(TreeNode& test) {
  test.test = TreeNode::Test::kLess;
  test.threshold = -kEndless;
}

}  // namespace

ForestLowering::ForestLowering(TypedScope& scope, const StatedForest& stated, Output x)
    : scope_(scope),
      stated_(stated),
      precision_(scope.dtype(x) == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32),
      features_(scope, stated, AsRows(scope, x, precision_)),
      // Shared children are copied, which a file must not turn into a flood.
      nodes_left_(4 * std::ssize(stated.nodes) + scope.limits().max_nodes) {
  Require(!stated.roots.empty(), "it has no trees");
  CheckSize(std::max(stated.targets, features_.width()));
  for (const int32_t root : stated.roots) trees_.push_back(Unfold(root));
}

TreeNode ForestLowering::TestOf(const StatedNode& node) const {
  if (node.tests_equality()) return SetTestOf(node);
  const bool includes_equal = node.mode == StatedNode::kLeq || node.mode == StatedNode::kGt;
  TreeNode test{.left = node.if_true,
                .right = node.if_false,
                .feature = node.feature,
                .test = includes_equal ? TreeNode::Test::kLessOrEqual : TreeNode::Test::kLess,
                .missing_goes_left = node.missing_is_true,
                .threshold = node.threshold};
  if (std::isnan(node.threshold)) {
    MakeImpossible(test);
  } else if (node.mode == StatedNode::kGte || node.mode == StatedNode::kGt) {
    std::swap(test.left, test.right);
    test.missing_goes_left = !node.missing_is_true;
  }
  return test;
}

TreeNode ForestLowering::SetTestOf(const StatedNode& node) const {
  const bool is_negated = node.mode == StatedNode::kNeq;
  TreeNode test{.left = is_negated ? node.if_false : node.if_true,
                .feature = node.feature,
                .test = TreeNode::Test::kInSet};
  // Before there were sets, exporters wrote one as a chain of tests that share their true child.
  std::set<int32_t> codes;
  const StatedNode* link = &node;
  for (size_t length = 1;; ++length) {
    Require(length <= stated_.nodes.size(), "a tree has a cycle");
    for (const double member : link->members) codes.insert(features_.CodeOf(node, member));
    test.missing_goes_left = test.missing_goes_left || link->missing_is_true != is_negated;
    test.right = is_negated ? link->if_true : link->if_false;
    link = &stated_.nodes[test.right];
    const bool goes_on = !is_negated && link->mode == node.mode && link->feature == node.feature &&
                         link->truncates == node.truncates && link->if_true == node.if_true;
    if (!goes_on) break;
  }
  if (codes.empty()) {
    MakeImpossible(test);
  } else {
    test.feature = features_.ColumnOf(node);
    test.categories.assign(codes.begin(), codes.end());
  }
  return test;
}

ForestLowering::Unfolded ForestLowering::Unfold(int32_t root) {
  Unfolded unfolded{{}, {root}};
  std::vector<size_t> depths = {0};
  for (size_t i = 0; i < unfolded.sources.size(); ++i) {
    Require(depths[i] < stated_.nodes.size(), "a tree has a cycle");
    const StatedNode& node = stated_.nodes[unfolded.sources[i]];
    TreeNode& added = unfolded.tree.nodes.emplace_back();
    if (node.mode != StatedNode::kLeaf) added = TestOf(node);
    nodes_left_ -= 1 + std::ssize(added.categories);
    Require(nodes_left_ >= 0, "its trees have a cycle, or share too many of their nodes");
    if (added.is_leaf()) continue;
    for (int32_t* child : {&added.left, &added.right}) {
      unfolded.sources.push_back(
          std::exchange(*child, static_cast<int32_t>(unfolded.sources.size())));
      depths.push_back(depths[i] + 1);
    }
  }
  return unfolded;
}

Output ForestLowering::Sums(const std::vector<double>& base) {
  int32_t leaf_size = 1;
  int64_t nodes = 0;
  for (const Unfolded& each : trees_) {
    const auto [first, last] = TargetRange(stated_, each.sources);
    leaf_size = std::max(leaf_size, last - first + 1);
    nodes += std::ssize(each.sources);
  }
  CheckSize(nodes * leaf_size);
  ForestBuilder builder(features_.width(), Numbers(base, {stated_.targets}), /*has_cover=*/false);
  for (const Unfolded& each : trees_) {
    Tree tree = each.tree;
    tree.first_output =
        std::min(TargetRange(stated_, each.sources).first, stated_.targets - leaf_size);
    tree.values.resize(tree.nodes.size() * leaf_size);
    for (size_t i = 0; i < tree.nodes.size(); ++i) {
      const StatedNode& node = stated_.nodes[each.sources[i]];
      tree.nodes[i].leaf_number = node.number;
      for (const LeafWeight& weight : node.weights)
        tree.values[i * leaf_size + weight.target - tree.first_output] += weight.value;
    }
    builder.AddTree(tree);
  }
  return builder.Build(scope_.scope()).Margin(scope_.scope(), features_.matrix());
}

Output ForestLowering::AtLeaves(const Tensor& table) {
  ForestBuilder builder(features_.width(), Numbers({0}, {1}), /*has_cover=*/false);
  for (const Unfolded& each : trees_) {
    Tree tree = each.tree;
    tree.values.resize(tree.nodes.size());
    for (size_t i = 0; i < tree.nodes.size(); ++i) tree.nodes[i].leaf_number = each.sources[i];
    builder.AddTree(tree);
  }
  const Output leaves = builder.Build(scope_.scope()).Leaves(scope_.scope(), features_.matrix());
  return scope_.Add("GatherV2", {table, leaves, 0});
}

Output ForestLowering::Extremes(const std::string& op) {
  const bool is_min = op == "Min";
  const Shape shape = {std::ssize(stated_.nodes), stated_.targets};
  CheckSize(shape.elements());
  std::vector<double> table(shape.elements(), is_min ? kEndless : -kEndless);
  for (size_t i = 0; i < stated_.nodes.size(); ++i) {
    for (const LeafWeight& weight : stated_.nodes[i].weights) {
      double& entry = table[i * stated_.targets + weight.target];
      entry = is_min ? std::min(entry, weight.value) : std::max(entry, weight.value);
    }
  }
  return ZeroUnlessScored(scope_.Add(op, {AtLeaves(Numbers(table, shape)), 1}));
}

Output ForestLowering::ZeroUnlessScored(Output scores) {
  const std::optional<Output> scored = Scored();
  return scored ? scope_.Add("SelectV2", {*scored, scores, Numbers({0}, {})}) : scores;
}

std::optional<Output> ForestLowering::Scored() {
  const Shape shape = {std::ssize(stated_.nodes), stated_.targets};
  CheckSize(shape.elements());
  Tensor table(DType::kBool, shape);
  const std::span<bool> has_weight = table.mutable_values<bool>();
  for (size_t i = 0; i < stated_.nodes.size(); ++i) {
    for (const LeafWeight& weight : stated_.nodes[i].weights)
      has_weight[i * stated_.targets + weight.target] = true;
  }
  for (int32_t target = 0; target < stated_.targets; ++target) {
    const auto always_scores = [&](const Unfolded& each) {
      return std::ranges::all_of(each.sources, [&](int64_t i) {
        return stated_.nodes[i].mode != StatedNode::kLeaf ||
               has_weight[i * stated_.targets + target];
      });
    };
    if (std::ranges::none_of(trees_, always_scores)) return scope_.Add("Any", {AtLeaves(table), 1});
  }
  return std::nullopt;
}

Tensor ForestLowering::Numbers(const std::vector<double>& numbers, const Shape& shape) const {
  if (precision_ == DType::kFloat64) return Tensor::Of(numbers, shape);
  return Tensor::Of(std::vector<float>(numbers.begin(), numbers.end()), shape);
}

void ForestLowering::CheckSize(int64_t numbers) const {
  const int64_t limit = scope_.limits().max_run_bytes;
  if (numbers > std::min<int64_t>(limit / sizeof(double), INT32_MAX / 2))
    FailLimit("the forest", "max_run_bytes", limit);
}

}  // namespace coppice::onnx
