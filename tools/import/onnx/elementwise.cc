// Ops that work on each element, and broadcast as NumPy does.

#include <limits>
#include <numbers>

#include "runtime/values/elements.h"
#include "tools/import/onnx/translations.h"

namespace coppice::onnx {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool IsUnsigned(DType dtype) { return IsInteger(dtype) && dtype >= DType::kUInt8; }

Output Times(TypedScope& scope, Output x, double factor) {
  return factor == 1 ? x : scope.Add("Mul", {x, scope.Number(factor, x)});
}

/// `x` where it is not negative, and `negative` elsewhere.
Output Rectified(TypedScope& scope, Output x, Output negative) {
  return scope.Add("SelectV2", {scope.Add("Less", {x, scope.Number(0, x)}), negative, x});
}

Output ScaledElu(TypedScope& scope, Output x, double alpha) {
  const Output elu = scope.Add("Elu", {x});
  return alpha == 1 ? elu : Rectified(scope, x, Times(scope, elu, alpha));
}

/// A bound that is left out is the type's last finite number.
std::optional<Output> ClipBound(TypedScope& scope, const OnnxCall& call, std::string_view name,
                                size_t input, double sign) {
  constexpr double kLargestFloat16 = 65504;
  const Output x = call.input(0);
  if (call.Has(name)) return scope.Number(call.Float(name), x);
  if (call.optional_input(input)) return scope.Scalar(call.input(input));
  // clang-format off
  switch (scope.dtype(x)) {
    case DType::kFloat16: return scope.Number(sign * kLargestFloat16, x);
    case DType::kFloat32: return scope.Number(sign * std::numeric_limits<float>::max(), x);
    case DType::kFloat64: return scope.Number(sign * std::numeric_limits<double>::max(), x);
    default: return std::nullopt;
  }
  // clang-format on
}

/// As ONNX Runtime writes them.
Output AsText(TypedScope& scope, Output x) {
  if (scope.dtype(x) == DType::kBool) x = scope.Cast(x, DType::kInt32);
  if (!IsFloat(scope.dtype(x))) return scope.Add("AsString", {x});
  x = scope.Cast(x, DType::kFloat64);
  Output text = scope.Add("AsString", {x}, {{"shortest", true}, {"precision", 8}});
  text = scope.Add("SelectV2", {scope.Add("IsNan", {x}), "NaN", text});
  text = scope.Add("SelectV2", {scope.Add("Equal", {x, kInfinity}), "INF", text});
  return scope.Add("SelectV2", {scope.Add("Equal", {x, -kInfinity}), "-INF", text});
}

Output Converted(TypedScope& scope, Output x, DType to) {
  if (scope.dtype(x) == to) return x;
  if (to == DType::kString) return AsText(scope, x);
  if (scope.dtype(x) == DType::kString) {
    // An integer loses the fraction that its text may have.
    if (!IsFloat(to)) x = scope.Add("RegexReplace", {x, R"(\.[0-9]*$)", ""});
    const DType wide = IsFloat(to) ? DType::kFloat64 : to == DType::kUInt64 ? to : DType::kInt64;
    x = scope.Add("StringToNumber", {x}, {{"out_type", wide}});
  }
  return scope.Cast(x, to);
}

}  // namespace

Outputs TranslateDirectly(TypedScope& scope, const OnnxCall& call) {
  const Outputs inputs = call.all_inputs();
  return {scope.Add(call.core_op, {inputs.begin(), inputs.end()})};
}

Outputs TranslateChain(TypedScope& scope, const OnnxCall& call) {
  Output result = call.input(0);
  for (size_t i = 1; i < call.inputs.size(); ++i)
    result = scope.Add(call.core_op, {result, call.input(i)});
  return {result};
}

Outputs TranslateMean(TypedScope& scope, const OnnxCall& call) {
  const Output sum = TranslateChain(scope, call)[0];
  return {scope.Add("RealDiv", {sum, scope.Number(static_cast<double>(call.inputs.size()), sum)})};
}

Outputs TranslateAbs(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  return {IsUnsigned(scope.dtype(x)) ? x : scope.Add("Abs", {x})};
}

Outputs TranslateSign(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  if (IsUnsigned(scope.dtype(x))) return {scope.Add("Minimum", {x, scope.Number(1, x)})};
  return {scope.Add("Sign", {x})};
}

Outputs TranslateClip(TypedScope& scope, const OnnxCall& call) {
  Output x = call.input(0);
  if (const auto low = ClipBound(scope, call, "min", 1, -1)) x = scope.Add("Maximum", {x, *low});
  if (const auto high = ClipBound(scope, call, "max", 2, 1)) x = scope.Add("Minimum", {x, *high});
  return {x};
}

Outputs TranslateDiv(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  return {scope.Add(IsFloat(scope.dtype(x)) ? "RealDiv" : "Div", {x, call.input(1)})};
}

Outputs TranslateMod(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  const bool truncates = call.Flag("fmod") && !IsUnsigned(scope.dtype(x));
  return {scope.Add(truncates ? "TruncateMod" : "FloorMod", {x, call.input(1)})};
}

Outputs TranslatePow(TypedScope& scope, const OnnxCall& call) {
  const Output base = call.input(0);
  const Output exponent = call.input(1);
  const DType dtype = scope.dtype(base);
  const Tensor* known = scope.constant(exponent);
  if (known != nullptr && IsNumeric(known->dtype()) && known->size() == 1 &&
      known->rank() <= std::max(scope.shape(base).rank(), 0) && NumberAt(*known, 0) == 2) {
    return {scope.Add("Square", {base})};
  }
  // The exponent may be of another type, or negative beside a base that is an integer.
  const DType wide = IsFloat(dtype) && dtype == scope.dtype(exponent) ? dtype : DType::kFloat64;
  return {
      scope.Cast(scope.Add("Pow", {scope.Cast(base, wide), scope.Cast(exponent, wide)}), dtype)};
}

Outputs TranslateIsInf(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  const auto detect = [&](std::string_view flag, double infinity) {
    const Output is_it = scope.Add("Equal", {x, scope.Number(infinity, x)});
    return scope.Add("LogicalAnd", {is_it, call.Flag(flag, true)});
  };
  const Output negative = detect("detect_negative", -kInfinity);
  return {scope.Add("LogicalOr", {negative, detect("detect_positive", kInfinity)})};
}

Outputs TranslateCast(TypedScope& scope, const OnnxCall& call) {
  return {Converted(scope, call.input(0), ElementTypeOf(call.Int("to")))};
}

Outputs TranslateCastLike(TypedScope& scope, const OnnxCall& call) {
  return {Converted(scope, call.input(0), scope.dtype(call.input(1)))};
}

Outputs TranslateElu(TypedScope& scope, const OnnxCall& call) {
  return {ScaledElu(scope, call.input(0), call.Float("alpha", 1))};
}

Outputs TranslateSelu(TypedScope& scope, const OnnxCall& call) {
  const Output elu = ScaledElu(scope, call.input(0), call.Float("alpha", 1.6732632F));
  return {Times(scope, elu, call.Float("gamma", 1.050701F))};
}

Outputs TranslateLeakyRelu(TypedScope& scope, const OnnxCall& call) {
  return {scope.Add("LeakyRelu", {call.input(0)}, {{"alpha", double{call.Float("alpha", 0.01F)}}})};
}

Outputs TranslatePRelu(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  return {Rectified(scope, x, scope.Add("Mul", {x, call.input(1)}))};
}

Outputs TranslateGelu(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  Output curve;
  if (call.Choice("approximate", {"none", "tanh"}) == 0) {
    curve = scope.Add("Erf", {Times(scope, x, 1 / std::numbers::sqrt2)});
  } else {
    constexpr double kCubicTerm = 0.044715;
    const Output cube = scope.Add("Mul", {scope.Add("Square", {x}), x});
    const Output sum = scope.Add("AddV2", {x, Times(scope, cube, kCubicTerm)});
    curve = scope.Add("Tanh", {Times(scope, sum, std::numbers::sqrt2 * std::numbers::inv_sqrtpi)});
  }
  const Output shifted = scope.Add("AddV2", {curve, scope.Number(1, x)});
  return {scope.Add("Mul", {Times(scope, x, 0.5), shifted})};
}

}  // namespace coppice::onnx
