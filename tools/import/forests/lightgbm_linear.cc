// A linear leaf is a constant plus a few features times their coefficients. If one of those is
// missing, it gives its plain value.

#include <algorithm>

#include "tools/import/forests/lightgbm_text.h"

namespace coppice {
namespace {

struct LinearLeaf {
  double plain_value;
  /// The constant is a term too: that of a column of ones after the features.
  std::vector<std::pair<int32_t, double>> terms;
};

void ReadLinearLeaves(const LightgbmSection& tree, int32_t ones, std::vector<LinearLeaf>& leaves) {
  const int32_t count = tree.Count("num_leaves", 1);
  const auto values = tree.Numbers<double>("leaf_value", count);
  if (tree.Text("is_linear") != "1") {
    for (const double value : values) leaves.push_back({value, {{ones, value}}});
    return;
  }
  const auto constants = tree.Numbers<double>("leaf_const", count);
  const auto sizes = tree.Numbers<uint32_t>("num_features", count);
  const auto features = tree.Numbers<int32_t>("leaf_features");
  const auto coefficients = tree.Numbers<double>("leaf_coeff", std::ssize(features));
  size_t next = 0;
  for (int32_t i = 0; i < count; ++i) {
    leaves.push_back({values[i], {{ones, constants[i]}}});
    Require(sizes[i] <= features.size() - next, "num_features does not fit leaf_features");
    for (const size_t end = next + sizes[i]; next < end; ++next) {
      Require(0 <= features[next] && features[next] < ones, "there is no feature {}",
              features[next]);
      leaves.back().terms.emplace_back(features[next], coefficients[next]);
    }
  }
}

/// The leaves of all trees in turn, with as many terms each as the longest has.
struct LeafTables {
  Output first_leaves, plain_values, features, coefficients;
};

LeafTables AddLeafTables(const Scope& scope, std::span<const LightgbmSection> trees, int32_t ones) {
  constexpr int64_t kMostTerms = int64_t{1} << 27;
  std::vector<LinearLeaf> leaves;
  std::vector<int32_t> first_leaves;
  for (const LightgbmSection& tree : trees) {
    first_leaves.push_back(static_cast<int32_t>(leaves.size()));
    At(fmt::format("tree {}", first_leaves.size() - 1),
       [&] { ReadLinearLeaves(tree, ones, leaves); });
  }
  int64_t width = 1;
  for (const LinearLeaf& leaf : leaves) width = std::max(width, std::ssize(leaf.terms));
  const Shape shape = {std::ssize(leaves), width};
  Require(shape.elements() <= kMostTerms, "{} linear leaves of {} terms are too many",
          leaves.size(), width);
  std::vector<double> plain_values;
  std::vector<int32_t> features;
  std::vector<double> coefficients;
  for (LinearLeaf& leaf : leaves) {
    plain_values.push_back(leaf.plain_value);
    leaf.terms.resize(width, {ones, 0});
    for (const auto& [feature, coefficient] : leaf.terms) {
      features.push_back(feature);
      coefficients.push_back(coefficient);
    }
  }
  return {AddConstant(scope.WithName("first_leaves"), Tensor::Of(first_leaves)),
          AddConstant(scope.WithName("plain_values"), Tensor::Of(plain_values)),
          AddConstant(scope.WithName("features"), Tensor::Of(features, shape)),
          AddConstant(scope.WithName("coefficients"), Tensor::Of(coefficients, shape))};
}

}  // namespace

void AddLinearLeaves(ModelGraph& graph, const ModelInfo& info, const ConstantForest& forest,
                     std::span<const LightgbmSection> trees) {
  const LeafTables tables =
      AddLeafTables(graph.scope().Within("linear_leaves"), trees, info.feature_count);
  const int32_t rounds = static_cast<int32_t>(trees.size()) / info.output_count;
  graph.AddUsualSignatures([&](const Scope& scope, Output features, DType /*dtype*/) -> Scores {
    const Output leaves = forest.Leaves(scope.WithName("leaves"), features);
    const Output places = AddOp(scope, "AddV2", {leaves, tables.first_leaves});
    const auto of_leaves = [&](Output table) {
      return AddOp(scope, "GatherV2", {table, places, 0});
    };
    const Output wide = AddOp(scope, "Cast", {features}, {{"DstT", DType::kFloat64}});
    const Output columns = AddOp(scope, "PadV2", {wide, Tensor::Of({0, 0, 0, 1}, {2, 2}), 1.0});
    // These are [rows, trees, terms].
    const Output read =
        AddOp(scope, "GatherV2", {columns, of_leaves(tables.features), 1}, {{"batch_dims", 1}});
    const Output terms = AddOp(scope, "Mul", {read, of_leaves(tables.coefficients)});
    const Output values = AddOp(scope, "SelectV2",
                                {AddOp(scope, "Any", {AddOp(scope, "IsNan", {read}), 2}),
                                 of_leaves(tables.plain_values), AddOp(scope, "Sum", {terms, 2})});
    const Output by_round = AddOp(scope, "Reshape", {values, {-1, rounds, info.output_count}});
    return {AddOp(scope.WithName("margin"), "Cast", {AddOp(scope, "Sum", {by_round, 1})},
                  {{"DstT", DType::kFloat32}}),
            leaves};
  });
}

}  // namespace coppice
