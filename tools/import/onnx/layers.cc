// Products and normalizations, as neural networks use them.

#include <algorithm>
#include <cmath>

#include "runtime/values/elements.h"
#include "runtime/values/text.h"
#include "tools/import/onnx/axes.h"
#include "tools/import/onnx/translations.h"

namespace coppice::onnx {
namespace {

constexpr std::string_view kEllipsis = "...";

/// Integers are scaled as floats, as the factor may be a fraction.
Output Scaled(TypedScope& scope, Output x, float factor) {
  if (factor == 1) return x;
  const Output wide = IsFloat(scope.dtype(x)) ? x : scope.Cast(x, DType::kFloat64);
  return scope.Cast(scope.Add("Mul", {wide, scope.Number(factor, wide)}), scope.dtype(x));
}

/// The result that an equation leaves unsaid: its labels that come once, in order.
std::string ImpliedLabels(const std::string& operands) {
  std::string labels = operands.find(kEllipsis) == std::string::npos ? "" : std::string(kEllipsis);
  for (char label = 'A'; label <= 'z'; ++label) {
    if (std::ranges::count(operands, label) == 1) labels += label;
  }
  return labels;
}

/// The labels of `present` that are also in `needed`, once each.
std::string KeptLabels(const std::string& present, std::string_view needed) {
  std::string kept = present.find(kEllipsis) == std::string::npos ? "" : std::string(kEllipsis);
  for (const char label : present) {
    const bool is_new = label != '.' && kept.find(label) == std::string::npos;
    if (is_new && needed.find(label) != std::string_view::npos) kept += label;
  }
  return kept;
}

struct Moments {
  Moments(TypedScope& scope, Output x, const std::vector<int64_t>& axes, bool keep_dims) {
    const auto mean_of = [&](Output values, bool keep) {
      return scope.Add("Mean", {values, Tensor::Of(axes)}, {{"keep_dims", keep}});
    };
    const Output center = mean_of(x, true);
    mean = keep_dims ? center : mean_of(x, false);
    deviations = scope.Add("Sub", {x, center});
    variance = mean_of(scope.Add("Square", {deviations}), keep_dims);
  }

  Output mean;
  Output deviations;
  Output variance;
};

Output InverseDeviation(TypedScope& scope, const OnnxCall& call, Output variance) {
  const Output epsilon = scope.Number(call.Float("epsilon", 1e-5F), variance);
  return scope.Add("Rsqrt", {scope.Add("AddV2", {variance, epsilon})});
}

/// Statistics of float16 are taken in float32.
Output AtLeastFloat32(TypedScope& scope, Output x) {
  return scope.dtype(x) == DType::kFloat16 ? scope.Cast(x, DType::kFloat32) : x;
}

bool IsKnownZero(TypedScope& scope, std::optional<Output> x) {
  const Tensor* known = x ? scope.constant(*x) : nullptr;
  return known != nullptr && known->size() == 1 && known->dtype() != DType::kString &&
         NumberAt(*known, 0) == 0;
}

}  // namespace

Outputs TranslateMatMul(TypedScope& scope, const OnnxCall& call) {
  Output a = call.input(0);
  Output b = call.input(1);
  // A vector is a matrix whose extra dimension the product then loses.
  std::vector<int64_t> added;
  if (scope.shape(a).rank() == 1) {
    a = scope.Add("ExpandDims", {a, 0});
    added.push_back(-2);
  }
  if (scope.shape(b).rank() == 1) {
    b = scope.Add("ExpandDims", {b, 1});
    added.push_back(-1);
  }
  const bool are_matrices = scope.shape(a).rank() == 2 && scope.shape(b).rank() == 2;
  const Output product = scope.Add(are_matrices ? "MatMul" : "BatchMatMulV2", {a, b});
  return {added.empty() ? product : scope.Add("Squeeze", {product}, {{"squeeze_dims", added}})};
}

Outputs TranslateGemm(TypedScope& scope, const OnnxCall& call) {
  Output product =
      scope.Add("MatMul", {call.input(0), call.input(1)},
                {{"transpose_a", call.Flag("transA")}, {"transpose_b", call.Flag("transB")}});
  product = Scaled(scope, product, call.Float("alpha", 1));
  const float beta = call.Float("beta", 1);
  if (!call.optional_input(2) || beta == 0) return {product};
  return {scope.Add("AddV2", {product, Scaled(scope, call.input(2), beta)})};
}

// Coppice's op takes two operands at most, so more are taken in from the left.
Outputs TranslateEinsum(TypedScope& scope, const OnnxCall& call) {
  std::string equation = call.String("equation");
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string operands = equation.substr(0, arrow);
  const std::string result =
      arrow == std::string::npos ? ImpliedLabels(operands) : equation.substr(arrow + 2);
  const std::string ended = operands + ",";
  const std::vector<std::string_view> terms = Split(ended, ',');
  Require(terms.size() == call.inputs.size(), "the equation {} does not name {} inputs",
          Quote(equation), call.inputs.size());
  Output x = call.input(0);
  if (terms.size() == 1)
    return {scope.Add("Einsum", {x}, {{"equation", operands + "->" + result}})};
  std::string labels(terms[0]);
  for (size_t i = 1; i < terms.size(); ++i) {
    const std::string pair = fmt::format("{},{}", labels, terms[i]);
    std::string needed_later = result;
    for (const std::string_view term : std::span(terms).subspan(i + 1)) needed_later += term;
    labels = i + 1 == terms.size() ? result : KeptLabels(labels.append(terms[i]), needed_later);
    x = scope.Add("Einsum", {x, call.input(i)},
                  {{"equation", fmt::format("{}->{}", pair, labels)}});
  }
  return {x};
}

Outputs TranslateSoftmax(TypedScope& scope, const OnnxCall& call) {
  constexpr int64_t kFirstWithOneAxis = 13;
  const Output x = call.input(0);
  const int64_t axis = call.Int("axis", call.opset < kFirstWithOneAxis ? 1 : -1);
  if (call.opset >= kFirstWithOneAxis || axis == -1 || axis == scope.shape(x).rank() - 1) {
    const Output along_last = scope.Add(call.core_op, {SwappedWithLast(scope, x, axis)});
    return {SwappedWithLast(scope, along_last, axis)};
  }
  const Output flat = scope.Add(call.core_op, {Flattened(scope, x, axis)});
  return {scope.Add("Reshape", {flat, scope.Sizes(x)})};
}

Outputs TranslateBatchNormalization(TypedScope& scope, const OnnxCall& call) {
  constexpr int64_t kFirstWithTrainingMode = 14;
  if (call.opset < kFirstWithTrainingMode && call.wants_output(1))
    Fail(ErrorCode::kUnsupported, "it was exported for training");
  const Output x = AtLeastFloat32(scope, call.input(0));
  const auto parameter = [&](size_t input) {
    return scope.Cast(call.input(input), scope.dtype(x));
  };
  Output mean = parameter(3);
  Output variance = parameter(4);
  Outputs results(1);
  if (call.Flag("training_mode")) {
    std::vector<int64_t> axes = Counting(0, scope.Rank(x));
    std::erase(axes, 1);
    const Moments batch(scope, x, axes, false);
    const auto moved = [&](size_t input, Output towards) {
      const Output step = scope.Number(1 - double{call.Float("momentum", 0.9F)}, x);
      const Output old = parameter(input);
      const Output change = scope.Add("Mul", {scope.Add("Sub", {towards, old}), step});
      return scope.Cast(scope.Add("AddV2", {old, change}), scope.dtype(call.input(input)));
    };
    mean = batch.mean;
    variance = batch.variance;
    results.insert(results.end(), {moved(3, mean), moved(4, variance)});
  }
  Output factor = scope.Add("Mul", {parameter(1), InverseDeviation(scope, call, variance)});
  Output shift = scope.Add("Sub", {parameter(2), scope.Add("Mul", {mean, factor})});
  // The channels are the second dimension.
  for (int axis = 2; axis < scope.Rank(x); ++axis) {
    factor = scope.Add("ExpandDims", {factor, -1});
    shift = scope.Add("ExpandDims", {shift, -1});
  }
  const Output y = scope.Add("AddV2", {scope.Add("Mul", {x, factor}), shift});
  results[0] = scope.Cast(y, scope.dtype(call.input(0)));
  return results;
}

Outputs TranslateLayerNormalization(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  const int64_t axis = call.Int("axis", -1);
  const int64_t first = axis == -1 ? -1 : scope.Axis(x, axis) - scope.Rank(x);
  const Moments moments(scope, AtLeastFloat32(scope, x), Counting(first, 0), true);
  const Output inverse = InverseDeviation(scope, call, moments.variance);
  const auto parameter = [&](size_t input) { return AtLeastFloat32(scope, call.input(input)); };
  Output y = scope.Add("Mul", {scope.Add("Mul", {moments.deviations, inverse}), parameter(1)});
  if (call.optional_input(2)) y = scope.Add("AddV2", {y, parameter(2)});
  const DType stashed = ElementTypeOf(call.Int("stash_type", 1));
  return {scope.Cast(y, scope.dtype(x)), scope.Cast(moments.mean, stashed),
          scope.Cast(inverse, stashed)};
}

Outputs TranslateDropout(TypedScope& scope, const OnnxCall& call) {
  constexpr int64_t kFirstWithBoolMask = 10;
  const Output x = call.input(0);
  const std::optional<Output> training = call.optional_input(2);
  if (training && !IsKnownZero(scope, training) && !IsKnownZero(scope, call.optional_input(1)))
    Fail(ErrorCode::kUnsupported, "it may drop elements at random: export the model for inference");
  const Output mask = scope.Add("Fill", {scope.Sizes(x), true});
  return {x, call.opset < kFirstWithBoolMask ? scope.Cast(mask, scope.dtype(x)) : mask};
}

}  // namespace coppice::onnx
