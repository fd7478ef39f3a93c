// Ops that make tensors, tell their shapes or give them others.

#include <algorithm>

#include "tools/import/onnx/axes.h"
#include "tools/import/onnx/translations.h"

namespace coppice::onnx {
namespace {

/// A 0 among the sizes stands for the size that `x` has there.
Output WithZerosFilled(TypedScope& scope, Output x, Output sizes) {
  const auto traced = scope.Trace(sizes);
  if (!traced) {
    const Output padded = scope.Add("ConcatV2", {scope.Sizes(x), sizes, 0});
    const Output own = scope.Add("Slice", {padded, Tensor::Of<int64_t>({0}), scope.Sizes(sizes)});
    return scope.Add("SelectV2", {scope.Add("Equal", {sizes, int64_t{0}}), own, sizes});
  }
  // Taking them one by one keeps what is known of each, which later nodes need.
  InputList filled;
  for (const TracedIndex& size : *traced) {
    const int64_t axis = std::ssize(filled);
    const Output given = scope.Add("GatherV2", {sizes, axis, 0});
    const bool is_batch_size = axis == 0 && size.axis == 0;
    if (size.value == 0) {
      filled.emplace_back(scope.Size(x, axis));
    } else if (size.value != kNotKnown || is_batch_size || axis >= scope.Rank(x)) {
      filled.emplace_back(given);
    } else {
      const Output is_zero = scope.Add("Equal", {given, int64_t{0}});
      filled.emplace_back(scope.Add("SelectV2", {is_zero, scope.Size(x, axis), given}));
    }
  }
  return filled.empty() ? sizes : scope.Add("Pack", filled);
}

Output LengthOf(TypedScope& scope, Output x) {
  return scope.Add("Size", {x}, {{"out_type", DType::kInt64}});
}

/// The axes of a tensor of that rank which are not among `axes`.
Output OtherAxes(TypedScope& scope, Output rank, Output axes) {
  const Output all = scope.Add("Range", {int64_t{0}, rank, int64_t{1}});
  return scope.Add("ListDiff", {all, FromFront(scope, axes, rank)});
}

std::vector<int64_t> ListOf(const Tensor& integers) {
  return {integers.values<int64_t>().begin(), integers.values<int64_t>().end()};
}

}  // namespace

Outputs TranslateConstant(TypedScope& scope, const OnnxCall& call) {
  Require(call.node.attributes.size() == 1, "it must have one attribute");
  return {scope.Constant(call.AsTensor(call.node.attributes.begin()->first))};
}

Outputs TranslateConstantOfShape(TypedScope& scope, const OnnxCall& call) {
  const Tensor value = call.FirstOf({"value"}).value_or(Tensor::Scalar(0.F));
  return {scope.Add("Fill", {call.input(0), value.Reshaped({})})};
}

Outputs TranslateRange(TypedScope& scope, const OnnxCall& call) {
  const DType dtype = scope.dtype(call.input(0));
  const DType wide = dtype == DType::kInt16     ? DType::kInt32
                     : dtype == DType::kFloat16 ? DType::kFloat32
                                                : dtype;
  const auto number = [&](size_t input) {
    return scope.Cast(scope.Scalar(call.input(input)), wide);
  };
  const Output start = number(0);
  const Output limit = number(1);
  const Output delta = number(2);
  // A limit that lies behind the start gives nothing, where Coppice's op would fail.
  const Output rises = scope.Add("Greater", {delta, scope.Number(0, delta)});
  const Output end = scope.Add("SelectV2", {rises, scope.Add("Maximum", {start, limit}),
                                            scope.Add("Minimum", {start, limit})});
  return {scope.Cast(scope.Add("Range", {start, end, delta}), dtype)};
}

Outputs TranslateShape(TypedScope& scope, const OnnxCall& call) {
  const Output sizes = scope.Sizes(call.input(0));
  if (call.node.attributes.empty()) return {sizes};
  return {scope.LastSlice(sizes, call.Int("start", 0), call.Int("end", Shape::kMaxRank))};
}

Outputs TranslateSize(TypedScope& scope, const OnnxCall& call) {
  return {LengthOf(scope, call.input(0))};
}

Outputs TranslateReshape(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  const Output sizes = call.input(1);
  return {
      scope.Add("Reshape", {x, call.Flag("allowzero") ? sizes : WithZerosFilled(scope, x, sizes)})};
}

Outputs TranslateFlatten(TypedScope& scope, const OnnxCall& call) {
  return {Flattened(scope, call.input(0), call.Int("axis", 1))};
}

Outputs TranslateSqueeze(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  const std::optional<Output> axes = call.AttributeOrInput(scope, "axes", 1);
  if (!axes) return {scope.Add("Squeeze", {x})};
  if (const Tensor* known = scope.constant(*axes))
    return {scope.Add("Squeeze", {x}, {{"squeeze_dims", ListOf(*known)}})};
  const Output sizes = scope.Sizes(x);
  const Output kept = OtherAxes(scope, LengthOf(scope, sizes), *axes);
  return {scope.Add("Reshape", {x, scope.Add("GatherV2", {sizes, kept, 0})})};
}

Outputs TranslateUnsqueeze(TypedScope& scope, const OnnxCall& call) {
  Output x = call.input(0);
  const std::optional<Output> given = call.AttributeOrInput(scope, "axes", 1);
  if (!given) Fail("the axes are missing");
  const Output axes = scope.Add("Reshape", {*given, {-1}});
  const Output sizes = scope.Sizes(x);
  const Output rank = scope.Add("AddV2", {LengthOf(scope, sizes), LengthOf(scope, axes)});
  if (scope.shape(axes).elements() == 1) return {scope.Add("ExpandDims", {x, scope.Scalar(axes)})};
  if (const Tensor* known = scope.constant(FromFront(scope, axes, rank))) {
    std::vector<int64_t> ascending = ListOf(*known);
    std::ranges::sort(ascending);
    Require(std::ranges::adjacent_find(ascending) == ascending.end() &&
                (ascending.empty() || ascending[0] >= 0),
            "an axis is out of range or is given twice");
    for (const int64_t axis : ascending) x = scope.Add("ExpandDims", {x, axis});
    return {x};
  }
  const Output ones = scope.Add("Fill", {scope.Add("Pack", {rank}), int64_t{1}});
  const Output places = scope.Add("ExpandDims", {OtherAxes(scope, rank, axes), 1});
  return {scope.Add("Reshape", {x, scope.Add("TensorScatterUpdate", {ones, places, sizes})})};
}

Outputs TranslateExpand(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  return {
      scope.Add("BroadcastTo", {x, scope.Add("BroadcastArgs", {scope.Sizes(x), call.input(1)})})};
}

Outputs TranslateTranspose(TypedScope& scope, const OnnxCall& call) {
  std::vector<int64_t> order = call.Ints("perm");
  if (!call.Has("perm")) {
    order = Counting(0, scope.Rank(call.input(0)));
    std::ranges::reverse(order);
  }
  return {scope.Add("Transpose", {call.input(0), Tensor::Of(order)})};
}

}  // namespace coppice::onnx
