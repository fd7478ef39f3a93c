#include <algorithm>
#include <cmath>
#include <map>

#include "tools/import/forests/forests.h"
#include "tools/import/forests/lightgbm_text.h"
#include "tools/rows/input_file.h"

namespace coppice {
namespace {

/// LightGBM turns a tiny value into 0 before it compares, so a threshold among those moves to their
/// edge.
double AllowForTinyValues(double threshold) {
  constexpr double kBound = TreeNode::kZeroBound;
  if (std::abs(threshold) > kBound) return threshold;
  return threshold >= 0 ? kBound : std::nextafter(-kBound, -1.0);
}

std::vector<int32_t> CategorySet(double which, const std::vector<uint32_t>& boundaries,
                                 const std::vector<uint32_t>& words) {
  Require(which >= 0 && which + 1 < static_cast<double>(boundaries.size()),
          "there is no category set {}", which);
  const uint32_t first = boundaries[static_cast<size_t>(which)];
  const uint32_t last = boundaries[static_cast<size_t>(which) + 1];
  Require(first <= last && last <= words.size() && last - first < 1U << 26U,
          "cat_boundaries does not fit cat_threshold");
  std::vector<int32_t> set;
  for (uint32_t bit = 0; bit < 32 * (last - first); ++bit) {
    if ((words[first + bit / 32] >> bit % 32 & 1U) != 0) set.push_back(static_cast<int32_t>(bit));
  }
  return set;
}

void ReadDecision(uint32_t decision, double threshold, TreeNode& node) {
  constexpr unsigned kCategorical = 1;
  constexpr unsigned kDefaultLeft = 2;
  enum Missing : uint8_t { kNone, kZero, kNan };
  const unsigned missing = decision >> 2U;
  if (missing > kNan)
    Fail(ErrorCode::kUnsupported, "the decision_type {} is not supported", decision);
  if ((decision & kCategorical) != 0) {
    node.test = TreeNode::Test::kTruncatedInSet;
    return;
  }
  node.threshold = AllowForTinyValues(threshold);
  node.zero_is_missing = missing == kZero;
  node.missing_goes_left = missing == kNone ? 0 <= threshold : (decision & kDefaultLeft) != 0;
}

bool HasCounts(const LightgbmSection& tree) {
  return tree.Text("num_leaves") == "1" || (tree.Has("leaf_count") && tree.Has("internal_count"));
}

/// Its splits come first, and then its leaves.
Tree ReadTreeSection(const LightgbmSection& section) {
  section.RequireKnown({"Tree",           "num_leaves",      "num_cat",        "split_feature",
                        "split_gain",     "threshold",       "decision_type",  "left_child",
                        "right_child",    "leaf_value",      "leaf_weight",    "leaf_count",
                        "internal_value", "internal_weight", "internal_count", "cat_boundaries",
                        "cat_threshold",  "is_linear",       "leaf_const",     "num_features",
                        "leaf_features",  "leaf_coeff",      "shrinkage"});
  const int32_t leaves = section.Count("num_leaves", 1);
  const int32_t splits = leaves - 1;
  Tree tree = {{}, section.Numbers<double>("leaf_value", leaves)};
  if (splits == 0) return {{TreeNode{.cover = 1}}, tree.values};
  tree.values.insert(tree.values.begin(), splits, 0);
  const auto features = section.Numbers<int32_t>("split_feature", splits);
  const auto thresholds = section.Numbers<double>("threshold", splits);
  const auto decisions = section.Numbers<uint32_t>("decision_type", splits);
  const auto left = section.Numbers<int32_t>("left_child", splits);
  const auto right = section.Numbers<int32_t>("right_child", splits);
  const auto boundaries = section.Numbers<uint32_t>("cat_boundaries");
  const auto words = section.Numbers<uint32_t>("cat_threshold");
  const auto counts = [&](std::string_view key, int32_t size) {
    return HasCounts(section) ? section.Numbers<double>(key, size) : std::vector<double>(size);
  };
  const auto position_of = [&](int32_t child) {
    Require(-leaves <= child && child < splits, "there is no child {}", child);
    return child < 0 ? splits + ~child : child;
  };
  for (const double count : counts("internal_count", splits)) {
    const size_t i = tree.nodes.size();
    TreeNode node = {.left = position_of(left[i]),
                     .right = position_of(right[i]),
                     .feature = features[i],
                     .cover = count};
    ReadDecision(decisions[i], thresholds[i], node);
    if (node.test == TreeNode::Test::kTruncatedInSet)
      node.categories = CategorySet(thresholds[i], boundaries, words);
    tree.nodes.push_back(std::move(node));
  }
  for (const double count : counts("leaf_count", leaves))
    tree.nodes.push_back(
        {.leaf_number = static_cast<int32_t>(tree.nodes.size()) - splits, .cover = count});
  return tree;
}

void ReadObjective(std::string_view text, ModelInfo& model) {
  static const std::map<std::string_view, Link> links = {
      {"regression", Link::kIdentity},   {"regression_l1", Link::kIdentity},
      {"huber", Link::kIdentity},        {"fair", Link::kIdentity},
      {"quantile", Link::kIdentity},     {"mape", Link::kIdentity},
      {"lambdarank", Link::kIdentity},   {"rank_xendcg", Link::kIdentity},
      {"custom", Link::kIdentity},       {"binary", Link::kSigmoid},
      {"multiclassova", Link::kSigmoid}, {"cross_entropy", Link::kSigmoid},
      {"xentropy", Link::kSigmoid},      {"multiclass", Link::kSoftmax},
      {"poisson", Link::kExp},           {"gamma", Link::kExp},
      {"tweedie", Link::kExp},           {"cross_entropy_lambda", Link::kSoftplus},
      {"xentlambda", Link::kSoftplus}};
  const std::vector<std::string_view> words = Split(text.empty() ? "custom" : text, ' ');
  const auto found = links.find(words[0]);
  if (found == links.end())
    Fail(ErrorCode::kUnsupported, "the objective {} is not supported", Quote(words[0]));
  model.link = found->second;
  model.source = fmt::format("LightGBM, {}", words[0]);
  for (const std::string_view word : std::span(words).subspan(1)) {
    if (word == "sqrt") {
      model.link = Link::kSignedSquare;
    } else if (word.starts_with("sigmoid:")) {
      model.link_scale = ParseModelNumber<float>(word.substr(word.find(':') + 1));
    } else if (!word.starts_with("num_class:")) {
      Fail(ErrorCode::kUnsupported, "the objective's setting {} is not supported", Quote(word));
    }
  }
}

ModelInfo ReadHeader(const LightgbmSection& header) {
  const std::string_view version = header.Text("version");
  if (!version.empty() && version != "v2" && version != "v3" && version != "v4")
    Fail(ErrorCode::kUnsupported, "the version {} is not supported", Quote(version));
  header.RequireKnown({"tree", "version", "num_class", "num_tree_per_iteration", "label_index",
                       "max_feature_idx", "objective", "average_output", "feature_names",
                       "monotone_constraints", "feature_infos", "tree_sizes"});
  ModelInfo model;
  model.precision = DType::kFloat64;
  model.feature_count = header.Count("max_feature_idx", 0) + 1;
  model.output_count = header.Count(
      header.Has("num_tree_per_iteration") ? "num_tree_per_iteration" : "num_class", 1);
  ReadObjective(header.Text("objective"), model);
  return model;
}

/// In early releases of v2, a random forest's leaves had been through the link already, and the
/// version does not tell. But no such leaf is negative, and no probability is above 1.
bool LeavesArePredictions(const LightgbmText& file, Link link) {
  const std::string_view version = file.header.Text("version");
  if (link == Link::kIdentity || (!version.empty() && version != "v2")) return false;
  const bool gives_probabilities = link == Link::kSigmoid || link == Link::kSoftmax;
  for (const LightgbmSection& tree : file.trees) {
    for (const double value : tree.Numbers<double>("leaf_value")) {
      if (value < 0 || (gives_probabilities && value > 1)) return false;
    }
  }
  if (gives_probabilities) return true;
  Fail(
      ErrorCode::kUnsupported,
      "the releases of LightGBM 2 differ on the leaves of a random forest with this objective, and "
      "the file does not say which wrote it");
}

/// Returns the trees to use, and has a random forest take their mean.
std::span<const LightgbmSection> ChooseTrees(const LightgbmText& file, const ImportOptions& options,
                                             ModelInfo& model) {
  const int64_t count = std::ssize(file.trees);
  Require(count % model.output_count == 0, "{} trees are not whole rounds of {}", count,
          model.output_count);
  const int64_t rounds = RoundsToUse(count / model.output_count, 0, options);
  if (file.header.Has("average_output") && rounds > 0) {
    if (LeavesArePredictions(file, model.link)) {
      model.link = Link::kIdentity;
      model.link_scale = 1;
    }
    model.link_scale /= static_cast<float>(rounds);
  }
  return std::span(file.trees).first(rounds * model.output_count);
}

Graph GraphOfTrees(const ModelInfo& model, std::span<const LightgbmSection> trees) {
  ForestBuilder builder(model.feature_count, Tensor(DType::kFloat32, {model.output_count}),
                        std::ranges::all_of(trees, HasCounts));
  bool is_linear = false;
  for (size_t t = 0; t < trees.size(); ++t) {
    Tree tree = At(fmt::format("tree {}", t), [&] { return ReadTreeSection(trees[t]); });
    tree.first_output = static_cast<int32_t>(t % model.output_count);
    builder.AddTree(tree);
    is_linear = is_linear || trees[t].Text("is_linear") == "1";
  }
  if (!is_linear) return MatrixGraph(model, std::move(builder));
  ModelGraph graph(model);
  AddLinearLeaves(graph, model, builder.Build(graph.scope()), trees);
  return graph.Finish();
}

}  // namespace

bool IsLightgbm(const ModelFile& file) {
  return file.text().starts_with("tree\n") || file.text().starts_with("tree\r");
}

Graph ImportLightgbm(const ModelFile& file, const ImportOptions& options) {
  const LightgbmText text(file.text());
  ModelInfo model = ReadHeader(text.header);
  model.missing = options.missing;
  const std::span<const LightgbmSection> trees = ChooseTrees(text, options, model);
  const std::optional<std::vector<Feature>> features = ReadLightgbmFeatures(text);
  if (features) model.features = *features;
  Graph graph = GraphOfTrees(model, trees);
  if (features) return graph;

  const std::string reason =
      "the model has category labels but does not say which features they belong to, so it takes "
      "only a matrix of codes, as .npz or a .json request";
  options.note(reason);
  graph.metadata.emplace(kRefusesRows, reason);
  return graph;
}

}  // namespace coppice
