#include "ops/transform/mappers/expansion.h"

#include "ops/transform/analyzers/numbers.h"

namespace coppice::transform {

Attributes Expansion::Attrs(std::initializer_list<std::string_view> names) const {
  Attributes attrs;
  for (const std::string_view name : names) {
    if (const Attribute* value = node_.find_attr(name)) attrs.emplace(name, *value);
  }
  return attrs;
}

Output Expansion::Scalar(double number, DType dtype) const {
  return rewriter_.Constant(TensorOf(std::span(&number, 1), dtype, {}));
}

Output Expansion::Cast(Output x, DType dtype) const {
  return rewriter_.type(x).dtype == dtype ? x : rewriter_.Add("Cast", {x}, {{"DstT", dtype}});
}

Output Expansion::Size(Output x) const {
  return rewriter_.Add("Size", {x}, {{"out_type", DType::kInt64}});
}

Output Expansion::Gather(Output table, Output indices, int axis) const {
  return rewriter_.Add("GatherV2", {table, indices, Int(axis)});
}

Output Expansion::Trim(Output vector, int64_t front, int64_t back) const {
  return rewriter_.Add("StridedSlice", {vector, Ints({front}), Ints({-back}), Ints({1})},
                       {{"end_mask", back == 0 ? 1 : 0}});
}

Output Expansion::Find(Output keys, Output table, int64_t first, Output missing) const {
  const Output end = first == 0 ? Size(table) : rewriter_.Add("AddV2", {Size(table), Int(first)});
  const Output positions = rewriter_.Add("Range", {Int(first), end, Int(1)});
  return rewriter_.Add("StaticLookup", {keys, table, positions, missing});
}

Output Expansion::FindKeyOfValues(Output table) const {
  Output found = Find(Values(1), table, 1, Int(0));
  if (node_.input(1).layout != Layout::kDense) return found;
  const ValueParts x = rewriter_.Parts(input(0));
  if (node_.input(0).layout == Layout::kSparse)
    return Gather(found, Gather(x.structure[0], Int(0), 1));
  for (const Output splits : x.structure) found = rewriter_.Add("RepeatRows", {found, splits});
  if (const Attribute* by_column = node_.find_attr("elementwise");
      by_column && by_column->as<bool>())
    return found;
  const Shape& shape = rewriter_.type(x.values).shape;
  Require(shape.has_rank(), "x must have a known rank");
  for (int axis = 1; axis < shape.rank(); ++axis)
    found = rewriter_.Add("ExpandDims", {found, Int(axis)});
  return found;
}

Output Expansion::WithUnseenRow(Output table) const {
  const Shape& shape = rewriter_.type(table).shape;
  Require(shape.has_rank(), "x must have a known rank");
  Tensor paddings(DType::kInt64, {shape.rank(), 2});
  paddings.mutable_values<int64_t>()[0] = 1;
  return rewriter_.Add("Pad", {table, rewriter_.Constant(paddings)});
}

std::vector<Output> SparseMatrixParts(Rewriter& rewriter, const NodeInfo& node) {
  const ValueType& type = node.input(0);
  Require(type.layout == Layout::kSparse &&
              type.shape.IsCompatibleWith({Shape::kUnknown, Shape::kUnknown}),
          "expected a sparse value of rank 2, got {}", type);
  const ValueParts parts = rewriter.Parts(InputsOf(node)[0]);
  return {parts.structure[0], parts.values, parts.structure[1]};
}

}  // namespace coppice::transform
