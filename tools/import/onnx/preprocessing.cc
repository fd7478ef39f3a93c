// The ops of ai.onnx.ml that prepare features.

#include <algorithm>
#include <cmath>

#include "runtime/values/elements.h"
#include "tools/import/onnx/axes.h"
#include "tools/import/onnx/lookup.h"
#include "tools/import/onnx/translations.h"

namespace coppice::onnx {
namespace {

/// One value for all the columns of `x`, or one for each, which `x` must then have.
Output PerColumn(TypedScope& scope, Output& x, const Tensor& values) {
  if (values.size() != 1) x = scope.WithWidth(x, values.size());
  const Shape shape = values.size() == 1 ? Shape() : Shape{values.size()};
  return scope.Cast(scope.Constant(values.Reshaped(shape)), scope.dtype(x));
}

/// What an encoder gives for a key that it does not know.
Tensor DefaultOf(TypedScope& scope, const OnnxCall& call, DType dtype) {
  if (const std::optional<Tensor> given = call.FirstOf({"default_tensor"})) return *given;
  if (dtype == DType::kString) return Tensor::Scalar(call.String("default_string", "_Unused"));
  const Tensor number = IsFloat(dtype) ? Tensor::Scalar(call.Float("default_float", -0.F))
                                       : Tensor::Scalar(call.Int("default_int64", -1));
  const Tensor* converted = scope.constant(scope.Cast(scope.Constant(number), dtype));
  return converted != nullptr ? *converted : number;
}

/// From strings to integers or back, whichever the input asks for.
Output MapEitherWay(TypedScope& scope, const OnnxCall& call, const Tensor& strings,
                    const Tensor& integers) {
  const Output x = call.input(0);
  const bool from_strings = scope.dtype(x) == DType::kString;
  const Tensor& values = from_strings ? integers : strings;
  return LookUp(scope, x, from_strings ? strings : integers, values,
                DefaultOf(scope, call, values.dtype()));
}

}  // namespace

Outputs TranslateArrayFeatureExtractor(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  const Output picked = scope.Add("GatherV2", {x, scope.Add("Reshape", {call.input(1), {-1}}), -1});
  return {scope.shape(x).rank() == 1 ? scope.Add("ExpandDims", {picked, 0}) : picked};
}

Outputs TranslateBinarizer(TypedScope& scope, const OnnxCall& call) {
  Output x = call.input(0);
  const DType dtype = scope.dtype(x);
  if (IsFloat(dtype)) {
    x = scope.Checked(x, scope.Add("Equal", {x, x}), x, "is neither above nor below a threshold");
  } else {
    x = scope.Cast(x, DType::kFloat64);
  }
  return {
      scope.Cast(scope.Add("Greater", {x, scope.Number(call.Float("threshold", 0), x)}), dtype)};
}

Outputs TranslateCategoryMapper(TypedScope& scope, const OnnxCall& call) {
  return {MapEitherWay(scope, call, Tensor::Of(call.Strings("cats_strings")),
                       Tensor::Of(call.Ints("cats_int64s")))};
}

Outputs TranslateLabelEncoder(TypedScope& scope, const OnnxCall& call) {
  if (call.opset == 1) {
    const auto& classes = call.Strings("classes_strings");
    return {MapEitherWay(scope, call, Tensor::Of(classes),
                         Tensor::Of(Counting(0, std::ssize(classes))))};
  }
  const auto keys = call.FirstOf({"keys_tensor", "keys_strings", "keys_int64s", "keys_floats"});
  const auto values =
      call.FirstOf({"values_tensor", "values_strings", "values_int64s", "values_floats"});
  if (!keys || !values) Fail("it has no keys or no values");
  const Output x = call.input(0);
  const Tensor otherwise = DefaultOf(scope, call, values->dtype()).Reshaped({});
  const Output found = LookUp(scope, x, *keys, *values, otherwise, EqualKeys::kFirstCounts);
  constexpr int64_t kFirstWithNanKeys = 4;
  if (call.opset >= kFirstWithNanKeys || !IsFloat(scope.dtype(x))) return {found};
  return {scope.Add("SelectV2", {scope.Add("IsNan", {x}), otherwise, found})};
}

Outputs TranslateOneHotEncoder(TypedScope& scope, const OnnxCall& call) {
  const auto categories = call.FirstOf({"cats_strings", "cats_int64s"});
  if (!categories) Fail("it has no categories");
  const Output x = call.input(0);
  const Output key = scope.dtype(x) == DType::kString ? x : scope.Cast(x, DType::kInt64);
  Output position = PositionAmong(scope, key, *categories);
  if (!call.Flag("zeros", true)) {
    const Output is_known = scope.Add("GreaterEqual", {position, int64_t{0}});
    position = scope.Checked(position, is_known, x, "is not one of the model's categories");
  }
  return {scope.Add("OneHot", {position, static_cast<int32_t>(categories->size()), 1.F, 0.F})};
}

// Each input is cut or padded to its stated width.
Outputs TranslateFeatureVectorizer(TypedScope& scope, const OnnxCall& call) {
  const auto& widths = call.Ints("inputdimensions");
  Require(widths.size() == call.inputs.size(), "inputdimensions must have a size for each input");
  InputList parts;
  for (size_t i = 0; i < widths.size(); ++i) {
    Require(widths[i] >= 0, "inputdimensions cannot be negative");
    Output x = call.input(i);
    x = AsRows(scope, scope.shape(x).rank() > 2 ? Flattened(scope, x, 1) : x, DType::kFloat32);
    if (scope.shape(x)[1] != widths[i]) {
      const Output padded =
          scope.Add("Pad", {x, Tensor::Of<int64_t>({0, 0, 0, widths[i]}, {2, 2})});
      x = scope.WithWidth(scope.LastSlice(padded, 0, widths[i]), widths[i]);
    }
    parts.emplace_back(x);
  }
  parts.emplace_back(1);
  return {scope.Add("ConcatV2", parts)};
}

Outputs TranslateImputer(TypedScope& scope, const OnnxCall& call) {
  Output x = call.input(0);
  const bool is_float = IsFloat(scope.dtype(x));
  const auto values = call.FirstOf({is_float ? "imputed_value_floats" : "imputed_value_int64s"});
  if (!values) Fail("it has no values to impute for {}", scope.dtype(x));
  const Output imputed = PerColumn(scope, x, *values);
  const Tensor replaced = is_float ? Tensor::Scalar(call.Float("replaced_value_float", 0))
                                   : Tensor::Scalar(call.Int("replaced_value_int64", 0));
  const Output is_missing = std::isnan(NumberAt(replaced, 0))
                                ? scope.Add("IsNan", {x})
                                : scope.Add("Equal", {x, PerColumn(scope, x, replaced)});
  return {scope.Add("SelectV2", {is_missing, imputed, x})};
}

Outputs TranslateScaler(TypedScope& scope, const OnnxCall& call) {
  Output x = call.input(0);
  if (!IsFloat(scope.dtype(x))) x = scope.Cast(x, DType::kFloat32);
  const Output offset = PerColumn(scope, x, call.FirstOf({"offset"}).value_or(Tensor::Scalar(0.F)));
  const Output scale = PerColumn(scope, x, call.FirstOf({"scale"}).value_or(Tensor::Scalar(1.F)));
  return {scope.Cast(scope.Add("Mul", {scope.Add("Sub", {x, offset}), scale}), DType::kFloat32)};
}

Outputs TranslateNormalizer(TypedScope& scope, const OnnxCall& call) {
  enum Norm : uint8_t { kMax, kL1, kL2 };
  const Output x = scope.Cast(call.input(0), DType::kFloat32);
  const auto along_rows = [&](const std::string& op, Output values) {
    return scope.Add(op, {values, -1}, {{"keep_dims", true}});
  };
  const size_t kind = call.Choice("norm", {"MAX", "L1", "L2"});
  Output norm;
  if (kind == kMax) {
    // A missing value does not spoil the rest of its row.
    constexpr float kLowest = std::numeric_limits<float>::lowest();
    norm = along_rows("Max", scope.Add("SelectV2", {scope.Add("IsNan", {x}), kLowest, x}));
  } else {
    norm = along_rows("Sum", scope.Add(kind == kL1 ? "Abs" : "Square", {x}));
    if (kind == kL2) norm = scope.Add("Sqrt", {norm});
  }
  const Output divisor = scope.Add("SelectV2", {scope.Add("Equal", {norm, 0.F}), 1.F, norm});
  return {scope.Add("RealDiv", {x, divisor})};
}

}  // namespace coppice::onnx
