#include "runtime/plan/plan.h"

#include <algorithm>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/passes/passes.h"

namespace coppice {
namespace {

int AddSlot(Plan& plan, const ValueType& type, const Tensor* constant) {
  plan.slots.push_back(constant != nullptr ? *constant : Tensor::Borrow(type.dtype, {0}, nullptr));
  plan.shapes.push_back(type.shape);
  plan.is_constant.push_back(constant != nullptr);
  return static_cast<int>(plan.slots.size()) - 1;
}

Kernel BuildKernel(const NodeInfo& node) {
  const Op& op = TypedOf(node).def->op;
  Require(op.accumulator == nullptr,
          "it has not seen a dataset yet: run `coppice fit`, or call Fit, and use the graph that "
          "gives");
  Require(op.run != nullptr || op.kernel != nullptr, "the op has no kernel");
  return op.run != nullptr ? op.run : op.kernel(node);
}

void AddStep(Plan& plan, const NodeInfo& node, std::vector<int> inputs) {
  const TypedNode& typed = TypedOf(node);
  try {
    plan.steps.push_back({BuildKernel(node), std::move(inputs), static_cast<int>(plan.slots.size()),
                          node.output_count()});
  } catch (...) {
    RethrowAt(Describe(typed.node));
  }
  for (const ValueType& output : typed.outputs) AddSlot(plan, output, nullptr);
  const double cost = typed.fused.cost > 0 ? typed.fused.cost : typed.def->op.cost;
  plan.details.push_back(
      {node.name(), typed.def->op.name, cost, typed.def->has(kForwards), IsStateful(node), {}, {}});
}

/// A step follows those that make its inputs. A stateful one also follows the last such step, and
/// the `kept` steps since, which may be checks that guard it.
void LinkSteps(Plan& plan, const std::vector<bool>& kept) {
  std::vector<int> maker(plan.slots.size(), -1);
  std::vector<int> guards;
  for (int s = 0; s < std::ssize(plan.steps); ++s) {
    const Step& step = plan.steps[s];
    std::vector<int>& before = plan.details[s].predecessors;
    for (const int input : step.inputs) before.push_back(maker[input]);
    if (plan.details[s].stateful) {
      before.insert(before.end(), guards.begin(), guards.end());
      guards.clear();
    }
    if (plan.details[s].stateful || kept[s]) guards.push_back(s);
    std::erase(before, -1);
    std::ranges::sort(before);
    before.erase(std::unique(before.begin(), before.end()), before.end());
    for (const int earlier : before) plan.details[earlier].successors.push_back(s);
    std::fill_n(maker.begin() + step.first_output, step.output_count, s);
  }
}

Work WorkOf(const Plan& plan, int s) {
  const std::vector<int>& inputs = plan.steps[s].inputs;
  Work work{.fixed = plan.details[s].cost};
  for (const int input : inputs) {
    // A constant is often a table, of which a run reads little.
    if (plan.is_constant[input]) continue;
    double known = plan.details[s].cost;
    for (const int64_t size : plan.shapes[input]) known *= size < 0 ? 1 : static_cast<double>(size);
    const bool grows = !plan.shapes[input].has_rank() ||
                       std::ranges::count(plan.shapes[input], Shape::kUnknown) > 0;
    (grows ? work.per_size : work.fixed) += known;
  }
  return work;
}

void EstimateWork(Plan& plan) {
  const auto raise = [](Work& work, const Work& other) {
    work = {std::max(work.fixed, other.fixed), std::max(work.per_size, other.per_size)};
  };
  std::vector<Work> path(plan.steps.size());
  Work longest;
  for (int s = 0; s < std::ssize(plan.steps); ++s) {
    for (const int earlier : plan.details[s].predecessors) raise(path[s], path[earlier]);
    const Work own = WorkOf(plan, s);
    for (Work* sum : {&path[s], &plan.total_work})
      *sum = {sum->fixed + own.fixed, sum->per_size + own.per_size};
    raise(longest, path[s]);
  }
  plan.side_work = {plan.total_work.fixed - longest.fixed,
                    plan.total_work.per_size - longest.per_size};
}

}  // namespace

Plan MakePlan(const Program& program) {
  Plan plan;
  plan.checked = program.planning->check_shapes;
  plan.by_row = program.planning->optimize;
  const std::vector<bool> live = program.LiveNodes();
  std::vector<int> first_slot(live.size());
  std::vector<bool> kept;
  const auto live_count = static_cast<size_t>(std::count(live.begin(), live.end(), true));
  plan.steps.reserve(live_count);
  plan.details.reserve(live_count);
  plan.slots.reserve(live_count);
  plan.shapes.reserve(live_count);
  for (size_t i = 0; i < live.size(); ++i) {
    if (!live[i]) continue;
    const TypedNode& typed = program.nodes[i];
    const NodeInfo node(program, typed);
    first_slot[i] = static_cast<int>(plan.slots.size());
    if (typed.constant != nullptr) {
      AddSlot(plan, typed.outputs[0], typed.constant);
      continue;
    }
    plan.by_row = plan.by_row && typed.by_row;
    if (node.op() == "Argument") {
      const auto index = node.attr<int64_t>("index");
      plan.arguments.resize(std::max(index + 1, std::ssize(plan.arguments)), -1);
      plan.arguments[index] = AddSlot(plan, typed.outputs[0], nullptr);
      continue;
    }
    std::vector<int> inputs;
    for (const Output input : InputsOf(node))
      inputs.push_back(first_slot[input.node] + input.index);
    AddStep(plan, node, std::move(inputs));
    kept.push_back(typed.kept);
  }
  for (const Output result : program.results) {
    plan.results.push_back(first_slot[result.node] + result.index);
    plan.by_row = plan.by_row && program.nodes[result.node].by_row;
  }
  LinkSteps(plan, kept);
  EstimateWork(plan);
  plan.in_order = AssignInOrder(plan);
  plan.any_order = AssignForAnyOrder(plan);
  return plan;
}

Plan PlanOneNode(const NodeInfo& node) {
  Plan plan;
  std::vector<int> inputs(node.input_count());
  for (int i = 0; i < node.input_count(); ++i)
    inputs[i] = AddSlot(plan, node.input(i), node.constant(i));
  AddStep(plan, node, std::move(inputs));
  for (int i = 0; i < node.output_count(); ++i) plan.results.push_back(node.input_count() + i);
  plan.in_order = AssignInOrder(plan);
  return plan;
}

std::shared_ptr<const Plan> PlanFunction(const NodeInfo& caller, const FunctionName& name,
                                         int first_argument, const std::vector<DType>* results) {
  const NestingGuard guard(*ProgramOf(caller).planning);
  const Program program = Optimize(LowerFunction(caller, name, first_argument));
  const auto dtype_of = [&](Output result) { return program.type(result).dtype; };
  if (results != nullptr && !std::ranges::equal(program.results, *results, {}, dtype_of)) {
    Fail("the function {} does not return the types that this node declares", Quote(name.name));
  }
  return std::make_shared<const Plan>(MakePlan(program));
}

}  // namespace coppice
