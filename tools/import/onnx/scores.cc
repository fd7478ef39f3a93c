#include "tools/import/onnx/scores.h"

#include "tools/import/onnx/translations.h"

namespace coppice::onnx {
namespace {

/// Scores that are as good as zero stay so, and take no share.
Output SoftmaxOfNonZeros(TypedScope& scope, Output scores) {
  const Output is_zero =
      scope.Add("LessEqual", {scope.Add("Abs", {scores}), scope.Number(1e-7F, scores)});
  const Output nothing = scope.Number(-std::numeric_limits<double>::infinity(), scores);
  return scope.Add("Softmax", {scope.Add("SelectV2", {is_zero, nothing, scores})});
}

}  // namespace

PostTransform PostTransformOf(const OnnxCall& call) {
  return static_cast<PostTransform>(
      call.Choice("post_transform", {"NONE", "LOGISTIC", "SOFTMAX", "SOFTMAX_ZERO", "PROBIT"}));
}

Output Transformed(TypedScope& scope, Output scores, PostTransform transform) {
  if (transform == PostTransform::kProbit) return scope.Add("Ndtri", {scores});
  if (transform == PostTransform::kNone || scope.shape(scores)[1] == 1) return scores;
  if (transform == PostTransform::kSoftmaxZero) return SoftmaxOfNonZeros(scope, scores);
  return scope.Add(transform == PostTransform::kSoftmax ? "Softmax" : "Sigmoid", {scores});
}

Output WithComplement(TypedScope& scope, Output score, PostTransform transform) {
  const Output both =
      scope.Add("ConcatV2", {scope.Add("Sub", {scope.Number(1, score), score}), score, 1});
  return transform == PostTransform::kProbit ? Transformed(scope, both, transform) : both;
}

Output WithOpposite(TypedScope& scope, Output score, PostTransform transform) {
  if (transform == PostTransform::kProbit) return WithComplement(scope, score, transform);
  const Output both = scope.Add("ConcatV2", {scope.Add("Neg", {score}), score, 1});
  return transform == PostTransform::kLogistic ? Transformed(scope, both, transform) : both;
}

Tensor ClassLabelsOf(const OnnxCall& call) {
  const auto labels =
      call.FirstOf({"classlabels_strings", "classlabels_ints", "classlabels_int64s"});
  if (!labels) Fail("it has no class labels");
  return labels->Reshaped({labels->size()});
}

Output IsSecondClass(TypedScope& scope, Output scores, int64_t column, double threshold) {
  const Output score = scope.Add("GatherV2", {scores, column, 1});
  return scope.Cast(scope.Add("Greater", {score, scope.Number(threshold, score)}), DType::kInt64);
}

Outputs LabelAndScores(TypedScope& scope, const OnnxCall& call, Output position, Output scores) {
  const Tensor labels = ClassLabelsOf(call);
  const Output label = scope.Add("GatherV2", {labels, position, 0});
  call.findings.class_labels[label] = labels;
  return {label, scope.Cast(scores, DType::kFloat32)};
}

// Its maps would all have the same keys, so the scores stay a matrix.
Outputs TranslateZipMap(TypedScope& scope, const OnnxCall& call) {
  const Tensor labels = ClassLabelsOf(call);
  const Output scores = scope.Add("Identity", {scope.WithWidth(call.input(0), labels.size())});
  call.findings.class_labels[scores] = labels;
  return {scores};
}

}  // namespace coppice::onnx
