#include "tools/import/onnx/tree_nodes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "runtime/values/elements.h"

namespace coppice::onnx {
namespace {

int32_t Below(int64_t number, int64_t end, std::string_view what) {
  Require(0 <= number && number < std::min<int64_t>(end, INT32_MAX), "{} cannot be {}", what,
          number);
  return static_cast<int32_t>(number);
}

void RequireLength(size_t length, size_t expected, std::string_view name) {
  Require(length == expected, "{} must have {} entries, got {}", name, expected, length);
}

const std::vector<int64_t>& IntsOfLength(const OnnxCall& call, const std::string& name,
                                         size_t length) {
  RequireLength(call.Ints(name).size(), length, name);
  return call.Ints(name);
}

std::vector<double> NumbersOfLength(const OnnxCall& call, const std::string& name, size_t length) {
  std::vector<double> numbers = NumbersOf(call, name);
  RequireLength(numbers.size(), length, name);
  return numbers;
}

StatedNode::Mode ModeNamed(std::string_view name) {
  constexpr std::array<std::string_view, 8> kNames = {"BRANCH_LEQ",    "BRANCH_LT", "BRANCH_GTE",
                                                      "BRANCH_GT",     "BRANCH_EQ", "BRANCH_NEQ",
                                                      "BRANCH_MEMBER", "LEAF"};
  const auto mode = std::ranges::find(kNames, name) - kNames.begin();
  if (mode == std::ssize(kNames) || mode == StatedNode::kMember)
    Fail("a node cannot have the mode {}", Quote(name));
  return static_cast<StatedNode::Mode>(mode);
}

/// Reads what both forms say alike of each node's test, once the nodes have their modes.
void ReadTests(const OnnxCall& call, const std::string& thresholds_name,
               std::vector<StatedNode>& nodes) {
  const auto& features = IntsOfLength(call, "nodes_featureids", nodes.size());
  const std::vector<double> thresholds = NumbersOfLength(call, thresholds_name, nodes.size());
  const auto& missing = call.Ints("nodes_missing_value_tracks_true");
  if (!missing.empty())
    RequireLength(missing.size(), nodes.size(), "nodes_missing_value_tracks_true");
  for (size_t i = 0; i < nodes.size(); ++i) {
    StatedNode& node = nodes[i];
    if (node.mode == StatedNode::kLeaf) continue;
    node.feature = Below(features[i], INT32_MAX, "a feature");
    node.threshold = thresholds[i];
    // NaN is unequal to everything.
    node.missing_is_true = (!missing.empty() && missing[i] != 0) || node.mode == StatedNode::kNeq;
    const bool has_one_member = node.mode == StatedNode::kEq || node.mode == StatedNode::kNeq;
    if (has_one_member && !std::isnan(node.threshold)) node.members = {node.threshold};
  }
}

/// The sets follow each other in one list, with a NaN after each.
void ReadMembers(const OnnxCall& call, std::vector<StatedNode>& nodes) {
  const std::vector<double> all = NumbersOf(call, "membership_values");
  auto next = all.begin();
  for (StatedNode& node : nodes) {
    if (node.mode != StatedNode::kMember) continue;
    Require(next != all.end(), "membership_values has too few sets");
    const auto end = std::find_if(next, all.end(), [](double value) { return std::isnan(value); });
    node.members.assign(next, end);
    // ONNX Runtime has a second kind of set for whole numbers that do not fit a mask of bits.
    constexpr double kLastInMask = 30;
    const auto is_whole = [](double value) { return value == std::trunc(value); };
    const auto fits_mask = [](double value) { return 0 <= value && value <= kLastInMask; };
    node.truncates = std::all_of(next, end, is_whole) && !std::all_of(next, end, fits_mask);
    next = end == all.end() ? end : end + 1;
  }
}

int32_t CheckedTargets(int64_t targets) {
  Require(targets > 0, "it must have a target");
  return Below(targets, INT32_MAX, "the number of targets");
}

}  // namespace

std::vector<double> NumbersOf(const OnnxCall& call, const std::string& name) {
  const Tensor given =
      call.FirstOf({name + "_as_tensor", name}).value_or(Tensor(DType::kFloat32, {0}));
  Require(IsNumeric(given.dtype()), "the attribute {} must hold numbers", name);
  std::vector<double> numbers(given.size());
  for (int64_t i = 0; i < given.size(); ++i) numbers[i] = NumberAt(given, i);
  return numbers;
}

StatedForest ReadTreesByIds(const OnnxCall& call, const std::string& prefix, int64_t targets) {
  const auto& modes = call.Strings("nodes_modes");
  const size_t count = modes.size();
  const auto& trees = IntsOfLength(call, "nodes_treeids", count);
  const auto& ids = IntsOfLength(call, "nodes_nodeids", count);
  const auto key_of = [](int64_t tree, int64_t id) {
    return int64_t{Below(tree, INT32_MAX, "a tree's id")} << 32 |
           Below(id, INT32_MAX, "a node's id");
  };
  StatedForest forest{std::vector<StatedNode>(count), {}, CheckedTargets(targets)};
  std::unordered_map<int64_t, int32_t> positions(count);
  std::unordered_set<int64_t> begun;
  for (int32_t i = 0; std::cmp_less(i, count); ++i) {
    Require(positions.emplace(key_of(trees[i], ids[i]), i).second, "tree {} has two nodes {}",
            trees[i], ids[i]);
    if (begun.insert(trees[i]).second) forest.roots.push_back(i);
    forest.nodes[i].mode = ModeNamed(modes[i]);
    forest.nodes[i].number = static_cast<int32_t>(ids[i]);
  }
  const auto position_of = [&](int64_t tree, int64_t id) {
    const auto found = positions.find(key_of(tree, id));
    Require(found != positions.end(), "tree {} has no node {}", tree, id);
    return found->second;
  };

  ReadTests(call, "nodes_values", forest.nodes);
  const auto& if_true = IntsOfLength(call, "nodes_truenodeids", count);
  const auto& if_false = IntsOfLength(call, "nodes_falsenodeids", count);
  for (size_t i = 0; i < count; ++i) {
    if (forest.nodes[i].mode == StatedNode::kLeaf) continue;
    forest.nodes[i].if_true = position_of(trees[i], if_true[i]);
    forest.nodes[i].if_false = position_of(trees[i], if_false[i]);
  }

  const auto& weight_targets = call.Ints(prefix + "_ids");
  const auto& weight_trees = IntsOfLength(call, prefix + "_treeids", weight_targets.size());
  const auto& weight_nodes = IntsOfLength(call, prefix + "_nodeids", weight_targets.size());
  const auto weights = NumbersOfLength(call, prefix + "_weights", weight_targets.size());
  for (size_t i = 0; i < weights.size(); ++i) {
    StatedNode& node = forest.nodes[position_of(weight_trees[i], weight_nodes[i])];
    if (node.mode == StatedNode::kLeaf)
      node.weights.push_back({Below(weight_targets[i], targets, "a target"), weights[i]});
  }
  return forest;
}

// The leaves have positions of their own, and are put after the splits.
StatedForest ReadTreesByPositions(const OnnxCall& call) {
  StatedForest forest{.nodes = {}, .roots = {}, .targets = CheckedTargets(call.Int("n_targets"))};
  for (const double mode : NumbersOf(call, "nodes_modes")) {
    Require(0 <= mode && mode < int{StatedNode::kLeaf}, "a node cannot have the mode {}", mode);
    forest.nodes.push_back({.mode = static_cast<StatedNode::Mode>(static_cast<uint8_t>(mode))});
  }
  const auto splits = static_cast<int32_t>(forest.nodes.size());
  ReadTests(call, "nodes_splits", forest.nodes);
  ReadMembers(call, forest.nodes);

  const auto& targets = call.Ints("leaf_targetids");
  const auto weights = NumbersOfLength(call, "leaf_weights", targets.size());
  for (const auto& [side, child] :
       {std::pair("true", &StatedNode::if_true), std::pair("false", &StatedNode::if_false)}) {
    const auto& ids = IntsOfLength(call, fmt::format("nodes_{}nodeids", side), splits);
    const auto& is_leaf = IntsOfLength(call, fmt::format("nodes_{}leafs", side), splits);
    for (int32_t i = 0; i < splits; ++i) {
      forest.nodes[i].*child = is_leaf[i] != 0
                                   ? splits + Below(ids[i], std::ssize(targets), "a leaf")
                                   : Below(ids[i], splits, "a node");
    }
  }
  for (int32_t leaf = 0; leaf < std::ssize(targets); ++leaf) {
    const LeafWeight weight{Below(targets[leaf], forest.targets, "a target"), weights[leaf]};
    forest.nodes.push_back({.number = leaf, .weights = {weight}});
  }
  for (const int64_t root : call.Ints("tree_roots"))
    forest.roots.push_back(Below(root, splits, "a root"));
  return forest;
}

}  // namespace coppice::onnx
