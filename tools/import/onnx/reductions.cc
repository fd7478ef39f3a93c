// Ops that sum, rank or search along axes.

#include "tools/import/onnx/axes.h"
#include "tools/import/onnx/translations.h"

namespace coppice::onnx {
namespace {

/// The axes and the settings that all Reduce ops share.
class Reduction {
 public:
  Reduction(TypedScope& scope, const OnnxCall& call)
      : scope_(scope), axes_(AxesOf(scope, call)), keeps_dims_(call.Flag("keepdims", true)) {}

  Output Apply(const std::string& op, Output x) const { return Apply(op, x, keeps_dims_); }
  Output Apply(const std::string& op, Output x, bool keep_dims) const {
    return scope_.Add(op, {x, axes_}, {{"keep_dims", keep_dims}});
  }

 private:
  /// No axes mean all of them, unless an attribute says otherwise.
  static Output AxesOf(TypedScope& scope, const OnnxCall& call) {
    const Output given = call.AttributeOrInput(scope, "axes", 1)
                             .value_or(scope.Constant(Tensor(DType::kInt64, {0})));
    const int64_t count = scope.shape(given).elements();
    if (count > 0 || call.Flag("noop_with_empty_axes")) return given;
    Output rank = scope.Add("Rank", {call.input(0)});
    if (count < 0) {
      const Output is_empty = scope.Add("Equal", {scope.Add("Size", {given}), 0});
      rank = scope.Add("SelectV2", {is_empty, rank, 0});
    }
    const Output all = scope.Cast(scope.Add("Range", {0, rank, 1}), DType::kInt64);
    return scope.Add("ConcatV2", {given, all, 0});
  }

  TypedScope& scope_;
  Output axes_;
  bool keeps_dims_;
};

Output AsFloat(TypedScope& scope, Output x) {
  return IsFloat(scope.dtype(x)) ? x : scope.Cast(x, DType::kFloat64);
}

/// Turns the order of numbers around. Unlike negating, inverting an integer cannot overflow.
Output Mirrored(TypedScope& scope, Output x) {
  return scope.Add(IsFloat(scope.dtype(x)) ? "Neg" : "Invert", {x});
}

}  // namespace

Outputs TranslateReduce(TypedScope& scope, const OnnxCall& call) {
  std::string op = call.core_op;
  if (scope.dtype(call.input(0)) == DType::kBool && (op == "Max" || op == "Min"))
    op = op == "Max" ? "Any" : "All";
  return {Reduction(scope, call).Apply(op, call.input(0))};
}

Outputs TranslateReduceL1(TypedScope& scope, const OnnxCall& call) {
  return {Reduction(scope, call).Apply("Sum", TranslateAbs(scope, call)[0])};
}

Outputs TranslateReduceSumSquare(TypedScope& scope, const OnnxCall& call) {
  return {Reduction(scope, call).Apply("Sum", scope.Add("Square", {call.input(0)}))};
}

Outputs TranslateReduceL2(TypedScope& scope, const OnnxCall& call) {
  const Output sum = TranslateReduceSumSquare(scope, call)[0];
  return {scope.Cast(scope.Add("Sqrt", {AsFloat(scope, sum)}), scope.dtype(sum))};
}

Outputs TranslateReduceLogSumExp(TypedScope& scope, const OnnxCall& call) {
  const Reduction reduction(scope, call);
  const Output x = AsFloat(scope, call.input(0));
  const Output largest = reduction.Apply("Max", x, true);
  const Output shift =
      scope.Add("SelectV2", {scope.Add("IsFinite", {largest}), largest, scope.Number(0, x)});
  const Output sum = reduction.Apply("Sum", scope.Add("Exp", {scope.Add("Sub", {x, shift})}));
  const Output log = scope.Add("Log", {sum});
  const Output result = scope.Add("AddV2", {log, reduction.Apply("Sum", shift)});
  return {scope.Cast(result, scope.dtype(call.input(0)))};
}

Outputs TranslateArgExtreme(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  const int64_t axis = call.Int("axis", 0);
  Output place;
  if (call.Flag("select_last_index")) {
    const Output last = scope.Add("Sub", {scope.Size(x, axis), int64_t{1}});
    const Output reversed = scope.Add("ReverseV2", {x, Tensor::Of({axis})});
    place = scope.Add("Sub", {last, scope.Add(call.core_op, {reversed, axis})});
  } else {
    place = scope.Add(call.core_op, {x, axis});
  }
  return {call.Flag("keepdims", true) ? scope.Add("ExpandDims", {place, axis}) : place};
}

Outputs TranslateCumSum(TypedScope& scope, const OnnxCall& call) {
  return {scope.Add("Cumsum", {call.input(0), scope.Scalar(call.input(1))},
                    {{"exclusive", call.Flag("exclusive")}, {"reverse", call.Flag("reverse")}})};
}

Outputs TranslateTopK(TypedScope& scope, const OnnxCall& call) {
  const int64_t axis = call.Int("axis", -1);
  const bool largest = call.Flag("largest", true);
  const Output k = call.Has("k") ? scope.Constant(call.AsTensor("k")) : call.input(1);
  const Output x = SwappedWithLast(scope, call.input(0), axis);
  const Output top = scope.Add("TopKV2", {largest ? x : Mirrored(scope, x), scope.Scalar(k)},
                               {{"index_type", DType::kInt64}});
  return {SwappedWithLast(scope, largest ? top : Mirrored(scope, top), axis),
          SwappedWithLast(scope, {top.node, 1}, axis)};
}

}  // namespace coppice::onnx
