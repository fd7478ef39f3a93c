#include "ops/array/sized.h"

#include "ops/array/trace.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

/// For a fused op that its inputs describe in full. Equal nodes of such an op can be shared.
FusedData NoFusedData() {
  static constexpr char kMark = 0;
  return {std::shared_ptr<const void>(std::shared_ptr<const void>(), &kMark)};
}

Replacement UseRowsTwin(Rewriter& rewriter, const NodeInfo& node) {
  const int input = node.op() == "Fill" ? 0 : 1;
  std::vector<Output> inputs = InputsOf(node);
  const auto traced = TraceIndices(ProgramOf(node), inputs[input]);
  if (!traced || traced->empty() || node.input(input).shape.rank() != 1) return std::nullopt;
  const TracedIndex& rows = traced->front();
  if (rows.value != kNotKnown || rows.axis != 0) return std::nullopt;
  std::vector<int64_t> sizes = {Shape::kUnknown};
  for (const TracedIndex& size : std::span(*traced).subspan(1)) {
    if (size.value == kNotKnown) return std::nullopt;
    sizes.push_back(size.value);
  }
  inputs[input] = rewriter.Constant(Tensor::Of(sizes));
  inputs.push_back(RowSource(ProgramOf(node), rows.tensor));
  return rewriter.AddAll(node.op() + "Rows", std::move(inputs), {}, NoFusedData());
}

}  // namespace

void AddWithRowsTwin(Registry& registry, const Op& op, Op twin) {
  twin.outputs = op.outputs;
  twin.traits = op.traits | kFused;
  twin.cost = op.cost;
  twin.shape = op.shape;
  twin.run = op.run;
  twin.kernel = op.kernel;
  registry.Add(op);
  registry.Add(twin);
  AddFusion(registry, op.name, UseRowsTwin);
}

}  // namespace coppice
