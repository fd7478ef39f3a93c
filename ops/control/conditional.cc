#include <memory>
#include <vector>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/control/predicate.h"
#include "runtime/passes/rewriter.h"
#include "runtime/run/workspace.h"

namespace coppice {
namespace {

using Chooser = size_t (*)(const Tensor& selector, size_t branches);

size_t ChooseByTruth(const Tensor& predicate, size_t /*branches*/) {
  return IsTrue(predicate) ? 0 : 1;
}

size_t ChooseByIndex(const Tensor& selector, size_t branches) {
  Require(branches > 0, "there must be a branch");
  return std::min(static_cast<size_t>(ScalarIndex(selector, "branch_index")), branches - 1);
}

std::vector<FunctionName> BranchesOf(const NodeInfo& node) {
  if (const Attribute* list = node.find_attr("branches"))
    return list->as<std::vector<FunctionName>>();
  return {node.attr<FunctionName>("then_branch"), node.attr<FunctionName>("else_branch")};
}

template <Chooser Choose>
Kernel MakeConditional(const NodeInfo& node) {
  std::vector<std::shared_ptr<const Plan>> branches;
  for (const FunctionName& name : BranchesOf(node)) {
    branches.push_back(PlanFunction(node, name, 1, &node.attr<std::vector<DType>>("Tout")));
  }
  return [branches](Context& context) {
    Workspace& branch =
        WorkspaceOf(context).Nested(context, *branches[Choose(context.input(0), branches.size())]);
    for (int i = 1; i < context.input_count(); ++i) branch.SetArgument(i - 1, context.input(i));
    branch.Run();
    for (int i = 0; i < context.output_count(); ++i) context.Forward(i, branch.result(i));
  };
}

template <Chooser Choose>
Replacement InlineKnownBranch(Rewriter& rewriter, const NodeInfo& node) {
  if (node.constant(0) == nullptr) return std::nullopt;
  const std::vector<FunctionName> branches = BranchesOf(node);
  const Function& taken =
      rewriter.planning().FindFunction(branches[Choose(*node.constant(0), branches.size())].name);
  return rewriter.Inline(taken, std::span(InputsOf(node)).subspan(1));
}

Kernel MakeEnsureBranch(const NodeInfo& node) {
  return [branch = node.attr<bool>("branch")](Context& context) {
    RequireRank(context.input(1).shape(), 0, "pred");
    Require(context.input(1).item<bool>() == branch, "the value is in a branch that was not taken");
    context.Forward(0, context.input(0));
  };
}

Replacement ExpandSwitch(Rewriter& rewriter, const NodeInfo& node) {
  return {{rewriter.Add("EnsureBranch", InputsOf(node), {{"branch", false}}),
           rewriter.Add("EnsureBranch", InputsOf(node), {{"branch", true}})}};
}

}  // namespace

void RegisterConditional(Registry& registry) {
  for (const std::string_view name : {"If", "StatelessIf"}) {
    registry.Add({
        .name = name,
        .summary = "Calls one of two functions.",
        .inputs = "cond: Tcond, input: Tin",
        .outputs = "output: Tout",
        .attrs = "Tcond: type, Tin: types | handle, Tout: types | handle, then_branch: function, "
                 "else_branch: function, output_shapes: shapes = []",
        .traits = kForwards | kStateful,
        .kernel = MakeConditional<ChooseByTruth>,
    });
    AddFusion(registry, name, InlineKnownBranch<ChooseByTruth>);
  }
  for (const std::string_view name : {"Case", "StatelessCase"}) {
    registry.Add({
        .name = name,
        .summary = "Calls the function at an index, or the last one if there is none there.",
        .inputs = "branch_index: int32, input: Tin",
        .outputs = "output: Tout",
        .attrs = "Tin: types | handle, Tout: types | handle, branches: functions, output_shapes: "
                 "shapes = []",
        .traits = kForwards | kStateful,
        .kernel = MakeConditional<ChooseByIndex>,
    });
    AddFusion(registry, name, InlineKnownBranch<ChooseByIndex>);
  }
  registry.Add({
      .name = "Switch",
      .summary = "Passes `data` to one output; using the other is an error. With a Merge, it is "
                 "imported as If.",
      .inputs = "data: T, pred: bool",
      .outputs = "output_false: T, output_true: T",
      .attrs = "T: type | handle",
      .expand = ExpandSwitch,
  });
  registry.Add({
      .name = "EnsureBranch",
      .summary =
          "One output of a Switch: passes `data` on if `pred` equals `branch`, and fails if not.",
      .inputs = "data: T, pred: bool",
      .outputs = "output: T",
      .attrs = "T: type | handle, branch: bool",
      .traits = kForwards,
      .cost = 0,
      .shape = SameShape,
      .kernel = MakeEnsureBranch,
  });
}

}  // namespace coppice
