#include "ops/trees/model/model_graph.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "runtime/fail.h"
#include "runtime/graph/metadata.h"

namespace coppice {
namespace {

Tensor NumberOfType(double value, DType dtype) {
  return dtype == DType::kFloat32 ? Tensor::Scalar(static_cast<float>(value))
                                  : Tensor::Scalar(value);
}

/// From labels to their positions, as numbers of type `dtype`.
Output EncodeLabels(const Scope& scope, Output column, Tensor labels, DType dtype) {
  if (labels.dtype() == DType::kFloat64) {
    // Tables have no float keys, so numbers are looked up by their bits. Adding 0 turns -0 into 0.
    column =
        AddOp(scope, "Bitcast", {AddOp(scope, "AddV2", {column, 0.0})}, {{"type", DType::kInt64}});
    std::vector<int64_t> bits;
    for (const double label : labels.values<double>())
      bits.push_back(std::bit_cast<int64_t>(label + 0.0));
    labels = Tensor::Of(bits);
  }
  std::vector<double> codes(labels.size());
  std::iota(codes.begin(), codes.end(), 0);
  const Tensor values = dtype == DType::kFloat64
                            ? Tensor::Of(codes)
                            : Tensor::Of(std::vector<float>(codes.begin(), codes.end()));
  return AddOp(scope.WithName("code"), "StaticLookup",
               {column, labels, values, NumberOfType(std::nan(""), dtype)});
}

void AppendField(std::string& line, std::string_view field) {
  for (const char each : field) {
    if (each == '\\' || each == '\t' || each == '\n') line += '\\';
    line += each == '\t' ? 't' : each == '\n' ? 'n' : each;
  }
}

/// A line for each feature, of its name and its labels with tabs between them.
std::string FeatureLines(const std::vector<Feature>& features) {
  std::string text;
  for (const auto& [name, labels, encode] : features) {
    AppendField(text, name);
    for (int64_t i = 0; labels && i < labels->size(); ++i) {
      text += '\t';
      if (labels->dtype() == DType::kString) {
        AppendField(text, labels->values<std::string_view>()[i]);
      } else {
        text += fmt::format("{}", labels->values<double>()[i]);
      }
    }
    text += '\n';
  }
  return text;
}

}  // namespace

Output AddOp(const Scope& scope, const std::string& op, const InputList& inputs, Attributes attrs) {
  return {scope.AddNode(op, {inputs}, std::move(attrs)), 0};
}

Output AddConstant(const Scope& scope, const Tensor& value) {
  return AddOp(scope, "Const", {}, {{"value", value}});
}

Scores ScoreForest(const ConstantForest& forest, const Scope& scope, Output features,
                   const Attributes& credits) {
  Scores scores = {forest.Margin(scope.WithName("margin"), features),
                   forest.Leaves(scope.WithName("leaves"), features)};
  if (forest.has_cover())
    scores.contributions = forest.Contributions(scope.WithName("contributions"), features, credits);
  return scores;
}

ModelGraph::ModelGraph(ModelInfo info) : info_(std::move(info)), scope_(graph_), here_(scope_) {
  Require(info_.features.empty() || std::ssize(info_.features) == info_.feature_count,
          "the model has {} features, but {} names", info_.feature_count, info_.features.size());
  graph_.metadata[kSourceKey] = info_.source;
  if (!info_.features.empty()) graph_.metadata[kFeaturesKey] = FeatureLines(info_.features);
  for (const std::string& label : info_.class_labels)
    graph_.metadata[kClassLabelsKey] += label + "\n";
}

void ModelGraph::AddUsualSignatures(Scorer score) {
  AddMatrixSignature("predict", DType::kFloat32, score);
  AddMatrixSignature("predict_float64", DType::kFloat64, score);
  if (!info_.features.empty()) AddColumnSignature("predict_columns", score);
}

void ModelGraph::AddMatrixSignature(const std::string& name, DType dtype, Scorer score) {
  BeginSignature(name);
  Output features = AddInput("features", dtype, {Shape::kUnknown, info_.feature_count});
  if (dtype == DType::kFloat64 && info_.precision != dtype) {
    dtype = info_.precision;
    features = AddOp(here_, "Cast", {features}, {{"DstT", dtype}});
  }
  EndSignature(score(here_, WithMissingAsNan(features, dtype), dtype));
}

void ModelGraph::AddColumnSignature(const std::string& name, Scorer score) {
  BeginSignature(name);
  const DType dtype = info_.precision;
  InputList columns;
  for (const auto& [feature, labels, encode] : info_.features) {
    const DType given = encode ? DType::kString : labels ? labels->dtype() : dtype;
    const Output column = AddInput(feature, given, {Shape::kUnknown});
    const Scope scope = here_.Within(feature);
    columns.emplace_back(encode   ? encode(scope, column)
                         : labels ? EncodeLabels(scope, column, *labels, dtype)
                                  : column);
  }
  const Output features = AddOp(here_.WithName("features"), "Pack", columns, {{"axis", 1}});
  EndSignature(score(here_, WithMissingAsNan(features, dtype), dtype));
}

const Scope& ModelGraph::BeginSignature(const std::string& name) {
  // The first signature's nodes get the plain names.
  const bool is_first = graph_.signatures.empty();
  here_ = is_first ? scope_ : scope_.Within(name);
  graph_.signatures.push_back({name, {}, {}, is_first ? "" : graph_.signatures[0].name});
  return here_;
}

Output ModelGraph::AddInput(const std::string& name, DType dtype, const Shape& shape) {
  const Output input =
      AddOp(here_.WithName(name), "Placeholder", {}, {{"dtype", dtype}, {"shape", shape}});
  graph_.signatures.back().inputs.push_back({name, input, {dtype, shape}});
  return input;
}

void ModelGraph::EndSignature(const Scores& scores) {
  std::vector<SignatureOutput> outputs = {{"prediction", Predict(scores.margin)},
                                          {"margin", scores.margin}};
  if (scores.leaves) outputs.push_back({"leaves", *scores.leaves});
  if (scores.contributions) outputs.push_back({"contributions", *scores.contributions});
  if (!info_.class_labels.empty()) outputs.push_back({"label", LikeliestLabel(scores.margin)});
  graph_.signatures.back().outputs = std::move(outputs);
}

Output ModelGraph::WithMissingAsNan(Output features, DType dtype) const {
  if (!info_.missing) return features;
  const Output is_missing = AddOp(here_, "Equal", {features, NumberOfType(*info_.missing, dtype)});
  return AddOp(here_, "SelectV2", {is_missing, NumberOfType(std::nan(""), dtype), features});
}

Output ModelGraph::Predict(Output margin) const {
  if (info_.link_scale != 1) margin = AddOp(here_, "Mul", {margin, info_.link_scale});
  const Scope last = here_.WithName("prediction");
  const auto after_first = [&](const Scope& scope, Output others) {
    Tensor is_first(DType::kBool, {info_.output_count});
    is_first.mutable_values<bool>()[0] = true;
    return AddOp(scope, "SelectV2", {is_first, margin, others});
  };
  // clang-format off
  switch (info_.link) {
    case Link::kSigmoid: return AddOp(last, "Sigmoid", {margin});
    case Link::kSoftmax: return AddOp(last, "Softmax", {margin});
    case Link::kExp: return AddOp(last, "Exp", {margin});
    case Link::kSoftplus: return AddOp(last, "Softplus", {margin});
    case Link::kStep: return AddOp(last, "Cast", {AddOp(here_, "Greater", {margin, 0.F})}, {{"DstT", DType::kFloat32}});
    case Link::kSignedSquare: return AddOp(last, "Mul", {margin, AddOp(here_, "Abs", {margin})});
    case Link::kSorted: return AddOp(last, "ReverseV2", {AddOp(here_, "TopKV2", {margin, info_.output_count}), Tensor::Of({1})});
    case Link::kSoftplusGaps: return AddOp(last, "Cumsum", {after_first(here_, AddOp(here_, "AddV2", {AddOp(here_, "Softplus", {margin}), 1e-6F})), 1});
    case Link::kMeanAndVariance: return after_first(last, AddOp(here_, "Exp", {AddOp(here_, "Mul", {margin, 2.F})}));
    case Link::kIdentity: break;
  }
  // clang-format on
  return AddOp(last, "Identity", {margin});
}

Output ModelGraph::LikeliestLabel(Output margin) const {
  const Output index =
      info_.output_count > 1
          ? AddOp(here_, "ArgMax", {margin, 1})
          : AddOp(here_, "Cast",
                  {AddOp(here_, "Greater",
                         {AddOp(here_, "Reshape", {margin, {-1}}), info_.label_margin})},
                  {{"DstT", DType::kInt64}});
  return AddOp(here_.WithName("label"), "GatherV2", {Tensor::Of(info_.class_labels), index, 0});
}

Graph MatrixGraph(ModelInfo info, ForestBuilder trees) {
  ModelGraph graph(std::move(info));
  const ConstantForest forest = trees.Build(graph.scope());
  graph.AddUsualSignatures([&](const Scope& scope, Output features, DType /*dtype*/) {
    return ScoreForest(forest, scope, features);
  });
  return graph.Finish();
}

}  // namespace coppice
