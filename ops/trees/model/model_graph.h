#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "coppice/forest.h"
#include "coppice/function_ref.h"

namespace coppice {

/// How margins become predictions.
enum class Link : uint8_t {
  kIdentity,
  kSigmoid,
  kSoftmax,
  kExp,
  kSoftplus,
  kStep,
  kSignedSquare,
  /// A row's margins in rising order, as quantiles must be.
  kSorted,
  /// The first margin is the first prediction, and the softplus of each other is the gap to the
  /// next.
  kSoftplusGaps,
  /// A mean, and the variance from the logarithm of a standard deviation.
  kMeanAndVariance,
};

struct Feature {
  std::string name;
  /// For a categorical feature that has them, the strings or float64s whose positions the trees
  /// test. Any other value counts as missing.
  std::optional<Tensor> labels = {};
  /// If set, the feature comes as strings, and this turns them into what the trees test.
  std::function<Output(const Scope& scope, Output column)> encode = {};
};

/// What lies around a model's trees: how it reads raw columns, and what its margins mean.
struct ModelInfo {
  int32_t feature_count = 0;
  int32_t output_count = 1;
  /// Empty if they have no names.
  std::vector<Feature> features = {};
  /// The type in which the source compares features.
  DType precision = DType::kFloat32;
  /// A value that stands for a missing one, as NaN does.
  std::optional<double> missing = {};

  Link link = Link::kIdentity;
  /// What margins are multiplied by before the link.
  float link_scale = 1;
  /// If a classifier has these, it also gives the likeliest as `label`.
  std::vector<std::string> class_labels = {};
  /// Of two classes, the second is given where the margin is above this.
  float label_margin = 0;
  std::string source = {};
};

/// What a model makes of its features. The nodes have these names.
struct Scores {
  Output margin;
  std::optional<Output> leaves = {};
  std::optional<Output> contributions = {};
};

/// `credits` are attributes for its contributions.
Scores ScoreForest(const ConstantForest& forest, const Scope& scope, Output features,
                   const Attributes& credits = {});

/// Adds a node of an op with one output. The typed builders' headers would slow the build.
Output AddOp(const Scope& scope, const std::string& op, const InputList& inputs,
             Attributes attrs = {});
Output AddConstant(const Scope& scope, const Tensor& value);

/// Makes the graph of a whole model, with the signatures and the metadata that all of them have.
/// The first signature is `predict`, and the others are its variants.
class ModelGraph {
 public:
  using Scorer = FunctionRef<Scores(const Scope& scope, Output features, DType dtype)>;

  explicit ModelGraph(ModelInfo info);
  ModelGraph(const ModelGraph&) = delete;
  ModelGraph& operator=(const ModelGraph&) = delete;

  /// For what all signatures share.
  const Scope& scope() const { return scope_; }

  /// `predict` takes a float32 matrix, `features`. Its variants take that as float64 and, if the
  /// features have names, an input for each.
  void AddUsualSignatures(Scorer score);
  /// Takes an input for each feature.
  void AddColumnSignature(const std::string& name, Scorer score);

  // The steps of any other signature.
  const Scope& BeginSignature(const std::string& name);
  Output AddInput(const std::string& name, DType dtype, const Shape& shape);
  void EndSignature(const Scores& scores);

  Graph Finish() { return std::move(graph_); }

 private:
  void AddMatrixSignature(const std::string& name, DType dtype, Scorer score);
  Output WithMissingAsNan(Output features, DType dtype) const;
  Output Predict(Output margin) const;
  Output LikeliestLabel(Output margin) const;

  ModelInfo info_;
  Graph graph_;
  Scope scope_;
  Scope here_;
};

/// The usual signatures around a plain forest.
Graph MatrixGraph(ModelInfo info, ForestBuilder trees);

}  // namespace coppice
