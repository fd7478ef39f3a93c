#include "tools/inspect/forests.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/trees/ensemble/ensemble.h"
#include "ops/trees/forest/encoding.h"
#include "ops/trees/forest/walk.h"
#include "runtime/fail.h"
#include "runtime/graph/signatures.h"
#include "runtime/run/resource.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"

namespace coppice {
namespace {

void AverageSplitValues(Forest& forest) {
  const int width = forest.leaf_width;
  for (Tree& tree : forest.trees) {
    for (size_t i = tree.nodes.size(); i-- > 0;) {
      const TreeNode& node = tree.nodes[i];
      for (int k = 0; !node.is_leaf() && k < width; ++k) {
        tree.values[i * width + k] =
            (tree.values[node.left * width + k] + tree.values[node.right * width + k]) / 2;
      }
    }
  }
}

std::optional<FoundForest> FromArrays(const Session& session, const Lineage& lineage,
                                      int position) {
  const std::vector<Node>& nodes = session.graph().nodes;
  const std::vector<Output>& inputs = nodes[position].inputs;
  std::vector<Tensor> arrays;
  for (const Output input : std::span(inputs).subspan(1)) {
    const std::optional<Tensor> array = lineage.Constant(input);
    if (!array) return std::nullopt;
    arrays.push_back(*array);
  }
  FoundForest found{position, {}, DecodeForest(arrays), {}};
  AverageSplitValues(found.forest);
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (nodes[i].op == "ForestContributions" && nodes[i].inputs == inputs) found.contributions = i;
  }
  Require(found.forest.feature_count <= Limits().max_nodes, "{} features are too many to show",
          found.forest.feature_count);
  std::vector<Place> places(found.forest.feature_count);
  for (int64_t i = 0; i < std::ssize(places); ++i) places[i] = {inputs[0], i};
  found.features = DescribeFeatures(session, lineage, places);
  return found;
}

/// TensorFlow keeps the leaf that each split replaced, and explains by the changes along a path.
void CopySplitValues(const EnsembleTree& source, float weight, int width, Tree& tree) {
  std::vector<int32_t> ids(tree.nodes.size());
  for (size_t i = 0; i < tree.nodes.size(); ++i) {
    const EnsembleNode& node = source[ids[i]];
    if (tree.nodes[i].is_leaf()) continue;
    ids[tree.nodes[i].left] = node.split.left;
    ids[tree.nodes[i].right] = node.split.right;
    const bool is_known = std::ssize(node.value()) == width;
    for (int k = 0; k < width && (is_known || i == 0); ++k)
      tree.values[i * width + k] = is_known ? weight * node.value()[k] : 0;
  }
}

std::optional<FoundForest> FromEnsemble(const Session& session, const Lineage& lineage,
                                        int position) {
  const Node& node = session.graph().nodes[position];
  const std::optional<Tensor> handle = lineage.Constant(node.inputs[0]);
  const auto ensemble = handle ? ResourceOf(*handle).Find<Ensemble>() : nullptr;
  if (ensemble == nullptr) return std::nullopt;
  FoundForest found{position, {}, {}, {}};
  std::map<std::pair<int32_t, int32_t>, int32_t> numbers;
  std::vector<Place> places;
  const auto feature_of = [&](int32_t input, int32_t column) {
    Require(input + size_t{1} < node.inputs.size(),
            "a tree tests the feature {}, which does not exist", input);
    const auto [entry, is_new] =
        numbers.try_emplace({input, column}, static_cast<int32_t>(numbers.size()));
    if (is_new) places.push_back({node.inputs[input + 1], column});
    return entry->second;
  };
  found.forest = ToForest(*ensemble, node.attrs.at("logits_dimension").as<int64_t>(), feature_of);
  found.features = DescribeFeatures(session, lineage, places);
  AverageSplitValues(found.forest);
  for (size_t t = 0; t < found.forest.trees.size(); ++t) {
    CopySplitValues(*ensemble->trees[t], ensemble->weights[t], found.forest.leaf_width,
                    found.forest.trees[t]);
  }
  return found;
}

std::string FloatText(float number) { return TextAt(Tensor::Scalar(number), 0); }

/// With the fewest digits that send the feature's values the same way as the split does.
SplitTest CompareWithThreshold(std::string subject, DType dtype, const TreeNode& split) {
  const bool is_strict = split.test == TreeNode::Test::kLess;
  const std::string_view relation = is_strict ? "<" : "<=";
  const double threshold = split.threshold;
  // Trainers part numbers from NaN with a huge threshold, and from 0 with a tiny one.
  constexpr float kLargest = std::numeric_limits<float>::max();
  if (threshold >= (dtype == DType::kFloat64 ? 1e300 : kLargest))
    return {std::move(subject), "is a number"};
  if (std::abs(threshold) == TreeNode::kZeroBound)
    return {std::move(subject), threshold > 0 ? "<=" : "<", "0"};
  // A float64 threshold is often one step above a short decimal, which 15 digits restore.
  if (dtype == DType::kFloat64 || threshold < -kLargest)
    return {std::move(subject), relation, fmt::format("{:.15g}", threshold)};
  // The nearest float32 may lie across the threshold, and then its neighbour parts them alike.
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  auto single = static_cast<float>(threshold);
  if (is_strict ? single < threshold : single > threshold) {
    const float neighbour = std::nextafter(single, is_strict ? kInfinity : -kInfinity);
    if (FloatText(single).size() < FloatText(neighbour).size())
      return {std::move(subject), is_strict ? "<=" : "<", FloatText(single)};
    single = neighbour;
  }
  return {std::move(subject), relation, FloatText(single)};
}

bool TestsSet(const TreeNode& split) {
  return split.test == TreeNode::Test::kInSet || split.test == TreeNode::Test::kTruncatedInSet;
}

bool TestsIndicator(const ForestFeature& feature, const TreeNode& split) {
  return feature.indicates && !TestsSet(split) && GoesLeft(split, 0.0) && !GoesLeft(split, 1.0);
}

SplitTest CompareBuckets(const std::string& name, const forests::Origin::Buckets& buckets,
                         const TreeNode& split) {
  if (TestsSet(split)) return {"the bucket of " + name, "in", {}, split.categories};
  size_t going_left = 0;
  while (going_left <= buckets.bounds.size() && GoesLeft(split, static_cast<double>(going_left)))
    ++going_left;
  if (going_left == 0) return {name, "is in no bucket"};
  if (going_left > buckets.bounds.size()) return {name, "is in any bucket"};
  return {name, buckets.includes_bound ? "<=" : "<", FloatText(buckets.bounds[going_left - 1])};
}

}  // namespace

bool FoundForest::TestsLabels(const TreeNode& split) const {
  const ForestFeature& feature = features[split.feature];
  return TestsSet(split) ? !feature.labels.empty()
                         : feature.is_code || feature.is_counter || TestsIndicator(feature, split);
}

SplitTest FoundForest::TestOf(const TreeNode& split) const {
  const ForestFeature& feature = features[split.feature];
  if (feature.buckets) return CompareBuckets(feature.name, *feature.buckets, split);
  if (TestsSet(split)) return {feature.name, "in", {}, split.categories};
  if (feature.is_counter) return {"the counter of " + feature.name, "is low"};
  if (feature.indicates && TestsIndicator(feature, split))
    return {feature.name, "is not", *feature.indicates};
  if (feature.is_code) {
    SplitTest test = {feature.name, "in"};
    for (const auto& [code, label] : feature.labels) {
      if (GoesLeft(split, static_cast<double>(code)))
        test.codes.push_back(static_cast<int32_t>(code));
    }
    return test;
  }
  std::string subject = feature.indicates ? fmt::format("{}={}", feature.name, *feature.indicates)
                        : feature.sources.size() > 1 ? "a mix of " + feature.name
                                                     : feature.name;
  return CompareWithThreshold(std::move(subject), feature.dtype, split);
}

std::string FoundForest::DescribeSplit(const TreeNode& split) const {
  const SplitTest test = TestOf(split);
  const std::string start = fmt::format("{} {}", test.subject, test.relation);
  if (test.relation != "in") return test.operand.empty() ? start : start + " " + test.operand;
  constexpr size_t kMostShown = 8;
  const auto& labels = features[split.feature].labels;
  const auto label = [&](int32_t code) {
    return labels.contains(code) ? labels.at(code) : std::to_string(code);
  };
  const auto shown = std::span(test.codes).first(std::min(kMostShown, test.codes.size()));
  return fmt::format("{} {{{}{}}}", start, Join(shown, ", ", label),
                     shown.size() < test.codes.size() ? ", ..." : "");
}

std::vector<FoundForest> FindForests(const Session& session, const Lineage& lineage) {
  const std::vector<Node>& nodes = session.graph().nodes;
  std::vector<FoundForest> forests;
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (!lineage.Reaches(i) ||
        (nodes[i].op != "ForestMargin" && nodes[i].op != "BoostedTreesPredict"))
      continue;
    auto found = At(nodes[i].name, [&] {
      return (nodes[i].op == "ForestMargin" ? FromArrays : FromEnsemble)(session, lineage, i);
    });
    if (found) forests.push_back(*std::move(found));
  }
  return forests;
}

std::vector<FoundForest> FindAllForests(const Session& session) {
  const Graph& graph = session.graph();
  std::map<Output, FoundForest> by_trees;
  for (const Signature& signature : graph.signatures) {
    if (IsOfStages(signature) || IsAlias(graph, signature)) continue;
    for (FoundForest& found :
         FindForests(session, Lineage(session, signature, Lineage::Columns::kWithStages))) {
      const Node& node = graph.nodes[found.node];
      by_trees.insert_or_assign(
          node.op == "ForestMargin" ? node.inputs.back() : node.inputs.front(), std::move(found));
    }
  }
  std::vector<FoundForest> forests;
  forests.reserve(by_trees.size());
  for (auto& [trees, found] : by_trees) forests.push_back(std::move(found));
  return forests;
}

}  // namespace coppice
