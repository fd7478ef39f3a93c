#include "ops/common/rules.h"

#include "ops/common/broadcast.h"
#include "runtime/passes/rewriter.h"

namespace coppice {

void SameShape(const NodeInfo& node, std::span<ValueType> outputs) {
  for (ValueType& output : outputs) output.shape = node.input(0).shape;
}

void ScalarShape(const NodeInfo& /*node*/, std::span<ValueType> outputs) {
  for (ValueType& output : outputs) output.shape = {};
}

void BroadcastShape(const NodeInfo& node, std::span<ValueType> outputs) {
  Shape shape;
  for (int i = 0; i < node.input_count(); ++i) shape = BroadcastShapes(shape, node.input(i).shape);
  outputs[0].shape = shape;
}

bool RowsOfFirstInput(const NodeInfo& node) {
  for (int i = 1; i < node.input_count(); ++i) {
    if (node.by_row(i)) return false;
  }
  return true;
}

void VectorShapes(const NodeInfo& /*node*/, std::span<ValueType> outputs) {
  for (ValueType& output : outputs) output.shape = {Shape::kUnknown};
}

bool AllInputsAreRows(const NodeInfo& node) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.by_row(i)) return false;
  }
  return true;
}

bool RowsIfBroadcast(const NodeInfo& node) {
  const int rank = node.output(0).shape.rank();
  for (int i = 0; i < node.input_count(); ++i) {
    const Shape& shape = node.input(i).shape;
    if (node.by_row(i) ? shape.rank() != rank : shape.rank() == rank && shape[0] != 1) return false;
  }
  return rank >= 1;
}

Replacement HalfAsFloat(Rewriter& rewriter, const NodeInfo& node) {
  if (node.attr<DType>("T") != DType::kFloat16) return std::nullopt;
  std::vector<Output> inputs = InputsOf(node);
  for (Output& input : inputs) {
    if (rewriter.type(input).dtype == DType::kFloat16)
      input = rewriter.Add("Cast", {input}, {{"DstT", DType::kFloat32}});
  }
  Attributes attrs = AttrsOf(node);
  attrs.at("T") = DType::kFloat32;
  std::vector<Output> outputs = rewriter.AddAll(node.op(), std::move(inputs), std::move(attrs));
  for (int i = 0; i < node.output_count(); ++i) {
    if (node.output(i).dtype == rewriter.type(outputs[i]).dtype) continue;
    outputs[i] = rewriter.Add("Cast", {outputs[i]}, {{"DstT", DType::kFloat16}});
  }
  return outputs;
}

int ListLength(const NodeInfo& node, std::string_view types) {
  const Attribute* list = node.find_attr(types);
  return list == nullptr ? 0 : static_cast<int>(list->as<std::vector<DType>>().size());
}

}  // namespace coppice
