#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "tools/import/onnx/axes.h"
#include "tools/import/onnx/forest.h"
#include "tools/import/onnx/scores.h"
#include "tools/import/onnx/translations.h"

namespace coppice::onnx {
namespace {

/// In the order in which TreeEnsemble numbers them.
enum class Aggregate : uint8_t { kAverage, kSum, kMin, kMax };

Output Regression(TypedScope& scope, const OnnxCall& call, const StatedForest& stated,
                  Aggregate aggregate, PostTransform transform) {
  ForestLowering forest(scope, stated, call.input(0));
  const std::vector<double> zeros(stated.targets);
  std::vector<double> base = NumbersOf(call, "base_values");
  if (base.empty()) base = zeros;
  Require(base.size() == zeros.size(), "it has {} base values for {} targets", base.size(),
          zeros.size());
  Output scores;
  if (aggregate == Aggregate::kSum) {
    scores = forest.Sums(base);
  } else if (aggregate == Aggregate::kAverage) {
    const Output sums = forest.Sums(zeros);
    scores =
        scope.Add("RealDiv", {sums, scope.Number(static_cast<double>(stated.roots.size()), sums)});
  } else {
    scores = forest.Extremes(aggregate == Aggregate::kMin ? "Min" : "Max");
  }
  if (base != zeros && aggregate != Aggregate::kSum)
    scores = scope.Add("AddV2", {scores, forest.Numbers(base, {stated.targets})});
  // Among several targets, ONNX Runtime gives one that no leaf scores not even its base.
  if (base != zeros && stated.targets > 1) scores = forest.ZeroUnlessScored(scores);
  return Transformed(scope, scores, transform);
}

/// What decides how a classifier's weights are read.
struct WeightSurvey {
  explicit WeightSurvey(const StatedForest& stated) {
    for (const StatedNode& node : stated.nodes) {
      for (const LeafWeight& weight : node.weights) {
        classes.insert(weight.target);
        least = std::min(least, weight.value);
      }
    }
  }

  std::set<int32_t> classes;
  double least = std::numeric_limits<double>::infinity();
};

/// The specification does not say what two classes mean, so this is what ONNX Runtime does. Weights
/// for one class alone are chances if none is negative, and otherwise a margin. If they are the
/// first class's, they speak for the second.
Outputs ClassifyInTwo(TypedScope& scope, const OnnxCall& call, StatedForest& stated,
                      std::vector<double> base) {
  const WeightSurvey survey(stated);
  const bool are_chances = survey.classes.size() == 1 && survey.least >= 0;
  const double threshold = are_chances ? 0.5 : 0;
  const bool scores_second = survey.classes.contains(1);
  const PostTransform transform = PostTransformOf(call);
  const bool has_two_bases = base.size() == 2;
  if (!scores_second && !has_two_bases) stated.targets = 1;
  ForestLowering forest(scope, stated, call.input(0));
  const bool scores_first = survey.classes.contains(0);
  if (scores_second && has_two_bases) {
    const Output margin = scope.LastSlice(forest.Sums({base[1], 0}), 0, 1);
    const Output first = scope.Add(scores_first ? "Neg" : "ZerosLike", {margin});
    return LabelAndScores(scope, call, IsSecondClass(scope, margin, 0, threshold),
                          Transformed(scope, scope.Add("ConcatV2", {first, margin, 1}), transform));
  }
  // A class without weights gets no base either.
  base.resize(scores_first ? 1 : 0);
  base.resize(stated.targets);
  const Output sums = forest.Sums(base);
  const Output position = IsSecondClass(scope, sums, scores_second ? 1 : 0, threshold);
  if (stated.targets == 2)
    return LabelAndScores(scope, call, position, Transformed(scope, sums, transform));
  return LabelAndScores(scope, call, position,
                        (are_chances ? WithComplement : WithOpposite)(scope, sums, transform));
}

}  // namespace

Outputs TranslateTreeEnsemble(TypedScope& scope, const OnnxCall& call) {
  const int64_t aggregate = call.Int("aggregate_function", 1);
  const int64_t transform = call.Int("post_transform", 0);
  Require(0 <= aggregate && aggregate <= static_cast<int>(Aggregate::kMax),
          "aggregate_function cannot be {}", aggregate);
  Require(0 <= transform && transform <= static_cast<int>(PostTransform::kProbit),
          "post_transform cannot be {}", transform);
  const Output scores =
      Regression(scope, call, ReadTreesByPositions(call), static_cast<Aggregate>(aggregate),
                 static_cast<PostTransform>(transform));
  return {scope.Cast(scores, scope.dtype(call.input(0)))};
}

Outputs TranslateTreeEnsembleRegressor(TypedScope& scope, const OnnxCall& call) {
  constexpr std::array kAggregates = {Aggregate::kSum, Aggregate::kAverage, Aggregate::kMin,
                                      Aggregate::kMax};
  const Aggregate aggregate =
      kAggregates[call.Choice("aggregate_function", {"SUM", "AVERAGE", "MIN", "MAX"})];
  const StatedForest stated = ReadTreesByIds(call, "target", call.Int("n_targets"));
  return {scope.Cast(Regression(scope, call, stated, aggregate, PostTransformOf(call)),
                     DType::kFloat32)};
}

Outputs TranslateTreeEnsembleClassifier(TypedScope& scope, const OnnxCall& call) {
  const int64_t classes = ClassLabelsOf(call).size();
  StatedForest stated = ReadTreesByIds(call, "class", classes);
  std::vector<double> base = NumbersOf(call, "base_values");
  const int64_t with_base = std::ssize(base);
  Require(with_base <= classes, "it has {} base values for {} classes", with_base, classes);
  if (classes == 2) return ClassifyInTwo(scope, call, stated, base);
  base.resize(classes);
  ForestLowering forest(scope, stated, call.input(0));
  const Output sums = forest.Sums(base);
  // A class that has no score cannot win, though its 0 may be the highest.
  Output contenders = sums;
  const bool zero_may_win =
      with_base < classes && (with_base > 0 || WeightSurvey(stated).least <= 0);
  if (const std::optional<Output> scored = zero_may_win ? forest.Scored() : std::nullopt) {
    const Output has_base = scope.Add("Less", {Tensor::Of(Counting(0, classes)), with_base});
    const Output never = scope.Number(-std::numeric_limits<double>::infinity(), sums);
    contenders = scope.Add("SelectV2", {scope.Add("LogicalOr", {*scored, has_base}), sums, never});
  }
  const Output position = scope.Add("ArgMax", {contenders, 1});
  return LabelAndScores(scope, call, position, Transformed(scope, sums, PostTransformOf(call)));
}

}  // namespace coppice::onnx
