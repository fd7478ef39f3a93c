// The JSON that CatBoost's save_model writes.

#include <algorithm>
#include <cmath>

#include "runtime/fail.h"
#include "tools/import/catboost/catboost_model.h"
#include "tools/text/model_number.h"

namespace coppice {
namespace {

/// The objects of a list that may be absent or null.
std::span<const Document> ObjectsOf(const Document& owner, std::string_view key) {
  const Document* list = owner.Find(key);
  return list == nullptr || list->kind() == Document::Kind::kNull ? std::span<const Document>()
                                                                  : list->items();
}

std::vector<float> BordersOf(const Document& feature) {
  const Document* list = feature.Find("borders");
  return list == nullptr || list->kind() == Document::Kind::kNull ? std::vector<float>()
                                                                  : list->Numbers<float>();
}

std::string FeatureId(const Document& feature) {
  const Document* name = feature.Find("feature_id");
  return name != nullptr ? name->String() : "";
}

float SingleAt(const Document& owner, std::string_view key) {
  return static_cast<float>(owner[key].Number());
}

void ReadColumns(const Document& features, CatboostModel& model) {
  using Test = CatboostModel::Test;
  for (const char* kind : {"text", "embedding"}) {
    for (const Document& feature : ObjectsOf(features, fmt::format("{}_features", kind)))
      RefuseColumn(kind, FeatureId(feature), feature["flat_feature_index"].SmallInteger());
  }
  features.RequireKnown({"float_features", "categorical_features", "text_features",
                         "embedding_features", "ctrs", "cat_features_hash"});
  for (const Document& number : ObjectsOf(features, "float_features")) {
    const int32_t index = number["feature_index"].SmallInteger();
    const bool nan_is_above =
        number["has_nans"].Integer() != 0 && number["nan_value_treatment"].String() == "AsTrue";
    AddColumn(model, number["flat_feature_index"].SmallInteger(),
              {.name = FeatureId(number), .index = index, .nan_is_above_borders = nan_is_above});
    for (const float border : BordersOf(number))
      model.tests.push_back({Test::kNumber, index, border});
  }
  for (const Document& category : ObjectsOf(features, "categorical_features")) {
    const int32_t index = category["feature_index"].SmallInteger();
    AddColumn(model, category["flat_feature_index"].SmallInteger(),
              {FeatureId(category), index, true});
    for (const double hash : category.Numbers<int32_t>("values"))
      model.tests.push_back({Test::kOneHot, index, hash});
  }
}

CatboostModel::Combination ReadCombination(const Document& elements) {
  CatboostModel::Combination combination;
  for (const Document& element : elements.items()) {
    const std::string kind = element["combination_element"].String();
    if (kind == "cat_feature_value") {
      combination.categories.push_back(element["cat_feature_index"].SmallInteger());
    } else if (kind == "float_feature") {
      const float border = SingleAt(element, "border");
      Require(!std::isnan(border), "a border cannot be NaN");
      combination.number_tests.emplace_back(element["float_feature_index"].SmallInteger(), border);
    } else if (kind == "cat_feature_exact_value") {
      combination.category_tests.emplace_back(element["cat_feature_index"].SmallInteger(),
                                              element["value"].SmallInteger());
    } else {
      Fail(ErrorCode::kUnsupported, "the combination_element {} is not supported", Quote(kind));
    }
  }
  return combination;
}

CatboostModel::Table ReadHashMap(const Document& stored, const std::string& kind) {
  using enum CatboostModel::CounterKind;
  static const std::map<std::string_view, CatboostModel::CounterKind> kinds = {
      {"Borders", kBorders},           {"Buckets", kBuckets},   {"BinarizedTargetMeanValue", kMean},
      {"FloatTargetMeanValue", kMean}, {"Counter", kFrequency}, {"FeatureFreq", kFrequency}};
  if (!kinds.contains(kind))
    Fail(ErrorCode::kUnsupported, "counters of the kind {} are not supported", Quote(kind));
  const int64_t stride = stored["hash_stride"].SmallInteger();
  CatboostModel::Table table = {.kind = kinds.at(kind),
                                .width = stride - 1,
                                .denominator = stored["counter_denominator"].SmallInteger()};
  const std::vector<Document> items = stored["hash_map"].ReadItems();
  Require(stride > (table.kind == kMean ? 2 : 1) && stride <= std::ssize(items) &&
              items.size() % stride == 0,
          "hash_stride does not fit hash_map");
  for (std::span row = items; !row.empty(); row = row.subspan(stride)) {
    const auto key = ParseModelNumber<uint64_t>(row[0].String());
    if (key == ~uint64_t{0}) continue;
    table.keys.push_back(key);
    for (const Document& cell : row.subspan(1, table.width)) table.cells.push_back(cell.Number());
  }
  return table;
}

void ReadCounters(const Document& root, CatboostModel& model) {
  std::map<std::string, const Document*> stored;
  if (const Document* all = root.Find("ctr_data")) {
    for (const Document& table : all->members()) stored[table.key()] = &table;
  }
  std::map<std::string, size_t> positions;
  for (const Document& counter : ObjectsOf(root["features_info"], "ctrs")) {
    const std::string name = counter["identifier"].String();
    Require(stored.contains(name), "a counter's table is missing");
    const auto [position, is_new] = positions.emplace(name, model.tables.size());
    if (is_new) model.tables.push_back(ReadHashMap(*stored[name], counter["ctr_type"].String()));
    for (const float border : BordersOf(counter)) {
      model.tests.push_back(
          {CatboostModel::Test::kCounter, static_cast<int32_t>(model.counters.size()), border});
    }
    model.counters.push_back({ReadCombination(counter["elements"]), position->second,
                              counter["target_border_idx"].SmallInteger(),
                              SingleAt(counter, "prior_numerator"),
                              SingleAt(counter, "prior_denomerator"), SingleAt(counter, "shift"),
                              SingleAt(counter, "scale")});
  }
}

std::vector<double> OneOrMore(const Document& value) {
  return value.kind() == Document::Kind::kList ? value.Numbers<double>()
                                               : std::vector{value.Number()};
}

Tree ReadSymmetric(const Document& tree, int32_t dimension) {
  std::vector<int32_t> tests;
  for (const Document& split : ObjectsOf(tree, "splits"))
    tests.push_back(split["split_index"].SmallInteger());
  return SymmetricTree(tests, tree.Numbers<double>("leaf_values"),
                       tree.Numbers<double>("leaf_weights"), dimension);
}

/// Adds a node and those below it, and returns its position. Leaves count from left to right.
int32_t ReadNested(const Document& node, int32_t dimension, int32_t& leaves, Tree& tree) {
  const auto position = static_cast<int32_t>(tree.nodes.size());
  if (const Document* value = node.Find("value")) {
    const std::vector<double> values = OneOrMore(*value);
    Require(std::ssize(values) == dimension, "a leaf has {} values, not {}", values.size(),
            dimension);
    const Document* weight = node.Find("weight");
    tree.nodes.push_back(
        {.leaf_number = leaves++, .cover = weight != nullptr ? weight->Number() : 0});
    tree.values.insert(tree.values.end(), values.begin(), values.end());
    return position;
  }
  tree.nodes.push_back({.feature = node["split"]["split_index"].SmallInteger()});
  tree.values.resize(tree.values.size() + dimension);
  const int32_t left = ReadNested(node["left"], dimension, leaves, tree);
  const int32_t right = ReadNested(node["right"], dimension, leaves, tree);
  tree.nodes[position].left = left;
  tree.nodes[position].right = right;
  return position;
}

void ReadTrees(const Document& root, CatboostModel& model) {
  const bool is_symmetric = root.Find("trees") == nullptr;
  const std::span<const Document> trees = root[is_symmetric ? "oblivious_trees" : "trees"].items();
  model.tree_count = trees.size();
  size_t dimension = model.biases.size();
  if (!trees.empty() && is_symmetric) {
    const size_t depth = std::min<size_t>(ObjectsOf(trees[0], "splits").size(), 31);
    dimension = trees[0].Numbers<double>("leaf_values").size() >> depth;
    model.has_weights = !trees[0].Numbers<double>("leaf_weights").empty();
  } else if (!trees.empty()) {
    const Document* leaf = trees.data();
    while (leaf->Find("value") == nullptr) leaf = &(*leaf)["left"];
    dimension = OneOrMore((*leaf)["value"]).size();
    model.has_weights = leaf->Find("weight") != nullptr;
  }
  model.dimension = static_cast<int32_t>(std::clamp<size_t>(dimension, 1, INT32_MAX));
  model.read_tree = [trees, is_symmetric, width = model.dimension](size_t index) {
    if (is_symmetric) return ReadSymmetric(trees[index], width);
    Tree tree;
    int32_t leaves = 0;
    ReadNested(trees[index], width, leaves, tree);
    return tree;
  };
}

}  // namespace

CatboostModel ReadCatboostJson(const Document& root) {
  CatboostModel model;
  ReadColumns(root["features_info"], model);
  root.RequireKnown(
      {"ctr_data", "features_info", "model_info", "oblivious_trees", "scale_and_bias", "trees"});
  At("ctrs", [&] { ReadCounters(root, model); });
  if (const Document* given = root.Find("scale_and_bias")) {
    const std::vector<Document> pair = given->ReadItems();
    Require(pair.size() == 2, "scale_and_bias must be a pair");
    model.scale = pair[0].Number();
    model.biases = OneOrMore(pair[1]);
  }
  ReadTrees(root, model);
  const Document* info = root.Find("model_info");
  if (info == nullptr || info->kind() == Document::Kind::kNull) return model;
  for (const Document& entry : info->members()) {
    const std::string key = entry.key();
    if (!BearsOnScoring(key)) continue;
    const bool is_parsed = entry.kind() != Document::Kind::kString;
    At(key,
       [&] { ReadModelInfo(model, key, is_parsed ? entry : Document::Parse(entry.String())); });
  }
  return model;
}

}  // namespace coppice
