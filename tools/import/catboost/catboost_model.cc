#include "tools/import/catboost/catboost_model.h"

#include <algorithm>

#include "runtime/fail.h"

namespace coppice {
namespace {

void ReadClasses(CatboostModel& model, const Document& settings) {
  constexpr int32_t kMostClasses = 1 << 16;
  model.classes = settings.Numbers<int32_t>("class_to_label");
  model.class_names.clear();
  if (const Document* names = settings.Find("class_names")) {
    for (const Document& name : names->ReadItems()) {
      const bool is_bool = name.kind() == Document::Kind::kBool;
      model.class_names.push_back(!is_bool ? name.Text() : name.Integer() != 0 ? "True" : "False");
    }
  }
  // Classes without names are their numbers.
  if (model.class_names.empty()) {
    const Document* declared = settings.Find("classes_count");
    int64_t count = declared != nullptr ? declared->SmallInteger() : 0;
    for (const int64_t each : model.classes) count = std::max(count, each + 1);
    Require(count <= kMostClasses, "{} classes are too many", count);
    for (int64_t i = 0; i < count; ++i) model.class_names.push_back(std::to_string(i));
  }
  for (const int32_t each : model.classes)
    Require(0 <= each && each < std::ssize(model.class_names), "there is no class {}", each);
}

}  // namespace

void AddColumn(CatboostModel& model, int32_t place, CatboostModel::Column column) {
  constexpr int32_t kMostColumns = 1 << 24;
  Require(0 <= place && place < kMostColumns, "a feature cannot be column {}", place);
  Require(model.columns.emplace(place, std::move(column)).second, "two features are column {}",
          place);
}

void RefuseColumn(std::string_view kind, std::string_view name, int32_t place) {
  Fail(ErrorCode::kUnsupported, "the {} feature {} is not supported", kind,
       name.empty() ? std::to_string(place) : Quote(name));
}

bool BearsOnScoring(std::string_view key) {
  return key == "params" || key == "loss_function" || key == "class_params" ||
         key == "multiclass_params" || key == "binclass_probability_threshold";
}

void ReadModelInfo(CatboostModel& model, std::string_view key, const Document& value) {
  if (key == "params") {
    const Document* loss = value.Find("loss_function");
    if (loss != nullptr && model.loss.empty()) model.loss = (*loss)["type"].String();
  } else if (key == "loss_function") {
    model.loss = value["type"].String();
  } else if (key == "binclass_probability_threshold") {
    model.class_threshold = value.Number();
  } else {
    ReadClasses(model, value);
  }
}

Tree SymmetricTree(std::span<const int32_t> tests, std::span<const double> values,
                   std::span<const double> weights, int32_t dimension) {
  constexpr size_t kMostDepth = 24;
  Require(tests.size() <= kMostDepth, "it cannot be {} deep", tests.size());
  const int32_t leaves = 1 << tests.size();
  Require(std::ssize(values) == int64_t{leaves} * dimension &&
              (weights.empty() || std::ssize(weights) == leaves),
          "it has {} values and {} weights for {} leaves", values.size(), weights.size(), leaves);
  Tree tree = {{}, std::vector<double>(values.size() - dimension)};
  tree.values.insert(tree.values.end(), values.begin(), values.end());
  tree.nodes.reserve(2 * static_cast<size_t>(leaves));
  int32_t position = 0;
  for (auto test = tests.rbegin(); test != tests.rend(); ++test) {
    for (const int32_t end = 2 * position + 1; position < end; ++position)
      tree.nodes.push_back({.left = 2 * position + 1, .right = 2 * position + 2, .feature = *test});
  }
  for (int32_t leaf = 0; leaf < leaves; ++leaf)
    tree.nodes.push_back({.leaf_number = leaf, .cover = weights.empty() ? 0 : weights[leaf]});
  return tree;
}

}  // namespace coppice
