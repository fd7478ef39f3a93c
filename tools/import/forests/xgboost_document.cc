// XGBoost's JSON and UBJSON, from 1.0 on.

#include <algorithm>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/import/forests/forests.h"
#include "tools/import/forests/xgboost_model.h"
#include "tools/text/encodings.h"
#include "tools/text/model_number.h"

namespace coppice {
namespace {

/// XGBoost writes its settings as strings.
std::optional<int32_t> Setting(const Document& settings, std::string_view key) {
  const Document* text = settings.Find(key);
  if (text == nullptr) return std::nullopt;
  return At(key, [&] { return ParseModelNumber<int32_t>(text->String()); });
}

std::map<int32_t, std::vector<int32_t>> CategorySets(const Document& tree) {
  std::map<int32_t, std::vector<int32_t>> sets;
  const auto types = tree.Numbers<int32_t>("split_type");
  for (int32_t node = 0; node < std::ssize(types); ++node) {
    if (types[node] == 1) sets[node];
    if (types[node] != 0 && types[node] != 1)
      Fail(ErrorCode::kUnsupported, "the split_type {} is not supported", types[node]);
  }
  if (sets.empty()) return sets;
  if (tree.Find("categories_nodes") == nullptr)
    Fail(ErrorCode::kUnsupported, "categorical splits without categories_nodes are not supported");
  const auto nodes = tree.Numbers<int32_t>("categories_nodes");
  const auto starts = tree.Numbers<int32_t>("categories_segments");
  const auto sizes = tree.Numbers<int32_t>("categories_sizes");
  const auto members = tree.Numbers<int32_t>("categories");
  Require(starts.size() == nodes.size() && sizes.size() == nodes.size(),
          "categories_segments and categories_sizes do not fit categories_nodes");
  int64_t total = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    total += sizes[i];
    Require(sizes[i] >= 0 && total <= std::ssize(members) && starts[i] >= 0 &&
                starts[i] <= std::ssize(members) - sizes[i],
            "categories_sizes does not fit categories");
    if (const auto set = sets.find(nodes[i]); set != sets.end())
      set->second.assign(members.begin() + starts[i], members.begin() + starts[i] + sizes[i]);
  }
  return sets;
}

XgboostTree ReadTreeObject(const Document& object) {
  object.RequireKnown({"base_weights", "categories", "categories_nodes", "categories_segments",
                       "categories_sizes", "default_left", "id", "leaf_child_counts",
                       "leaf_weights", "left_children", "loss_changes", "parents", "right_children",
                       "split_conditions", "split_indices", "split_type", "sum_hessian",
                       "tree_param"});
  const Document& settings = object["tree_param"];
  settings.RequireKnown({"num_deleted", "num_feature", "num_nodes", "size_leaf_vector"});
  XgboostTree tree;
  tree.left = object.Numbers<int32_t>("left_children");
  tree.right = object.Numbers<int32_t>("right_children");
  tree.features = object.Numbers<int32_t>("split_indices");
  tree.default_left = object.Numbers<int32_t>("default_left");
  tree.conditions = object.Numbers<float>("split_conditions");
  tree.covers = object.Numbers<float>("sum_hessian");
  tree.sets = CategorySets(object);
  const int32_t width = Setting(settings, "size_leaf_vector").value_or(0);
  tree.width = std::max(width, 1);
  tree.vectors_are_by_leaf = object.Find("leaf_weights") != nullptr;
  // Scalar leaves have the width 0 until 2.0, and only those files need the root's weight.
  if (width != 1)
    tree.vectors =
        object.Numbers<float>(tree.vectors_are_by_leaf ? "leaf_weights" : "base_weights");
  if (!tree.vectors.empty()) tree.root_weight = tree.vectors[0];
  return tree;
}

/// UBJSON has no unsigned types wider than a byte, so it holds their bits as signed numbers.
Tensor IntegerLabels(const Document& column) {
  enum Type : uint8_t { kI8 = 9, kU8, kI16, kU16, kI32, kU32, kI64, kU64 };
  const int64_t type = column["type"].Integer();
  if (type < kI8 || type > kU64)
    Fail(ErrorCode::kUnsupported, "labels of the type {} are not supported", type);
  const bool is_unsigned = (type - kI8) % 2 == 1;
  const uint64_t mask = ~uint64_t{0} >> (64 - (8 << (type - kI8) / 2));
  std::vector<std::string> labels;
  for (const Document& item : column["values"].ReadItems()) {
    const int64_t label = item.Integer();
    labels.push_back(is_unsigned ? std::to_string(label & mask) : std::to_string(label));
  }
  return NumberLabels(labels);
}

/// They are in Arrow's layout.
std::vector<std::string> WordLabels(const Document& column) {
  const auto bytes = column.Numbers<int32_t>("values");
  const auto offsets = column.Numbers<int32_t>("offsets");
  Require(offsets.empty() || (offsets[0] == 0 && std::ranges::is_sorted(offsets) &&
                              offsets.back() <= std::ssize(bytes)),
          "the labels' offsets do not fit their text");
  std::vector<std::string> labels;
  for (size_t i = 1; i < offsets.size(); ++i)
    labels.emplace_back(bytes.begin() + offsets[i - 1], bytes.begin() + offsets[i]);
  return labels;
}

/// Before 3.4, XGBoost measured a label in characters and kept that many bytes. A later release
/// saves such labels again as they are.
bool AreCutShort(const std::vector<std::string>& labels, const XgboostModel& model) {
  return std::ranges::any_of(labels, [&](const std::string& label) {
    const bool is_ascii = std::ranges::all_of(label, [](uint8_t byte) { return byte < 0x80; });
    return !is_ascii && (model.IsBefore({3, 4}) || !IsUtf8(label));
  });
}

/// Only a column of labels fails, since a matrix of codes is still scored rightly.
void RefuseLabels(Feature& feature) {
  feature.encode = [name = feature.name](const Scope& scope, Output column) {
    const int refusal = scope.AddNode(
        "Assert", {{false, name, "has labels beyond ASCII, which XGBoost 3.1 to 3.3 cut short",
                    "so give a matrix of codes, or train with XGBoost 3.4"}});
    return AddOp(scope.After(refusal), "StringToNumber", {column});
  };
}

void ReadLabels(const Document& categories, XgboostModel& model) {
  categories.RequireKnown({"enc", "feature_segments", "sorted_idx"});
  const std::span<const Document> columns = categories["enc"].items();
  for (size_t i = 0; i < std::min(columns.size(), model.features.size()); ++i) {
    columns[i].RequireKnown({"offsets", "type", "values"});
    Feature& feature = model.features[i];
    if (columns[i].Find("offsets") == nullptr) {
      feature.labels = IntegerLabels(columns[i]);
    } else if (const auto labels = WordLabels(columns[i]); AreCutShort(labels, model)) {
      RefuseLabels(feature);
    } else if (!labels.empty()) {
      feature.labels = Tensor::Of(labels);
    }
  }
}

void ReadTreeBooster(const Document& booster, XgboostModel& model) {
  booster.RequireKnown({"gbtree", "model", "name", "weight_drop"});
  model.tree_weights = booster.Numbers<float>("weight_drop");
  const Document* inner = booster.Find("gbtree");
  const Document& forest = (inner != nullptr ? *inner : booster)["model"];
  forest.RequireKnown(
      {"cats", "gbtree_model_param", "iteration_indptr", "tree_info", "trees", "weight_drop"});
  if (model.tree_weights.empty()) model.tree_weights = forest.Numbers<float>("weight_drop");
  const Document& settings = forest["gbtree_model_param"];
  settings.RequireKnown({"num_parallel_tree", "num_trees", "size_leaf_vector"});
  model.parallel_trees = Setting(settings, "num_parallel_tree");
  model.round_starts = forest.Numbers<int32_t>("iteration_indptr");
  model.tree_outputs = forest.Numbers<int32_t>("tree_info");
  if (const Document* categories = forest.Find("cats"))
    At("cats", [&] { ReadLabels(*categories, model); });

  // XGBoost puts a tree in the place that its id names.
  const std::span<const Document> listed = forest["trees"].items();
  Require(listed.size() == model.tree_outputs.size(), "tree_info has {} entries for {} trees",
          model.tree_outputs.size(), listed.size());
  std::vector<const Document*> trees(listed.size());
  for (const Document& tree : listed) {
    const int64_t id = tree["id"].Integer();
    Require(0 <= id && id < std::ssize(trees) && trees[id] == nullptr,
            "the id {} does not fit {} trees", id, trees.size());
    trees[id] = &tree;
  }
  model.read_tree = [trees](size_t index) { return ReadTreeObject(*trees[index]); };
}

void ReadSettings(const Document& settings, XgboostModel& model) {
  settings.RequireKnown(
      {"base_score", "boost_from_average", "num_class", "num_feature", "num_target"});
  std::string scores = settings["base_score"].String();
  std::erase_if(scores, [](char each) { return each == '[' || each == ']'; });
  for (const std::string_view score : Split(scores, ','))
    model.base_scores.push_back(At("base_score", [&] { return ParseModelNumber<float>(score); }));
  model.feature_count = Setting(settings, "num_feature").value_or(0);
  model.output_count = std::max(
      {1, Setting(settings, "num_class").value_or(0), Setting(settings, "num_target").value_or(1)});
}

}  // namespace

XgboostModel ReadXgboostDocument(const Document& root) {
  constexpr int32_t kNewestMajor = 3;
  // A checkpoint has the settings of training beside the model.
  const Document& whole = root.Find("Model") != nullptr ? root["Model"] : root;
  XgboostModel model;
  model.version = whole["version"].Numbers<int32_t>();
  Require(model.version.size() == 3, "the version must have three parts");
  if (model.version[0] > kNewestMajor)
    Fail(ErrorCode::kUnsupported, "the files of XGBoost {} are not supported", model.version[0]);
  whole.RequireKnown({"learner", "version"});
  const Document& learner = whole["learner"];
  learner.RequireKnown({"attributes", "feature_names", "feature_types", "gradient_booster",
                        "learner_model_param", "objective"});
  model.objective = learner["objective"]["name"].String();
  ReadSettings(learner["learner_model_param"], model);
  for (const Document& attribute : learner["attributes"].members())
    model.attributes[attribute.key()] = attribute.String();
  if (const Document* names = learner.Find("feature_names")) {
    for (const Document& name : names->ReadItems()) model.features.push_back({name.String()});
  }

  const Document& booster = learner["gradient_booster"];
  const std::string kind = booster["name"].String();
  if (kind == "gblinear") {
    booster.RequireKnown({"model", "name"});
    booster["model"].RequireKnown({"boosted_rounds", "weights"});
    model.linear_weights = booster["model"].Numbers<float>("weights");
  } else if (kind == "gbtree" || kind == "dart") {
    ReadTreeBooster(booster, model);
  } else {
    Fail(ErrorCode::kUnsupported, "the booster {} is not supported", Quote(kind));
  }
  return model;
}

}  // namespace coppice
