#include "ops/math/types.h"

#include "runtime/rewriter.h"

namespace coppice {
namespace {

DType Wider(DType dtype) {
  if (dtype == DType::kFloat16) return DType::kFloat32;
  if (dtype == DType::kUInt32) return DType::kInt64;
  return IsInteger(dtype) && SizeOf(dtype) < sizeof(int32_t) ? DType::kInt32 : dtype;
}

}  // namespace

Replacement Widen(Rewriter& rewriter, const NodeInfo& node) {
  const DType narrow = node.input(0).dtype;
  const DType wide = Wider(narrow);
  if (wide == narrow) return std::nullopt;

  std::vector<Output> inputs = InputsOf(node);
  for (Output& input : inputs) {
    if (rewriter.type(input).dtype == narrow)
      input = rewriter.Add("Cast", {input}, {{"DstT", wide}});
  }
  Attributes attrs = AttrsOf(node);
  attrs.at("T") = wide;
  std::vector<Output> outputs = rewriter.AddAll(node.op(), std::move(inputs), std::move(attrs));
  for (int i = 0; i < node.output_count(); ++i)
    outputs[i] = rewriter.Add("Cast", {outputs[i]}, {{"DstT", node.output(i).dtype}});
  return outputs;
}

}  // namespace coppice
