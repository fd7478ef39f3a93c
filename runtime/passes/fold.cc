#include "runtime/fail.h"
#include "runtime/passes/passes.h"
#include "runtime/plan/plan.h"
#include "runtime/run/workspace.h"

namespace coppice {
namespace {

bool CanFold(const NodeInfo& node) {
  const Op& op = TypedOf(node).def->op;
  if (op.run == nullptr && op.kernel == nullptr) return false;
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.constant(i) == nullptr) return false;
  }
  // A variant points into the memory of the run that made it.
  for (int i = 0; i < node.output_count(); ++i) {
    if (node.output(i).dtype == DType::kVariant) return false;
  }
  return !IsStateful(node);
}

std::optional<std::vector<Tensor>> Evaluate(const NodeInfo& node) {
  Planning& planning = *ProgramOf(node).planning;
  const Plan plan = PlanOneNode(node);
  MemoryBudget budget(std::min(planning.limits.max_fold_bytes - planning.bytes_folded,
                               planning.limits.max_run_bytes));
  RunState run(planning.limits, budget, nullptr);
  Workspace workspace(plan, run);
  workspace.Run();
  std::vector<Tensor> results;
  for (int i = 0; i < node.output_count(); ++i) {
    const auto bytes = static_cast<int64_t>(BytesHeld(workspace.result(i)));
    if (bytes > planning.limits.max_fold_bytes - planning.bytes_folded) return std::nullopt;
    planning.bytes_folded += bytes;
    results.push_back(workspace.result(i).Copy());
  }
  return results;
}

}  // namespace

size_t BytesHeld(const Tensor& tensor) {
  size_t bytes = tensor.byte_size();
  if (tensor.dtype() != DType::kString) return bytes;
  for (const std::string_view text : tensor.values<std::string_view>()) bytes += text.size();
  return bytes;
}

Replacement Fold(Rewriter& rewriter, const NodeInfo& node) {
  if (!CanFold(node)) return std::nullopt;
  std::optional<std::vector<Tensor>> values;
  try {
    values = Evaluate(node);
  } catch (const Error&) {
    // The node may be in a branch that is never taken, so its error belongs to the run.
    return std::nullopt;
  }
  if (!values) return std::nullopt;
  std::vector<Output> constants;
  for (const Tensor& value : *values) constants.push_back(rewriter.Constant(value));
  return constants;
}

}  // namespace coppice
