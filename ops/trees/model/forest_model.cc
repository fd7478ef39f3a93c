#include "ops/trees/model/forest_model.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "coppice/scope.h"
#include "ops/trees/forest/encoding.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

Output Add(const Scope& scope, const std::string& op, const InputList& inputs,
           Attributes attrs = {}) {
  return {scope.AddNode(op, {inputs}, std::move(attrs)), 0};
}

class GraphBuilder {
 public:
  explicit GraphBuilder(const ForestModel& model) : model_(model), scope_(graph_) {
    const std::vector<Tensor> arrays = EncodeForest(model.forest);
    for (size_t i = 0; i < arrays.size(); ++i) {
      forest_.emplace_back(Add(scope_.Within("forest").WithName(std::string(ForestInputNames()[i])),
                               "Const", {}, {{"value", arrays[i]}}));
    }
    graph_.metadata["source"] = model.source;
    for (const std::string& label : model.class_labels)
      graph_.metadata["class_labels"] += label + "\n";
  }

  void AddMatrixSignature(const std::string& name, DType dtype) {
    Begin(name);
    Output features = AddInput("features", dtype, {Shape::kUnknown, model_.forest.feature_count});
    if (dtype == DType::kFloat64 && model_.precision != dtype)
      features = Add(here_, "Cast", {features}, {{"DstT", model_.precision}});
    AddOutputs(features, dtype == DType::kFloat32 ? dtype : model_.precision);
  }

  void AddColumnSignature(const std::string& name) {
    Begin(name);
    InputList columns;
    for (const Feature& feature : model_.features) {
      const Output column =
          AddInput(feature.name, feature.labels ? feature.labels->dtype() : model_.precision,
                   {Shape::kUnknown});
      columns.emplace_back(
          feature.labels ? Encode(here_.Within(feature.name), column, *feature.labels) : column);
    }
    AddOutputs(Add(here_.WithName("features"), "Pack", columns, {{"axis", 1}}), model_.precision);
  }

  Graph Finish() { return std::move(graph_); }

 private:
  /// The first signature's nodes get the plain names, and the others are its variants.
  void Begin(const std::string& name) {
    const bool is_first = graph_.signatures.empty();
    here_ = is_first ? scope_ : scope_.Within(name);
    graph_.signatures.push_back({name, {}, {}, is_first ? "" : graph_.signatures[0].name});
  }

  Output AddInput(const std::string& name, DType dtype, const Shape& shape) {
    const Output input =
        Add(here_.WithName(name), "Placeholder", {}, {{"dtype", dtype}, {"shape", shape}});
    graph_.signatures.back().inputs.push_back({name, input, {dtype, shape}});
    return input;
  }

  static Tensor Number(double value, DType dtype) {
    return dtype == DType::kFloat32 ? Tensor::Scalar(static_cast<float>(value))
                                    : Tensor::Scalar(value);
  }

  /// From labels to their positions.
  Output Encode(const Scope& scope, Output column, Tensor labels) const {
    if (labels.dtype() == DType::kFloat64) {
      // Tables have no float keys, so numbers are looked up by their bits. Adding 0 turns -0 into
      // 0.
      column =
          Add(scope, "Bitcast", {Add(scope, "AddV2", {column, 0.0})}, {{"type", DType::kInt64}});
      std::vector<int64_t> bits;
      for (const double label : labels.values<double>())
        bits.push_back(std::bit_cast<int64_t>(label + 0.0));
      labels = Tensor::Of(bits);
    }
    std::vector<double> codes(labels.size());
    std::iota(codes.begin(), codes.end(), 0);
    const Tensor values = model_.precision == DType::kFloat64
                              ? Tensor::Of(codes)
                              : Tensor::Of(std::vector<float>(codes.begin(), codes.end()));
    return Add(scope.WithName("code"), "StaticLookup",
               {column, labels, values, Number(std::nan(""), model_.precision)});
  }

  Output Predict(Output margin) const {
    if (model_.link_scale != 1) margin = Add(here_, "Mul", {margin, model_.link_scale});
    const Scope last = here_.WithName("prediction");
    // clang-format off
    switch (model_.link) {
      case Link::kSigmoid: return Add(last, "Sigmoid", {margin});
      case Link::kSoftmax: return Add(last, "Softmax", {margin});
      case Link::kExp: return Add(last, "Exp", {margin});
      case Link::kSoftplus: return Add(last, "Softplus", {margin});
      case Link::kStep: return Add(last, "Cast", {Add(here_, "Greater", {margin, 0.F})}, {{"DstT", DType::kFloat32}});
      case Link::kSignedSquare: return Add(last, "Mul", {margin, Add(here_, "Abs", {margin})});
      case Link::kIdentity: break;
    }
    // clang-format on
    return Add(last, "Identity", {margin});
  }

  Output LikeliestLabel(Output margin) const {
    const Output index =
        model_.forest.base.size() > 1
            ? Add(here_, "ArgMax", {margin, 1})
            : Add(here_, "Cast",
                  {Add(here_, "Greater", {Add(here_, "Reshape", {margin, {-1}}), 0.F})},
                  {{"DstT", DType::kInt64}});
    return Add(here_.WithName("label"), "GatherV2", {Tensor::Of(model_.class_labels), index, 0});
  }

  void AddOutputs(Output features, DType dtype) {
    if (model_.missing) {
      const Output is_missing = Add(here_, "Equal", {features, Number(*model_.missing, dtype)});
      features = Add(here_, "SelectV2", {is_missing, Number(std::nan(""), dtype), features});
    }
    InputList inputs = forest_;
    inputs.insert(inputs.begin(), features);
    const Output margin = Add(here_.WithName("margin"), "ForestMargin", inputs);
    std::vector<SignatureOutput> outputs = {
        {"prediction", Predict(margin)},
        {"margin", margin},
        {"leaves", Add(here_.WithName("leaves"), "ForestLeaves", inputs)}};
    if (model_.forest.has_cover)
      outputs.push_back(
          {"contributions", Add(here_.WithName("contributions"), "ForestContributions", inputs)});
    if (!model_.class_labels.empty()) outputs.push_back({"label", LikeliestLabel(margin)});
    graph_.signatures.back().outputs = std::move(outputs);
  }

  const ForestModel& model_;
  Graph graph_;
  Scope scope_;
  Scope here_ = scope_;
  InputList forest_;
};

}  // namespace

Graph MatrixGraph(const ForestModel& model) {
  Require(model.features.empty() || std::ssize(model.features) == model.forest.feature_count,
          "the model has {} features, but {} names", model.forest.feature_count,
          model.features.size());
  GraphBuilder builder(model);
  builder.AddMatrixSignature("predict", DType::kFloat32);
  builder.AddMatrixSignature("predict_float64", DType::kFloat64);
  if (!model.features.empty()) builder.AddColumnSignature("predict_columns");
  return builder.Finish();
}

Graph ColumnGraph(const ForestModel& model) {
  GraphBuilder builder(model);
  builder.AddColumnSignature("predict");
  return builder.Finish();
}

}  // namespace coppice
