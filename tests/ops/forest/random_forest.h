#pragma once

#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "ops/trees/forest/encoding.h"
#include "ops/trees/forest/walk.h"
#include "runtime/graph/graph_tools.h"
#include "tests/support/testing.h"

namespace coppice {

struct ForestKind {
  const char* name = "";
  int trees = 70;
  int leaves = 50;
  int depth = 6;
  int features = 9;
  /// How many different thresholds there are.
  int thresholds = 40;
  int outputs = 1;
  int leaf_width = 1;
  /// The percentages of splits that test a set, and that take zero as missing.
  int sets = 0;
  int zeros = 0;
  int categories = 12;
  bool huge_categories = false;
  /// Whether all splits of a level ask the same.
  bool symmetric = false;
};

/// Seeded forests, and rows that fall on and beside their thresholds. Leaves are multiples of 1/8,
/// so that their sum is exact in any order.
class RandomForest {
 public:
  explicit RandomForest(const ForestKind& kind) : kind_(kind) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    values_ = {0.0, -0.0,   1e-35F, -1e-35F, -0.5,      -1,
               0.5, 1e-320, 1e300,  -1e300,  kInfinity, -kInfinity};
    while (std::ssize(values_) < kind.thresholds) {
      const double value = Below(1 << 30) / 1e8 - 3;
      values_.push_back(Below(2) == 0 ? value : static_cast<float>(value));
    }
    forest = {kind.features, kind.leaf_width, {}, {}, true};
    for (int i = 0; i < kind.outputs; ++i) forest.base.push_back(Eighths());
    for (int i = 0; i < kind.trees; ++i)
      forest.trees.push_back(MakeTree(i % 9 == 8 ? 1 + i % 4 : kind.leaves));
  }

  template <typename T>
  Tensor Rows(int64_t count) {
    Tensor rows(kDTypeOf<T>, {count, kind_.features});
    for (T& value : rows.mutable_values<T>()) {
      value = static_cast<T>(kind_.sets > 0 && Below(2) == 0 ? Category() : Threshold());
      if (Below(3) == 0) value = std::nextafter(value, (Below(2) - T{0.5}) * INFINITY);
      if (Below(12) == 0) value = std::copysign(NAN, Below(2) - 0.5F);
    }
    return rows;
  }

  Forest forest;

 private:
  int Below(int64_t bound) { return static_cast<int>(random_() % bound); }
  float Eighths() { return static_cast<float>(Below(8001) - 4000) / 8; }
  double Threshold() { return values_[Below(std::ssize(values_))]; }
  int32_t Category() {
    if (Below(8) != 0) return Below(kind_.categories);
    return kind_.huge_categories ? INT32_MAX >> Below(24) : Below(60);
  }

  void MakeSplit(TreeNode& node) {
    const bool is_set = Below(100) < kind_.sets;
    node.feature = Below(kind_.features);
    node.test = static_cast<TreeNode::Test>(Below(2) + (is_set ? 2 : 0));
    // Some features send missing values only one way.
    node.missing_goes_left = node.feature % 4 < 2 ? Below(2) == 0 : node.feature % 4 == 2;
    node.zero_is_missing = Below(100) < kind_.zeros;
    node.threshold = is_set ? 0 : Threshold();
    for (int i = is_set ? Below(9) : 0; i > 0; --i) node.categories.push_back(Category());
    std::ranges::sort(node.categories);
    node.categories.erase(std::unique(node.categories.begin(), node.categories.end()),
                          node.categories.end());
  }

  Tree MakeTree(int leaves) {
    Tree tree = {{{.cover = 1 << 20}}, {}, Below(kind_.outputs - kind_.leaf_width + 1)};
    std::vector<std::pair<int, int>> open = {{0, 0}};
    std::vector<TreeNode> levels(kind_.symmetric ? kind_.depth : 0);
    for (TreeNode& level : levels) MakeSplit(level);
    for (; leaves > 1 && !open.empty(); --leaves) {
      if (Below(2) == 0) std::swap(open.back(), open[Below(std::ssize(open))]);
      const auto [position, depth] = open.back();
      open.pop_back();
      TreeNode& node = tree.nodes[position];
      if (kind_.symmetric) {
        levels[depth].cover = node.cover;
        node = levels[depth];
      } else {
        MakeSplit(node);
      }
      node.left = static_cast<int32_t>(tree.nodes.size());
      node.right = node.left + 1;
      const double left = node.cover * Below(8) / 8;
      for (const double cover : {left, node.cover - left}) {
        if (depth + 1 < kind_.depth) open.emplace_back(tree.nodes.size(), depth + 1);
        tree.nodes.push_back({.leaf_number = Below(1000), .cover = cover});
      }
    }
    tree.values.resize(tree.nodes.size() * kind_.leaf_width);
    for (double& value : tree.values) value = Eighths();
    return tree;
  }

  ForestKind kind_;
  std::mt19937 random_{1};
  std::vector<double> values_;
};

inline Output AddNode(Graph& graph, const std::string& op, const std::vector<Output>& inputs,
                      const Attributes& attrs = {}) {
  graph.nodes.push_back({op + std::to_string(graph.nodes.size()), op, inputs, attrs});
  return {static_cast<int>(graph.nodes.size()) - 1, 0};
}

inline Output AddConstant(Graph& graph, const Tensor& value) {
  return AddNode(graph, "Const", {}, {{"value", value}});
}

inline Output AddInput(Graph& graph, const std::string& name, const ValueType& type) {
  if (graph.signatures.empty()) graph.signatures.push_back({"test"});
  const Output input = {static_cast<int>(graph.nodes.size()), 0};
  graph.nodes.push_back(MakePlaceholder(name, type));
  graph.signatures[0].inputs.push_back({name, input, type});
  return input;
}

/// Ends a graph with a forest op, whose result is "out".
inline void AddForest(Graph& graph, const std::string& op, Output features,
                      const std::vector<Tensor>& arrays) {
  std::vector<Output> inputs = {features};
  for (const Tensor& array : arrays) inputs.push_back(AddConstant(graph, array));
  graph.signatures[0].outputs.push_back({"out", AddNode(graph, op, inputs)});
}

/// From "features" to "out".
inline Graph ForestGraph(const std::string& op, const std::vector<Tensor>& arrays,
                         DType dtype = DType::kFloat32) {
  Graph graph;
  AddForest(graph, op, AddInput(graph, "features", {dtype, {-1, -1}}), arrays);
  return graph;
}

}  // namespace coppice
