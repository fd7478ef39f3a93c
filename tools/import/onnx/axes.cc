#include "tools/import/onnx/axes.h"

#include <numeric>

#include "runtime/fail.h"

namespace coppice::onnx {

std::vector<int64_t> Counting(int64_t first, int64_t end) {
  std::vector<int64_t> numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Output SwappedWithLast(TypedScope& scope, Output x, int64_t axis) {
  if (axis == -1 || scope.Axis(x, axis) == scope.Rank(x) - 1) return x;
  std::vector<int64_t> order = Counting(0, scope.Rank(x));
  std::swap(order[scope.Axis(x, axis)], order.back());
  return scope.Add("Transpose", {x, Tensor::Of(order)});
}

Output Flattened(TypedScope& scope, Output x, int64_t axis) {
  const Shape shape = scope.shape(x);
  if (shape.has_rank()) {
    const int first_column = axis == shape.rank() ? shape.rank() : scope.Axis(x, axis);
    if (shape.rank() == 2 && first_column == 1) return x;
    if (const int64_t columns = shape.From(first_column).elements(); columns > 0)
      return scope.Add("Reshape", {x, {Shape::kUnknown, columns}});
  }
  const Output sizes = scope.Sizes(x);
  const Output rows = scope.Add("Prod", {scope.LastSlice(sizes, 0, axis), 0});
  const Output columns = scope.Add("Prod", {scope.LastSlice(sizes, axis, std::nullopt), 0});
  return scope.Add("Reshape", {x, scope.Add("Pack", {rows, columns})});
}

Output FromFront(TypedScope& scope, Output indices, Output size) {
  indices = scope.Cast(indices, DType::kInt64);
  const Tensor* known = scope.constant(indices);
  const auto is_negative = [](int64_t index) { return index < 0; };
  if (known != nullptr && std::ranges::none_of(known->values<int64_t>(), is_negative))
    return indices;
  const Output from_back = scope.Add("Less", {indices, int64_t{0}});
  return scope.Add("SelectV2", {from_back, scope.Add("AddV2", {indices, size}), indices});
}

Output AsRows(TypedScope& scope, Output x, DType dtype) {
  if (!scope.shape(x).has_rank())
    x = scope.Add("EnsureShape", {x}, {{"shape", Shape{Shape::kUnknown, Shape::kUnknown}}});
  if (scope.Rank(x) == 1) x = scope.Add("ExpandDims", {x, 0});
  RequireRank(scope.shape(x), 2, "the input");
  return scope.Cast(x, dtype);
}

}  // namespace coppice::onnx
