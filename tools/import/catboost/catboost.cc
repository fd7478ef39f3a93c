#include "tools/import/catboost/catboost.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/trees/model/model_graph.h"
#include "runtime/fail.h"
#include "runtime/table/terms.h"
#include "tools/import/catboost/catboost_features.h"

namespace coppice {
namespace {

using CatboostColumns = std::vector<CatboostModel::Column>;

bool HasNames(const CatboostModel& model) {
  return std::ranges::any_of(model.columns,
                             [](const auto& entry) { return !entry.second.name.empty(); });
}

/// A model may have dropped the columns that it does not use. A matrix still has places for them.
CatboostColumns ListColumns(const CatboostModel& model) {
  const bool has_names = HasNames(model);
  CatboostColumns columns;
  for (const auto& [place, column] : model.columns) {
    if (!has_names) columns.resize(place, {.name = {}, .index = -1});
    columns.push_back(column);
    if (has_names && column.name.empty()) columns.back().name = std::to_string(place);
  }
  return columns;
}

Link LinkOfLoss(const CatboostModel& model) {
  static const std::map<std::string_view, Link> links = {
      {"Logloss", Link::kSigmoid},      {"CrossEntropy", Link::kSigmoid},
      {"Focal", Link::kSigmoid},        {"MultiClassOneVsAll", Link::kSigmoid},
      {"MultiLogloss", Link::kSigmoid}, {"MultiCrossEntropy", Link::kSigmoid},
      {"MultiClass", Link::kSoftmax},   {"Poisson", Link::kExp},
      {"Tweedie", Link::kExp},          {"RMSEWithUncertainty", Link::kMeanAndVariance}};
  if (links.contains(model.loss)) return links.at(model.loss);
  const bool is_own_classifier = model.loss.starts_with("PythonUser") && !model.classes.empty();
  return !is_own_classifier     ? Link::kIdentity
         : model.dimension == 1 ? Link::kSigmoid
                                : Link::kSoftmax;
}

/// Gives a classifier its labels, and returns the output that each of a leaf's values adds to.
/// Classes that training did not see have outputs too.
std::vector<int32_t> PlaceOutputs(const CatboostModel& model, ModelInfo& info) {
  std::vector<int32_t> places(model.dimension);
  std::iota(places.begin(), places.end(), 0);
  info.output_count = model.dimension;
  const bool has_many_labels = model.loss == "MultiLogloss" || model.loss == "MultiCrossEntropy";
  const bool is_classifier = info.link == Link::kSigmoid || info.link == Link::kSoftmax;
  if (!is_classifier || has_many_labels || model.classes.empty()) return places;
  Require(std::ssize(model.classes) == std::max(model.dimension, 2),
          "class_params has {} classes for {} outputs", model.classes.size(), model.dimension);
  if (model.dimension == 1) {
    for (const int32_t each : model.classes) info.class_labels.push_back(model.class_names[each]);
    info.label_margin = static_cast<float>(-std::log(1 / model.class_threshold - 1));
    return places;
  }
  info.class_labels = model.class_names;
  info.output_count = static_cast<int32_t>(model.class_names.size());
  return model.classes;
}

Tree RestateTree(Tree tree, const CatboostModel& model, const CatboostFeatures& features,
                 std::span<const int32_t> places, size_t outputs) {
  const std::vector<double> values =
      std::exchange(tree.values, std::vector<double>(tree.nodes.size() * outputs));
  for (size_t i = tree.nodes.size(); i-- > 0;) {
    TreeNode& node = tree.nodes[i];
    for (size_t k = 0; k < places.size(); ++k)
      tree.values[i * outputs + places[k]] = model.scale * values[i * places.size() + k];
    if (node.is_leaf()) continue;
    node.cover = tree.nodes[node.left].cover + tree.nodes[node.right].cover;
    features.Restate(node);
  }
  return tree;
}

ForestBuilder BuildForest(const CatboostModel& model, const CatboostFeatures& features,
                          std::span<const int32_t> places, size_t outputs) {
  std::vector<double> biases = model.biases;
  if (biases.size() <= 1) biases.resize(places.size(), biases.empty() ? 0 : biases[0]);
  Require(biases.size() == places.size(), "there are {} biases for {} outputs", biases.size(),
          places.size());
  std::vector<float> base(outputs, -INFINITY);
  for (size_t k = 0; k < places.size(); ++k) base[places[k]] = static_cast<float>(biases[k]);
  ForestBuilder forest(features.count(), Tensor::Of(base), model.has_weights);
  for (size_t t = 0; t < model.tree_count; ++t) {
    forest.AddTree(At(fmt::format("tree {}", t), [&] {
      return RestateTree(model.read_tree(t), model, features, places, outputs);
    }));
  }
  return forest;
}

/// From a column of a matrix of any type to what the model takes: words, or float32.
Output ConvertColumn(const Scope& scope, Output cells, DType given, bool is_category) {
  if (given == DType::kString && is_category) return cells;
  if (given == DType::kString) {
    const Output is_gap =
        AddOp(scope, "StaticRegexFullMatch", {cells}, {{"pattern", R"(\s*(NA)?\s*)"}});
    return AddOp(scope, "StringToNumber", {AddOp(scope, "SelectV2", {is_gap, "nan", cells})});
  }
  if (!is_category) return AddOp(scope, "Cast", {cells}, {{"DstT", DType::kFloat32}});
  const Output whole = AddOp(scope, "Cast", {cells}, {{"DstT", DType::kInt64}});
  const Output is_whole =
      AddOp(scope, "Equal", {cells, AddOp(scope, "Cast", {whole}, {{"DstT", given}})});
  const int check = scope.AddNode("CheckEach", {{is_whole, cells}},
                                  {{"message", "cannot be a category: it is not a whole number"}});
  return AddOp(scope.After(check), "AsString", {whole});
}

using ColumnScorer = FunctionRef<Scores(const Scope& scope, std::span<const Output> columns)>;

/// A matrix could not hold the words, so `predict` takes the columns too.
Graph FinishWithNamedColumns(ModelGraph& graph, const CatboostColumns& columns,
                             ColumnScorer score) {
  const Scope& scope = graph.BeginSignature("predict");
  std::vector<Output> inputs;
  for (const CatboostModel::Column& column : columns) {
    const DType dtype = column.is_category ? DType::kString : DType::kFloat32;
    inputs.push_back(graph.AddInput(column.name, dtype, {Shape::kUnknown}));
  }
  graph.EndSignature(score(scope, inputs));
  Graph finished = graph.Finish();
  const Signature first = finished.signatures[0];
  finished.signatures.push_back({"predict_columns", first.inputs, first.outputs, first.name});
  return finished;
}

Graph FinishWithMatrices(ModelGraph& graph, const CatboostColumns& columns, ColumnScorer score) {
  const int64_t count = std::ssize(columns);
  for (const auto& [name, dtype] : {std::pair("predict", DType::kFloat32),
                                    {"predict_float64", DType::kFloat64},
                                    {"predict_text", DType::kString}}) {
    const Scope& scope = graph.BeginSignature(name);
    const Output matrix = graph.AddInput("features", dtype, {Shape::kUnknown, count});
    const int parts = scope.AddNode("Unpack", {{matrix}}, {{"num", count}, {"axis", 1}});
    std::vector<Output> inputs(count);
    for (int i = 0; i < count; ++i)
      inputs[i] = ConvertColumn(scope, {parts, i}, dtype, columns[i].is_category);
    graph.EndSignature(score(scope, inputs));
  }
  return graph.Finish();
}

Graph GraphOfModel(const CatboostModel& model, const ImportOptions& options) {
  constexpr int32_t kMostOutputs = 1 << 16;
  Require(model.dimension <= kMostOutputs, "{} outputs are too many", model.dimension);
  if (model.loss.empty()) options.note("the model does not name its loss, so prediction is margin");
  const CatboostColumns columns = ListColumns(model);
  ModelInfo info = {.feature_count = static_cast<int32_t>(columns.size()),
                    .link = LinkOfLoss(model),
                    .source = model.loss.empty() ? "CatBoost" : "CatBoost, " + model.loss};
  if (HasNames(model)) {
    for (const CatboostModel::Column& column : columns) info.features.push_back({column.name});
  }
  const std::vector<int32_t> places = PlaceOutputs(model, info);
  CatboostFeatures features(model, columns);
  ForestBuilder builder = BuildForest(model, features, places, info.output_count);

  ModelGraph graph(std::move(info));
  const ConstantForest forest = builder.Build(graph.scope());
  features.AddTables(graph.scope());
  const Attributes credits = features.Credits();
  if (std::ranges::none_of(columns, &CatboostModel::Column::is_category)) {
    graph.AddUsualSignatures([&](const Scope& scope, Output matrix, DType /*dtype*/) {
      return ScoreForest(forest, scope, matrix, credits);
    });
    return graph.Finish();
  }
  const auto score = [&](const Scope& scope, std::span<const Output> inputs) {
    return ScoreForest(forest, scope, features.Compute(scope, inputs), credits);
  };
  Graph finished =
      (HasNames(model) ? FinishWithNamedColumns : FinishWithMatrices)(graph, columns, score);
  finished.metadata.emplace(kBooleansAsDigits, "yes");
  return finished;
}

}  // namespace

bool IsCatboost(const ModelFile& file) {
  return file.bytes.starts_with("CBM1") ||
         (file.text().starts_with('{') &&
          (file.Mentions("features_info") || file.Mentions("ctr_data") ||
           file.Mentions("model_info") || file.Mentions("oblivious_trees")) &&
          file.bytes.find(R"("flat_feature_index")") != std::string_view::npos);
}

Graph ImportCatboost(const ModelFile& file, const ImportOptions& options) {
  if (file.bytes.starts_with("CBM1")) return GraphOfModel(ReadCbm(file.bytes), options);
  const Document root = Document::Parse(file.text());
  return GraphOfModel(ReadCatboostJson(root), options);
}

}  // namespace coppice
