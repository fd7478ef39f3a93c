#include "ops/math/types.h"

#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

DType Wider(DType dtype) {
  if (dtype == DType::kFloat16) return DType::kFloat32;
  if (dtype == DType::kUInt32) return DType::kInt64;
  return IsInteger(dtype) && SizeOf(dtype) < sizeof(int32_t) ? DType::kInt32 : dtype;
}

}  // namespace

Replacement Widen(Rewriter& rewriter, const NodeInfo& node) {
  return ComputeIn(Wider(node.input(0).dtype), rewriter, node);
}

Replacement ComputeIn(DType wide, Rewriter& rewriter, const NodeInfo& node) {
  if (node.input(0).dtype == wide) return std::nullopt;

  std::vector<Output> inputs = InputsOf(node);
  const auto& declared = TypedOf(node).def->inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    // The only list is AddN's, which is its last input.
    if (declared[std::min(i, declared.size() - 1)].type_attr == "T")
      inputs[i] = rewriter.Add("Cast", {inputs[i]}, {{"DstT", wide}});
  }
  Attributes attrs = AttrsOf(node);
  attrs.at("T") = wide;
  std::vector<Output> outputs = rewriter.AddAll(node.op(), std::move(inputs), std::move(attrs));
  for (int i = 0; i < node.output_count(); ++i)
    outputs[i] = rewriter.Add("Cast", {outputs[i]}, {{"DstT", node.output(i).dtype}});
  return outputs;
}

}  // namespace coppice
