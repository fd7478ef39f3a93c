#include <algorithm>
#include <cmath>
#include <map>

#include "ops/trees/model/model_graph.h"
#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/import/forests/forests.h"
#include "tools/text/json.h"
#include "tools/text/model_number.h"
#include "tools/text/non_finite.h"

namespace coppice {
namespace {

/// XGBoost writes its settings as strings.
template <typename T>
T Setting(const Json& settings, std::string_view key, T otherwise) {
  const Json* text = FindMember(settings, key);
  return text == nullptr ? otherwise
                         : At(key, [&] { return ParseModelNumber<T>(ReadString(*text)); });
}

int32_t ReadSmallInt(const Json& json) {
  const int64_t number = json.is_boolean() ? static_cast<int64_t>(ReadBool(json)) : ReadInt(json);
  Require(std::in_range<int32_t>(number), "{} is too large", number);
  return static_cast<int32_t>(number);
}

float ReadSingle(const Json& json) { return static_cast<float>(ReadFloat(json)); }

/// One of a model's parallel arrays. An absent one is empty.
template <typename T>
class Array {
 public:
  Array(const Json& owner, std::string_view key) : key_(key) {
    const Json* list = FindMember(owner, key);
    if (list == nullptr) return;
    if constexpr (std::is_same_v<T, float>) {
      items_ = At(key, [&] { return ReadList(*list, ReadSingle); });
    } else {
      items_ = At(key, [&] { return ReadList(*list, ReadSmallInt); });
    }
  }

  int64_t size() const { return std::ssize(items_); }
  T operator[](int64_t index) const {
    Require(0 <= index && index < size(), "{} has no entry {}", key_, index);
    return items_[index];
  }

 private:
  std::string_view key_;
  std::vector<T> items_;
};

Link LinkOf(const std::string& objective) {
  static const std::map<std::string_view, Link> links = {{"reg:squarederror", Link::kIdentity},
                                                         {"reg:linear", Link::kIdentity},
                                                         {"reg:squaredlogerror", Link::kIdentity},
                                                         {"reg:pseudohubererror", Link::kIdentity},
                                                         {"reg:absoluteerror", Link::kIdentity},
                                                         {"reg:quantileerror", Link::kIdentity},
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
  const auto found = links.find(objective);
  if (found == links.end())
    Fail(ErrorCode::kUnsupported, "the objective {} is not supported", Quote(objective));
  return found->second;
}

std::vector<float> BaseMargins(const Json& settings, Link link, int32_t outputs) {
  std::string text = ReadString(Member(settings, "base_score"));
  std::erase_if(text, [](char each) { return each == '[' || each == ']'; });
  std::vector<float> base;
  for (const std::string_view number : Split(text, ',')) {
    const auto score = At("base_score", [&] { return ParseModelNumber<float>(number); });
    base.push_back(link == Link::kSigmoid ? -std::log(1 / score - 1)
                   : link == Link::kExp   ? std::log(score)
                                          : score);
  }
  if (base.size() == 1) base.resize(outputs, base[0]);
  Require(std::ssize(base) == outputs, "base_score has {} values for {} outputs", base.size(),
          outputs);
  return base;
}

std::map<int32_t, std::vector<int32_t>> CategorySets(const Json& json) {
  const Array<int32_t> nodes(json, "categories_nodes");
  const Array<int32_t> starts(json, "categories_segments");
  const Array<int32_t> sizes(json, "categories_sizes");
  const Array<int32_t> members(json, "categories");
  std::map<int32_t, std::vector<int32_t>> sets;
  int64_t total = 0;
  for (int64_t i = 0; i < nodes.size(); ++i) {
    Require(sizes[i] >= 0 && (total += sizes[i]) <= members.size(),
            "categories_sizes does not fit categories");
    std::vector<int32_t>& set = sets[nodes[i]];
    for (int64_t k = 0; k < sizes[i]; ++k) set.push_back(members[starts[i] + k]);
    std::ranges::sort(set);
  }
  return sets;
}

Tree ReadTree(const Json& json, float weight, Forest& forest) {
  const int32_t width = std::max(1, Setting(Member(json, "tree_param"), "size_leaf_vector", 1));
  Require(width == 1 || width == std::ssize(forest.base),
          "its leaves have {} values for {} outputs", width, forest.base.size());
  Require(forest.trees.empty() || width == forest.leaf_width,
          "its leaves are not as wide as those before");
  forest.leaf_width = width;
  const Array<int32_t> left(json, "left_children");
  const Array<int32_t> right(json, "right_children");
  const Array<int32_t> features(json, "split_indices");
  const Array<int32_t> types(json, "split_type");
  const Array<int32_t> default_left(json, "default_left");
  const Array<float> conditions(json, "split_conditions");
  const Array<float> covers(json, "sum_hessian");
  // A vector leaf's values are by node in older files, and by `right_children` in newer ones.
  const bool is_by_leaf = json.contains("leaf_weights");
  const Array<float> vectors(json, is_by_leaf ? "leaf_weights" : "base_weights");
  std::map<int32_t, std::vector<int32_t>> sets = CategorySets(json);
  forest.has_cover = forest.has_cover && covers.size() > 0;

  return CopyTree(left.size(), [&](int32_t i, std::vector<double>& values) {
    TreeNode node{.leaf_number = i, .cover = covers.size() > 0 ? covers[i] : 0};
    if (left[i] == -1) {
      for (int64_t k = 0; k < width; ++k)
        values.push_back(weight * (width == 1
                                       ? conditions[i]
                                       : vectors[int64_t{is_by_leaf ? right[i] : i} * width + k]));
      return node;
    }
    values.resize(values.size() + width);
    node.feature = features[i];
    // A value in the set goes right in XGBoost and left here.
    const bool is_set = types.size() > 0 && types[i] == 1;
    node.left = is_set ? right[i] : left[i];
    node.right = is_set ? left[i] : right[i];
    Require(node.left >= 0, "node {} has one child", i);
    node.missing_goes_left = (default_left[i] != 0) != is_set;
    node.test = is_set ? TreeNode::Test::kInSet : TreeNode::Test::kLess;
    node.threshold = is_set ? 0 : conditions[i];
    if (is_set) node.categories = std::move(sets[i]);
    return node;
  });
}

/// The labels of a DataFrame's categorical column, in Arrow's layout.
std::optional<Tensor> ReadLabels(const Json& column) {
  const Json& values = Member(column, "values");
  if (values.empty()) return std::nullopt;
  if (!column.contains("offsets")) return NumberLabels(values);
  const std::vector<int64_t> bytes = ReadList(values, ReadInt);
  const std::vector<int64_t> offsets = ReadList(Member(column, "offsets"), ReadInt);
  Require(!offsets.empty() && offsets[0] == 0 && std::ranges::is_sorted(offsets) &&
              offsets.back() == std::ssize(bytes),
          "the labels' offsets do not fit their text");
  std::vector<std::string> labels;
  for (size_t i = 1; i < offsets.size(); ++i)
    labels.emplace_back(bytes.begin() + offsets[i - 1], bytes.begin() + offsets[i]);
  return Tensor::Of(labels);
}

std::vector<Feature> ReadFeatures(const Json& learner, const Json& model) {
  std::vector<Feature> features;
  if (const Json* names = FindMember(learner, "feature_names")) {
    for (const std::string& name : ReadList(*names, ReadString)) features.push_back({name});
  }
  const Json* categories = FindMember(model, "cats");
  if (categories == nullptr) return features;
  const Json::array_t& columns = ReadArray(Member(*categories, "enc"));
  for (size_t i = 0; i < std::min(columns.size(), features.size()); ++i)
    features[i].labels = At("cats", [&] { return ReadLabels(columns[i]); });
  return features;
}

/// Where each boosting round starts among the trees, and where the last ends.
std::vector<int64_t> RoundStarts(const Json& model, int64_t trees, int64_t outputs) {
  if (const Json* starts = FindMember(model, "iteration_indptr");
      starts != nullptr && !starts->empty())
    return ReadList(*starts, ReadInt);
  const int64_t step =
      outputs * std::max(1, Setting(Member(model, "gbtree_model_param"), "num_parallel_tree", 1));
  std::vector<int64_t> starts = {0};
  while (starts.back() < trees) starts.push_back(std::min(trees, starts.back() + step));
  return starts;
}

}  // namespace

bool IsXgboost(const ModelFile& file) {
  return file.extension == ".ubj" || file.bytes.starts_with("{L") ||
         (file.text().starts_with('{') && file.Mentions("learner") &&
          file.bytes.find(R"("gradient_booster")") != std::string_view::npos);
}

Graph ImportXgboost(const ModelFile& file, const ImportOptions& options) {
  const bool is_binary = file.extension == ".ubj" || file.bytes.starts_with("{L");
  const std::string_view bytes = is_binary ? file.bytes : file.text();
  constexpr int32_t kMostOutputs = 1 << 16;
  const Json document = is_binary ? ParseUbjson(bytes) : ParseJson(QuoteNonFinite(bytes));
  const Json& learner = Member(document, "learner");
  const Json& booster = Member(learner, "gradient_booster");
  if (ReadString(Member(booster, "name")) == "gblinear")
    Fail(ErrorCode::kUnsupported, "the booster gblinear is not supported: it has no trees");
  const Json& trees_model =
      Member(booster.contains("gbtree") ? booster["gbtree"] : booster, "model");
  const Json& settings = Member(learner, "learner_model_param");
  const std::string objective = ReadString(Member(Member(learner, "objective"), "name"));

  ModelInfo model;
  model.link = LinkOf(objective);
  model.missing = options.missing;
  model.features = ReadFeatures(learner, trees_model);
  model.source = fmt::format("XGBoost {}, {}",
                             Join(ReadList(Member(document, "version"), ReadInt), ".",
                                  [](int64_t part) { return std::to_string(part); }),
                             objective);
  const int32_t outputs =
      std::max({1, Setting(settings, "num_class", 0), Setting(settings, "num_target", 1)});
  Require(outputs <= kMostOutputs, "{} outputs are too many", outputs);
  Forest forest;
  forest.feature_count = Setting(settings, "num_feature", 0);
  const std::vector<float> base = BaseMargins(settings, model.link, outputs);
  forest.base.assign(base.begin(), base.end());
  forest.has_cover = true;

  const Json::array_t& trees = ReadArray(Member(trees_model, "trees"));
  const Array<int32_t> classes(trees_model, "tree_info");
  const Array<float> weights(booster.contains("weight_drop") ? booster : trees_model,
                             "weight_drop");
  const std::vector<int64_t> starts = RoundStarts(trees_model, std::ssize(trees), outputs);
  const int64_t best = Setting(Member(learner, "attributes"), "best_iteration", -1);
  const int64_t used = starts[RoundsToUse(std::ssize(starts) - 1, best + 1, options)];
  Require(used <= std::ssize(trees), "iteration_indptr counts {} trees, but there are {}", used,
          trees.size());
  for (int64_t t = 0; t < used; ++t) {
    At(fmt::format("tree {}", t), [&] {
      forest.trees.push_back(ReadTree(trees[t], weights.size() > 0 ? weights[t] : 1, forest));
      forest.trees.back().first_output = classes[t];
    });
  }
  model.feature_count = forest.feature_count;
  ForestBuilder builder(forest.feature_count, Tensor::Of(base), forest.has_cover);
  for (const Tree& tree : forest.trees) builder.AddTree(tree);
  return MatrixGraph(std::move(model), std::move(builder));
}

}  // namespace coppice
