#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/import/forests/forests.h"
#include "tools/import/forests/xgboost_model.h"

namespace coppice {
namespace {

/// What XGBoost keeps probabilities and gaps away from 0 by.
constexpr float kLeastStep = 1e-6F;

Link LinkOf(const XgboostModel& model) {
  static const std::map<std::string_view, Link> links = {
      {"reg:squarederror", Link::kIdentity},
      {"reg:linear", Link::kIdentity},
      {"reg:squaredlogerror", Link::kIdentity},
      {"reg:pseudohubererror", Link::kIdentity},
      {"reg:absoluteerror", Link::kIdentity},
      {"reg:quantileerror", Link::kSorted},
      {"reg:expectileerror", Link::kSoftplusGaps},
      {"binary:logitraw", Link::kIdentity},
      {"rank:pairwise", Link::kIdentity},
      {"rank:ndcg", Link::kIdentity},
      {"rank:map", Link::kIdentity},
      {"binary:logistic", Link::kSigmoid},
      {"reg:logistic", Link::kSigmoid},
      {"binary:hinge", Link::kStep},
      {"multi:softprob", Link::kSoftmax},
      {"multi:softmax", Link::kSoftmax},
      {"count:poisson", Link::kExp},
      {"reg:gamma", Link::kExp},
      {"reg:tweedie", Link::kExp},
      {"survival:cox", Link::kExp},
      {"survival:aft", Link::kExp}};
  // 0.7 and 0.8 had copies of some objectives for the GPU.
  std::string_view name = model.objective;
  if (name.starts_with("gpu:")) name.remove_prefix(4);
  const auto found = links.find(name);
  if (found == links.end())
    Fail(ErrorCode::kUnsupported, "the objective {} is not supported", Quote(model.objective));
  const bool is_unsorted = model.IsBefore({3, 4}) || model.output_count == 1;
  return found->second == Link::kSorted && is_unsorted ? Link::kIdentity : found->second;
}

bool BaseIsProbability(const XgboostModel& model, Link link) {
  if (model.objective != "binary:logitraw") return link == Link::kSigmoid;
  if (model.version == std::vector{1, 3}) {
    Fail(ErrorCode::kUnsupported,
         "1.3.0 and 1.3.1 differ on the base_score of binary:logitraw, and a binary file does not "
         "say which wrote it: use save_model('model.json')");
  }
  return model.IsBefore({1, 3, 1});
}

std::vector<float> BaseMargins(const XgboostModel& model, Link link) {
  std::vector<float> base = model.base_scores;
  if (base.size() == 1) base.resize(model.output_count, base[0]);
  Require(std::ssize(base) == model.output_count, "base_score has {} values for {} outputs",
          base.size(), model.output_count);
  if (model.IsBefore({1})) return base;
  for (size_t i = base.size(); i-- > 0;) {
    if (BaseIsProbability(model, link)) {
      Require(0 <= base[i] && base[i] <= 1, "base_score must be a probability, got {}", base[i]);
      base[i] = -std::log(1 / std::clamp(base[i], kLeastStep, 1 - kLeastStep) - 1);
    } else if (link == Link::kExp) {
      base[i] = std::log(base[i]);
    } else if (link == Link::kSoftplusGaps && i > 0) {
      const float gap = std::max(base[i] - base[i - 1] - kLeastStep, kLeastStep);
      base[i] = gap + std::log(-std::expm1(-gap));
    }
  }
  return base;
}

void CopyLeafValues(const XgboostTree& source, int32_t node, float weight, Tree& tree) {
  const int64_t width = source.width;
  const int64_t row = source.vectors_are_by_leaf ? source.right[node] : node;
  Require(width == 1 || (row >= 0 && (row + 1) * width <= std::ssize(source.vectors)),
          "leaf {} has no values", node);
  for (int64_t k = 0; k < width; ++k) {
    tree.values[node * width + k] =
        weight * (width == 1 ? source.conditions[node] : source.vectors[row * width + k]);
  }
}

Tree ToTree(XgboostTree source, float weight, bool has_cover) {
  const size_t size = source.left.size();
  Require(source.right.size() == size && source.features.size() == size &&
              source.default_left.size() == size && source.conditions.size() == size &&
              (!has_cover || source.covers.size() == size),
          "its arrays do not all have {} entries", size);
  Require(source.width == 1 || size * source.width <= 16 * source.vectors.size(),
          "its leaves do not have {} values each", source.width);
  Tree tree = {std::vector<TreeNode>(size), std::vector<double>(size * source.width)};
  for (int32_t i = 0; i < std::ssize(tree.nodes); ++i) {
    TreeNode& node = tree.nodes[i];
    node.leaf_number = i;
    node.cover = has_cover ? source.covers[i] : 0;
    if (source.left[i] == -1) {
      CopyLeafValues(source, i, weight, tree);
      continue;
    }
    // A value in the set goes right in XGBoost and left here.
    const auto set = source.sets.find(i);
    const bool is_set = set != source.sets.end();
    Require(source.right[i] != -1, "node {} has one child", i);
    node.feature = source.features[i];
    node.left = is_set ? source.right[i] : source.left[i];
    node.right = is_set ? source.left[i] : source.right[i];
    node.missing_goes_left = (source.default_left[i] != 0) != is_set;
    node.test = is_set ? TreeNode::Test::kInSet : TreeNode::Test::kLess;
    node.threshold = source.conditions[i];
    if (is_set) node.categories = std::move(set->second);
  }
  return tree;
}

ForestBuilder BuildTrees(const XgboostModel& model, const std::vector<float>& base, size_t count) {
  Require(model.tree_weights.empty() || model.tree_weights.size() >= count,
          "weight_drop has {} entries for {} trees", model.tree_weights.size(), count);
  const bool has_cover =
      count == 0 || At("tree 0", [&] { return !model.read_tree(0).covers.empty(); });
  ForestBuilder forest(model.feature_count, Tensor::Of(base), has_cover);
  for (size_t t = 0; t < count; ++t) {
    const float weight = model.tree_weights.empty() ? 1 : model.tree_weights[t];
    Tree tree = At(fmt::format("tree {}", t),
                   [&] { return ToTree(model.read_tree(t), weight, has_cover); });
    tree.first_output = model.tree_outputs[t];
    forest.AddTree(tree);
  }
  return forest;
}

/// For gblinear. A missing value adds nothing.
Graph LinearGraph(ModelInfo info, std::vector<float> weights, const std::vector<float>& base) {
  const int64_t features = info.feature_count;
  const int64_t outputs = info.output_count;
  Require(features >= 0 && std::ssize(weights) == (features + 1) * outputs,
          "there are {} weights for {} features and {} outputs", weights.size(), features, outputs);
  // Even where each output has a base of its own, XGBoost adds the first to all.
  for (int64_t k = 0; k < outputs; ++k) weights[features * outputs + k] += base[0];
  ModelGraph graph(std::move(info));
  const Output table =
      AddConstant(graph.scope().WithName("weights"), Tensor::Of(weights, {features + 1, outputs}));
  graph.AddUsualSignatures([&](const Scope& scope, Output given, DType /*dtype*/) -> Scores {
    const Output present = AddOp(scope, "SelectV2", {AddOp(scope, "IsNan", {given}), 0.F, given});
    const Output terms = AddOp(scope, "PadV2", {present, Tensor::Of({0, 0, 0, 1}, {2, 2}), 1.F});
    return {.margin = AddOp(scope.WithName("margin"), "MatMul", {terms, table}),
            .contributions = AddOp(scope.WithName("contributions"), "Mul",
                                   {AddOp(scope, "ExpandDims", {terms, 1}),
                                    AddOp(scope, "Transpose", {table, {1, 0}})})};
  });
  return graph.Finish();
}

Graph ToGraph(const XgboostModel& model, const ImportOptions& options) {
  constexpr int32_t kMostOutputs = 1 << 16;
  Require(model.output_count <= kMostOutputs, "{} outputs are too many", model.output_count);
  const std::string release =
      model.IsBefore({1})
          ? "before 1.0"
          : Join(model.version, ".", [](int32_t part) { return std::to_string(part); });
  if (!model.IsBefore({3, 5})) {
    options.note(fmt::format(
        "XGBoost {} is newer than 3.4, whose rules are used: check the scores with coppice diff",
        release));
  }
  ModelInfo info = {.feature_count = model.feature_count,
                    .output_count = model.output_count,
                    .features = model.features,
                    .missing = options.missing ? options.missing : WrapperSetting(model, "missing"),
                    .link = LinkOf(model),
                    .source = fmt::format("XGBoost {}, {}", release, model.objective)};
  if (info.missing && std::isnan(*info.missing)) info.missing.reset();
  const std::vector<float> base = BaseMargins(model, info.link);
  if (!model.linear_weights)
    return MatrixGraph(std::move(info), BuildTrees(model, base, TreesToUse(model, options)));
  if (options.trees) options.note("--trees leaves a linear model as it is");
  return LinearGraph(std::move(info), *model.linear_weights, base);
}

bool IsUbjson(const ModelFile& file) {
  return file.bytes.starts_with("{L") || (file.extension == ".ubj" && !file.Mentions("learner"));
}

}  // namespace

bool IsXgboost(const ModelFile& file) {
  return IsXgboostBinary(file.bytes) || IsUbjson(file) ||
         (file.text().starts_with('{') && file.Mentions("learner") &&
          file.bytes.find(R"("gradient_booster")") != std::string_view::npos);
}

Graph ImportXgboost(const ModelFile& file, const ImportOptions& options) {
  using enum Document::Dialect;
  if (IsXgboostBinary(file.bytes)) return ToGraph(ReadXgboostBinary(file.bytes), options);
  // A file that another program has laid out again has JSON's own escapes.
  const bool is_as_saved = file.text().starts_with(R"({"learner":{")");
  const Document root = IsUbjson(file)
                            ? Document::Parse(file.bytes, kUbjson)
                            : Document::Parse(file.text(), is_as_saved ? kXgboostJson : kJson);
  return ToGraph(ReadXgboostDocument(root), options);
}

}  // namespace coppice
