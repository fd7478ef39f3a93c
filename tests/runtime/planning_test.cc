#include "runtime/run/session_state.h"
#include "tests/runtime/draft.h"

namespace coppice {
namespace {

using Ops = std::vector<std::string>;

Output Variable(const Draft& draft, const Tensor& initial) {
  const Output variable =
      draft.Add("VarHandleOp", {}, {{"dtype", initial.dtype()}, {"shape", initial.shape()}});
  draft.scope.AddInitializer(draft.Add("AssignVariableOp", {variable, initial}).node);
  return variable;
}

TEST(Passes, PruneWhatTheOutputsDoNotNeed) {
  const Draft draft;
  const Output y = draft.Add("Neg", {draft.Fed("x")});
  draft.Add("NoSuchOp", {y});
  draft.scope.AddSignature("predict", {{"y", y}, {"z", draft.Add("Abs", {draft.Fed("w")})}});
  EXPECT_EQ(PlannedOps(draft.graph), (Ops{"Neg", "Abs"}));
  const Runner runner(Session(draft.graph), "", {"y"});
  ASSERT_EQ(runner.inputs().size(), 1);
  EXPECT_EQ(runner.inputs()[0].name, "x");
}

TEST(Passes, FoldConstantsUpToTheLimit) {
  const Draft draft;
  const Graph& graph = draft.Giving(draft.Add("Sum", {draft.Add("Range", {0, 1000, 1}), 0}));
  EXPECT_EQ(PlannedOps(graph), Ops{});
  const Session frugal(graph, {.limits = {.max_fold_bytes = 1000}});
  EXPECT_EQ(StateOf(frugal)->FindEntry(frugal.graph().FindSignature(), {})->plan.steps.size(), 2);
  for (const Session& session : {Session(graph), frugal})
    EXPECT_EQ(session.Run("", {}).at("y").tensor, Tensor::Scalar(499'500));
}

TEST(Passes, ShareOnlyWhatIsTheSame) {
  const Draft draft;
  const Output x = draft.Fed("x");
  const auto power = [&](float middle) {
    Tensor exponents(DType::kFloat32, {1000});
    exponents.mutable_values<float>()[500] = middle;
    return draft.Add("Pow", {x, exponents});
  };
  const Graph& graph = draft.Giving(draft.Add("AddN", {power(2), power(2), power(3)}));
  EXPECT_EQ(PlannedOps(graph), (Ops{"Pow", "Pow", "AddN"}));
}

TEST(Passes, NeitherFoldNorShareState) {
  const Draft draft;
  const Output counter = Variable(draft, Tensor::Scalar(0));
  const Output once = draft.Add("AssignAddVariableOp", {counter, 1});
  const Output twice = draft.Add("AssignAddVariableOp", {counter, 1});
  const Scope later = draft.scope.After(once.node).After(twice.node);
  const Session session(
      draft.Giving({later.AddNode("ReadVariableOp", {{counter}}, {{"dtype", DType::kInt32}})}));
  EXPECT_EQ(session.Run("", {}).at("y").tensor, Tensor::Scalar(2));
  EXPECT_EQ(session.Run("", {}).at("y").tensor, Tensor::Scalar(4));
}

TEST(ControlInputs, RunEvenThroughAGroup) {
  const Draft draft;
  const Output x = draft.Fed("x");
  const Output checked = draft.Add("EnsureShape", {x}, {{"shape", Shape{1}}});
  const Output group = draft.Add("RaggedTensor", {checked, Tensor::Of<int64_t>({0, 1})});
  const Session session(draft.Giving(draft.After(draft.Add("IdentityN", {x, group}), x)));
  EXPECT_EQ(Answer(session, Tensor::Of({1.F})), Tensor::Of({1.F}));
  EXPECT_TRUE(Fails([&] { Answer(session, Tensor::Of({1.F, 2.F})); }, "(EnsureShape)"));
}

TEST(ControlInputs, ThatOnlyOrderReadsCostNothing) {
  const Draft draft;
  const Output x = draft.Fed("x", DType::kInt32);
  const Output weights = Variable(draft, Tensor::Of({1.F, 2.F}));
  const Output read = draft.Add("ResourceGather", {weights, x}, {{"dtype", DType::kFloat32}});
  EXPECT_EQ(PlannedOps(draft.Giving(draft.After(read, x))), Ops{});
}

TEST(ControlInputs, GuardAWriteInAnyOrderOfSteps) {
  const Draft draft;
  const Output x = draft.Fed("x");
  const Output check = draft.Add("EnsureShape", {x}, {{"shape", Shape{1}}});
  const Output write{
      draft.scope.After(check.node)
          .AddNode("AssignAddVariableOp", {{Variable(draft, Tensor::Scalar(0)), 1}})};
  const Session session(draft.Giving(draft.After(write, x)));
  const Plan& plan = StateOf(session)->FindEntry(session.graph().FindSignature(), {})->plan;
  ASSERT_EQ(plan.steps.size(), 2);
  EXPECT_EQ(plan.details[1].predecessors, std::vector{0});
}

TEST(Buffers, ALongChainNeedsTwo) {
  const Draft draft;
  Output value = draft.Fed("x");
  for (int i = 0; i < 20'000; ++i) value = draft.Add("Cumsum", {value, 0});
  const Session session(draft.Giving(value));
  const Plan& plan = StateOf(session)->FindEntry(session.graph().FindSignature(), {})->plan;
  EXPECT_EQ(plan.steps.size(), 20'000);
  EXPECT_EQ(plan.in_order.count, 2);
  EXPECT_EQ(plan.any_order.count, 2);
  EXPECT_EQ(Answer(session, Tensor::Of({1.F, 0.F})), Tensor::Of({1.F, 20'000.F}));
}

TEST(Buffers, LastAsLongAsTheirViews) {
  const Draft draft;
  const Output negated = draft.Add("Neg", {draft.Fed("x")});
  const Output view = draft.Add("Reshape", {draft.Add("ExpandDims", {negated, 0}), {-1}});
  Output value = view;
  for (int i = 0; i < 4; ++i) value = draft.Add("Square", {value});
  const Graph& graph = draft.Giving(draft.Add("AddV2", {value, view}));
  EXPECT_EQ(RunBothWays(graph, {{"x", Tensor::Of({2.F})}}).at("y").tensor, Tensor::Of({65534.F}));
}

TEST(Buffers, AnArenaIsWarmAfterOneRun) {
  MemoryBudget budget(1 << 30);
  Arena arena(budget);
  const auto run = [&] {
    for (const auto& step : {std::vector<size_t>{100, 10'000, 90'000}, {50'000}}) {
      arena.Rewind({});
      for (const size_t size : step) arena.Allocate(size, 1);
    }
    return budget.held();
  };
  const int64_t held = run();
  EXPECT_EQ(run(), held);
}

TEST(PlanningLimits, StopRecursionAndBlowUp) {
  const auto call = [](const std::string& name, const std::string& callee, int input) {
    return Node{name,
                "PartitionedCall",
                {{input, 0}},
                {{"f", FunctionName{callee}}, {"Tout", std::vector{DType::kFloat32}}}};
  };
  // Each function calls the next one twice.
  const auto plan = [&](int depth, const Limits& limits) {
    Draft draft;
    const Node argument = {"a", "Argument", {}, {{"index", 0}}};
    for (int i = 0; i < depth; ++i) {
      const std::string next = std::to_string(i + 1);
      draft.graph.functions.push_back(
          {std::to_string(i), {argument, call("b", next, 0), call("c", next, 1)}, {{2, 0}}});
    }
    draft.graph.functions.push_back({std::to_string(depth), {argument}, {{0, 0}}});
    draft.graph.nodes.push_back(call("call", "0", draft.Fed("x").node));
    return Session(draft.Giving({1, 0}), {.limits = limits});
  };
  EXPECT_EQ(Answer(plan(3, {.max_nesting = 4}), Tensor::Of({1.F})), Tensor::Of({1.F}));
  EXPECT_TRUE(Fails([&] { plan(4, {.max_nesting = 4}); }, "max_nesting = 4", ErrorCode::kLimit));
  EXPECT_TRUE(Fails([&] { plan(40, {.max_nodes = 1000}); }, "max_nodes = 1000", ErrorCode::kLimit));
}

TEST(PlanningLimits, CountLongListsOfOutputs) {
  const Draft draft;
  Output value = draft.Fed("x", DType::kFloat32, Shape::Unknown());
  for (int i = 0; i < 3; ++i) value = draft.Add("Unpack", {value}, {{"num", 400}});
  EXPECT_TRUE(Fails([&] { Session(draft.Giving(value), {.limits = {.max_nodes = 1000}}); },
                    "max_nodes", ErrorCode::kLimit));
}

}  // namespace
}  // namespace coppice
