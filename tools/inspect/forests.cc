#include "tools/inspect/forests.h"

#include <algorithm>

#include "ops/trees/ensemble/ensemble.h"
#include "ops/trees/forest/encoding.h"
#include "runtime/fail.h"
#include "runtime/resource.h"
#include "tools/io/json_text.h"

namespace coppice {
namespace {

ForestFeature Trace(const std::vector<Node>& nodes, const Lineage& lineage, Output tensor,
                    int column) {
  ForestFeature feature{lineage.NameOf(tensor), tensor, column, lineage.ColumnOf(tensor)};
  const Node& maker = nodes[tensor.node];
  if (maker.op == "BoostedTreesBucketize") {
    const std::optional<Tensor> bounds =
        lineage.Constant(maker.inputs.at(maker.inputs.size() / 2 + tensor.index));
    if (bounds)
      feature.bucket_bounds.assign(bounds->values<float>().begin(), bounds->values<float>().end());
  }
  if (const auto lookup = lineage.Ancestor(tensor, {"StaticLookup", "LookupTableFindV2"}))
    feature.labels = lineage.Vocabulary(*lookup);
  if (lineage.Ancestor(tensor, {"OneHot"})) {
    const int place = maker.op == "Unpack" ? tensor.index : column;
    feature.indicates =
        feature.labels.contains(place) ? feature.labels[place] : fmt::format("bucket {}", place);
  }
  return feature;
}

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

std::optional<FoundForest> FromArrays(const std::vector<Node>& nodes, const Lineage& lineage,
                                      int position) {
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
  const std::optional<int> pack = lineage.Ancestor(inputs[0], {"Pack"});
  const bool has_columns = pack && std::ssize(nodes[*pack].inputs) == found.forest.feature_count;
  Require(found.forest.feature_count <= Limits().max_nodes, "{} features are too many to show",
          found.forest.feature_count);
  for (int column = 0; column < found.forest.feature_count; ++column) {
    ForestFeature feature = has_columns ? Trace(nodes, lineage, nodes[*pack].inputs[column], 0)
                                        : ForestFeature{fmt::format("feature {}", column), {}};
    feature.tensor = inputs[0];
    feature.column = column;
    found.features.push_back(std::move(feature));
  }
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

std::optional<FoundForest> FromEnsemble(const std::vector<Node>& nodes, const Lineage& lineage,
                                        int position) {
  const Node& node = nodes[position];
  const std::optional<Tensor> handle = lineage.Constant(node.inputs[0]);
  const auto ensemble = handle ? ResourceOf(*handle).Find<Ensemble>() : nullptr;
  if (ensemble == nullptr) return std::nullopt;
  FoundForest found{position, {}, {}, {}};
  std::map<std::pair<int32_t, int32_t>, int32_t> numbers;
  const auto feature_of = [&](int32_t input, int32_t column) {
    Require(input + size_t{1} < node.inputs.size(),
            "a tree tests the feature {}, which does not exist", input);
    const auto [entry, is_new] =
        numbers.try_emplace({input, column}, static_cast<int32_t>(numbers.size()));
    if (is_new) found.features.push_back(Trace(nodes, lineage, node.inputs[input + 1], column));
    return entry->second;
  };
  found.forest = ToForest(*ensemble, node.attrs.at("logits_dimension").as<int64_t>(), feature_of);
  AverageSplitValues(found.forest);
  for (size_t t = 0; t < found.forest.trees.size(); ++t) {
    CopySplitValues(*ensemble->trees[t], ensemble->weights[t], found.forest.leaf_width,
                    found.forest.trees[t]);
  }
  return found;
}

/// A threshold that came from a float32 is shown as that, without the digits that widening adds.
std::string ThresholdText(double threshold) {
  const auto single = static_cast<float>(threshold);
  return single == threshold ? TextAt(Tensor::Scalar(single), 0)
                             : fmt::format("{:.15g}", threshold);
}

}  // namespace

std::string FoundForest::DescribeSplit(const TreeNode& split) const {
  using Test = TreeNode::Test;
  const ForestFeature& feature = features[split.feature];
  if (split.test == Test::kInSet || split.test == Test::kTruncatedInSet) {
    constexpr size_t kMostShown = 8;
    const auto label = [&](int32_t code) {
      return feature.labels.contains(code) ? feature.labels.at(code) : std::to_string(code);
    };
    const auto shown =
        std::span(split.categories).first(std::min(kMostShown, split.categories.size()));
    return fmt::format("{} in {{{}{}}}", feature.name, Join(shown, ", ", label),
                       shown.size() < split.categories.size() ? ", ..." : "");
  }
  if (feature.indicates && split.threshold >= 0 && split.threshold < 1)
    return fmt::format("{} is not {}", feature.name, *feature.indicates);
  const bool is_bucket =
      split.threshold >= 0 && split.threshold < static_cast<double>(feature.bucket_bounds.size());
  return fmt::format(
      "{} {} {}", feature.name, split.test == Test::kLess ? "<" : "<=",
      ThresholdText(is_bucket ? feature.bucket_bounds[static_cast<size_t>(split.threshold)]
                              : split.threshold));
}

std::vector<FoundForest> FindForests(const Session& session, const Lineage& lineage) {
  const std::vector<Node>& nodes = session.graph().nodes;
  std::vector<FoundForest> forests;
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (!lineage.Reaches(i) ||
        (nodes[i].op != "ForestMargin" && nodes[i].op != "BoostedTreesPredict"))
      continue;
    auto found = At(nodes[i].name, [&] {
      return (nodes[i].op == "ForestMargin" ? FromArrays : FromEnsemble)(nodes, lineage, i);
    });
    if (found) forests.push_back(*std::move(found));
  }
  return forests;
}

std::vector<FoundForest> FindAllForests(const Session& session) {
  const Graph& graph = session.graph();
  std::map<Output, FoundForest> by_trees;
  for (const Signature& signature : graph.signatures) {
    for (FoundForest& found : FindForests(session, Lineage(session, signature))) {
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
