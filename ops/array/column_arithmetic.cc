#include "ops/array/sizes.h"
#include "runtime/passes/rewriter.h"

// Models often scale each numeric column on its own before they join the columns. Joining first
// leaves one step of arithmetic for all of them, with a vector of the constants.

namespace coppice {
namespace {

/// The node that makes a matrix, if it combines each column with a constant and has no other use.
std::optional<NodeInfo> ColumnArithmetic(const Rewriter& rewriter, Output output) {
  constexpr std::array<std::string_view, 4> kOps = {"AddV2", "Sub", "Mul", "RealDiv"};
  const NodeInfo node = rewriter.Producer(output);
  if (std::ranges::count(kOps, node.op()) == 0 || !rewriter.HasOneUse(output)) return std::nullopt;
  const Shape& shape = node.input(0).shape;
  const Tensor* constant = node.constant(1);
  // Wide matrices gain nothing, and their constants would take memory.
  constexpr int64_t kWidest = 16;
  if (constant == nullptr || shape.rank() != 2 || shape != node.output(0).shape || shape[1] < 1 ||
      shape[1] > kWidest || (constant->rank() == 2 && constant->dim(0) != 1))
    return std::nullopt;
  return node;
}

Output JoinThenCombine(Rewriter& rewriter, std::span<const NodeInfo> columns, Output axis) {
  std::vector<Output> operands;
  std::vector<Output> constants;
  for (const NodeInfo& column : columns) {
    operands.push_back(InputsOf(column)[0]);
    const Output row = rewriter.Constant(Tensor::Of({int64_t{1}, column.input(0).shape[1]}));
    constants.push_back(rewriter.Add("BroadcastTo", {InputsOf(column)[1], row}));
  }
  operands.push_back(axis);
  constants.push_back(axis);
  return rewriter.Add(columns[0].op(), {rewriter.Add("ConcatV2", std::move(operands)),
                                        rewriter.Add("ConcatV2", std::move(constants))});
}

Replacement JoinBeforeArithmetic(Rewriter& rewriter, const NodeInfo& node) {
  // Fewer columns would not pay for the second concatenation.
  constexpr size_t kFewestColumns = 3;
  const std::vector<Output>& inputs = InputsOf(node);
  const int count = node.input_count() - 1;
  Planning& planning = rewriter.planning();
  if (node.output(0).shape.rank() != 2 || !IsFloat(node.output(0).dtype) ||
      !IsWithinRows(node.output(0).shape, KnownIndex(node, count)) ||
      planning.nesting >= planning.limits.max_nesting)
    return std::nullopt;
  // The new concatenations come back here, once for each layer of arithmetic.
  const NestingGuard guard(planning);

  std::vector<Output> joined;
  for (int i = 0; i < count;) {
    std::vector<NodeInfo> alike;
    for (int next = i; next < count; ++next) {
      const auto column = ColumnArithmetic(rewriter, inputs[next]);
      if (!column || (!alike.empty() && column->op() != alike[0].op())) break;
      alike.push_back(*column);
    }
    const bool pays = alike.size() >= kFewestColumns;
    joined.push_back(pays ? JoinThenCombine(rewriter, alike, inputs.back()) : inputs[i]);
    i += pays ? static_cast<int>(alike.size()) : 1;
  }
  if (std::ssize(joined) == count) return std::nullopt;
  joined.push_back(inputs.back());
  return rewriter.AddAll("ConcatV2", std::move(joined));
}

}  // namespace

void RegisterColumnArithmetic(Registry& registry) {
  AddFusion(registry, "ConcatV2", JoinBeforeArithmetic);
}

}  // namespace coppice
