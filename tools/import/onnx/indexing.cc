// Ops that join tensors, or take parts of them.

#include <limits>

#include "tools/import/onnx/axes.h"
#include "tools/import/onnx/translations.h"

namespace coppice::onnx {

Outputs TranslateConcat(TypedScope& scope, const OnnxCall& call) {
  const Outputs parts = call.all_inputs();
  InputList inputs(parts.begin(), parts.end());
  inputs.emplace_back(call.Int("axis"));
  return {scope.Add("ConcatV2", inputs)};
}

Outputs TranslateSplit(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  const int axis = scope.Axis(x, call.Int("axis", 0));
  const int64_t count = std::ssize(call.node.outputs);
  std::optional<Output> sizes = call.AttributeOrInput(scope, "split", 1);
  if (sizes && scope.shape(*sizes).elements() == 0) sizes.reset();
  if (call.Has("num_outputs")) {
    Require(call.Int("num_outputs") == count, "num_outputs is not the number of its outputs");
    // The last part is the shorter one.
    const Output padded = scope.Add("AddV2", {scope.Size(x, axis), count - 1});
    InputList each(count - 1, scope.Add("Div", {padded, count}));
    each.emplace_back(int64_t{-1});
    sizes = scope.Add("Pack", each);
  }
  const Output first = sizes ? scope.Add("SplitV", {x, *sizes, axis}, {{"num_split", count}})
                             : scope.Add("Split", {axis, x}, {{"num_split", count}});
  Outputs parts;
  for (int i = 0; i < count; ++i) parts.push_back({first.node, i});
  return parts;
}

Outputs TranslateSlice(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  const int64_t rank = scope.Rank(x);
  const auto starts = call.AttributeOrInput(scope, "starts", 1);
  const auto ends = call.AttributeOrInput(scope, "ends", 2);
  if (!starts || !ends) Fail("the starts or the ends are missing");
  const auto given = call.AttributeOrInput(scope, "axes", 3);
  const Output axes = given ? FromFront(scope, *given, scope.Constant(Tensor::Scalar(rank)))
                            : scope.Add("Range", {int64_t{0}, scope.Size(*starts, 0), int64_t{1}});
  // Coppice's op takes a bound for every axis.
  const auto for_all_axes = [&](std::optional<Output> some, int64_t otherwise) {
    const Output all = scope.Constant(Tensor::Of(std::vector(rank, otherwise)));
    if (!some) return all;
    return scope.Add("TensorScatterUpdate", {all, scope.Add("ExpandDims", {axes, 1}), *some});
  };
  // Marking the others as whole tells the planner that rows stay apart.
  int64_t whole = 0;
  if (const Tensor* known = scope.constant(axes)) {
    whole = (int64_t{1} << rank) - 1;
    for (const int64_t axis : known->values<int64_t>())
      whole &= ~(int64_t{1} << scope.Axis(x, axis));
  }
  return {scope.Add(
      "StridedSlice",
      {x, for_all_axes(starts, 0), for_all_axes(ends, std::numeric_limits<int64_t>::max()),
       for_all_axes(call.AttributeOrInput(scope, "steps", 4), 1)},
      {{"begin_mask", whole}, {"end_mask", whole}})};
}

Outputs TranslateGather(TypedScope& scope, const OnnxCall& call) {
  const Output x = call.input(0);
  const int64_t axis = call.Int("axis", 0);
  return {scope.Add("GatherV2", {x, FromFront(scope, call.input(1), scope.Size(x, axis)), axis})};
}

// With the axis last, all the others are a batch.
Outputs TranslateGatherElements(TypedScope& scope, const OnnxCall& call) {
  const int64_t axis = call.Int("axis", 0);
  Output x = SwappedWithLast(scope, call.input(0), axis);
  const int last = scope.Axis(x, -1);
  const Output indices =
      FromFront(scope, SwappedWithLast(scope, call.input(1), axis), scope.Size(x, last));
  RequireRank(scope.shape(indices), last + 1, "the indices");
  // The indices may cover less than all of those.
  const Output batch = scope.LastSlice(scope.Sizes(indices), 0, -1);
  x = scope.Add("Slice", {x, Tensor(DType::kInt64, {last + 1}),
                          scope.Add("ConcatV2", {batch, Tensor::Of<int64_t>({-1}), 0})});
  const Output picked = scope.Add("GatherV2", {x, indices, last}, {{"batch_dims", last}});
  return {SwappedWithLast(scope, picked, axis)};
}

Outputs TranslateOneHot(TypedScope& scope, const OnnxCall& call) {
  const Output depth = scope.Cast(scope.Scalar(call.input(1)), DType::kInt64);
  const Output indices = FromFront(scope, call.input(0), depth);
  const Output off_and_on = scope.WithWidth(call.input(2), 2);
  int64_t axis = call.Int("axis", -1);
  if (axis != -1) axis = NormalizeAxis(axis, scope.Rank(indices) + 1);
  return {scope.Add(
      "OneHot",
      {indices, scope.Cast(depth, DType::kInt32), scope.Add("GatherV2", {off_and_on, 1, 0}),
       scope.Add("GatherV2", {off_and_on, 0, 0})},
      {{"axis", axis}})};
}

}  // namespace coppice::onnx
