// Declaring ops, and building graphs of them.

#include "coppice/coppice.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/graph/op_def.h"
#include "tests/runtime/draft.h"

namespace coppice {
namespace {

TEST(Declaration, IsParsed) {
  const OpDef def(
      {.name = "Sample",
       .inputs = "a: N * T, b: Ts, c: int64?",
       .outputs = "y: T, z: ?",
       .attrs = "N: int >= 2 = 3, T: float | int32, Ts: types, mode: 'a,b' | 'c' = 'c', "
                "sizes: ints = [1, -2], shape: shape = ?, rate: float?, extra: any"},
      "custom");
  ASSERT_EQ(def.attrs.size(), 8);
  EXPECT_EQ(def.FindAttr("N")->minimum, 2);
  EXPECT_EQ(def.FindAttr("N")->default_value, Attribute(3));
  EXPECT_EQ(def.FindAttr("T")->types, TypeBit(DType::kFloat16) | TypeBit(DType::kFloat32) |
                                          TypeBit(DType::kFloat64) | TypeBit(DType::kInt32));
  EXPECT_EQ(def.FindAttr("mode")->choices, (std::vector<std::string_view>{"a,b", "c"}));
  EXPECT_EQ(def.FindAttr("sizes")->default_value, Attribute(std::vector<int64_t>{1, -2}));
  EXPECT_EQ(def.FindAttr("shape")->default_value, Attribute(Shape::Unknown()));
  EXPECT_TRUE(def.FindAttr("rate")->optional);
  EXPECT_FALSE(def.FindAttr("extra")->kind);
  EXPECT_EQ(def.inputs[0].length_attr, "N");
  EXPECT_TRUE(def.inputs[1].has_mixed_types());
  EXPECT_TRUE(def.inputs[2].optional);
  EXPECT_EQ(def.outputs[1].dtype, DType::kNone);
}

TEST(Declaration, MistakesNameTheOp) {
  const auto refused = [](const Op& op, std::string_view why) {
    return Fails([&] { Registry().Add(op); }, why);
  };
  EXPECT_TRUE(refused({.name = "A", .inputs = "x: T"}, "declaration of A: T is not a type"));
  EXPECT_TRUE(refused({.name = "A", .inputs = "x: N * int32"}, "N is not an int attribute"));
  EXPECT_TRUE(refused({.name = "A", .attrs = "n: int = many"}, "many is not a number"));
  EXPECT_TRUE(refused({.name = "A", .attrs = "on: bool = True"}, "neither true nor false"));
  EXPECT_TRUE(refused({.name = "Const"}, "already registered"));
}

TEST(Checking, NamesTheNodeBeforeAnythingRuns) {
  const auto refused = [](const std::string& op, const InputList& inputs, const Attributes& attrs,
                          const std::string& why, ErrorCode code = ErrorCode::kInvalid) {
    const Draft draft;
    // Were the initializer to run first, this would be the error.
    draft.scope.AddInitializer(draft.Add("Assert", {false, "too soon"}).node);
    const Output node{draft.scope.WithName("odd").AddNode(op, {inputs}, attrs)};
    return Fails([&] { Session{draft.Giving(node)}; }, "node 'odd' (" + op + "): " + why, code);
  };
  EXPECT_TRUE(refused("AddV2", {1.F, 2}, {}, "the input y must be float32, got int32"));
  EXPECT_TRUE(refused("AddV2", {1.F}, {}, "expected the inputs"));
  EXPECT_TRUE(refused("Sqrt", {"four"}, {}, "T cannot be string"));
  EXPECT_TRUE(refused("Sqrt", {4.F}, {{"fast", true}}, "there is no attribute 'fast'"));
  EXPECT_TRUE(refused("Cast", {4.F}, {}, "the attribute DstT is missing"));
  EXPECT_TRUE(refused("Cast", {4.F}, {{"DstT", 3}}, "the attribute DstT must be type, got int"));
  EXPECT_TRUE(refused("AddV2", {{1, 2}, {1, 2, 3}}, {}, ""));
  EXPECT_TRUE(refused("Conv9D", {}, {}, "Coppice has no op", ErrorCode::kUnsupported));
}

void Negate(Context& context) {
  const Tensor& x = context.input(0);
  std::ranges::transform(x.values<float>(), context.Allocate<float>(0, x.shape()).begin(),
                         std::negate());
}

TEST(Registry, AHostChoosesFamiliesAndAddsOps) {
  Registry registry;
  RegisterMathOps(registry);
  registry.Add({.name = "Negate", .inputs = "x: float32", .outputs = "y: float32", .run = Negate});
  const Draft own;
  const Graph& graph = own.Giving(own.Add("Negate", {ops::AddV2(own.scope, own.Fed("x"), 1.F)}));
  EXPECT_EQ(Answer(Session(graph, {}, registry), Tensor::Of({1.F, 2.F})), Tensor::Of({-2.F, -3.F}));
  EXPECT_TRUE(Fails([&] { Session{graph}; }, "no op 'Negate'", ErrorCode::kUnsupported));

  const Draft text;
  text.Giving(ops::AsString(text.scope, text.Fed("x")));
  EXPECT_TRUE(Fails([&] { Session(text.graph, {}, registry); }, "no op 'AsString'",
                    ErrorCode::kUnsupported));
}

TEST(Builders, AttrsHoldTheDefaultsAndSettersCopy) {
  const ops::ReduceJoin::Attrs plain;
  const ops::ReduceJoin::Attrs changed = plain.Separator(" ").KeepDims(true);
  EXPECT_FALSE(plain.keep_dims_);
  EXPECT_EQ(plain.separator_, "");
  EXPECT_TRUE(changed.keep_dims_);
  EXPECT_EQ(changed.separator_, " ");
  EXPECT_EQ(ops::HistogramFixedWidth::Attrs().dtype_, DType::kInt32);
  EXPECT_EQ(ops::HistogramFixedWidth::Attrs().Dtype(DType::kInt64).dtype_, DType::kInt64);
}

TEST(Builders, JoinAndCount) {
  Graph graph;
  Scope scope(graph);
  auto words = ops::Placeholder(scope.WithName("words"), DType::kString);
  auto values = ops::Placeholder(scope.WithName("values"), DType::kFloat32);
  auto line =
      ops::ReduceJoin(scope, words, {1}, ops::ReduceJoin::Attrs().Separator(" ").KeepDims(true));
  auto counts = ops::HistogramFixedWidth(scope, values, {0.f, 5.f}, 5,
                                         ops::HistogramFixedWidth::Attrs().Dtype(DType::kInt64));
  scope.AddSignature("predict", {{"line", line}, {"counts", counts}});
  const NamedValues outputs =
      RunBothWays(graph, {{"words", Tensor::Of({"a", "b", "c", "d"}, {2, 2})},
                          {"values", Tensor::Of({-1.F, 0.F, 1.5F, 2.F, 5.F, 15.F})}});
  EXPECT_EQ(outputs.at("line").tensor, Tensor::Of({"a b", "c d"}, {2, 1}));
  EXPECT_EQ(outputs.at("counts").tensor, Tensor::Of<int64_t>({2, 1, 1, 0, 2}));
}

TEST(Builders, OutputsHaveNames) {
  Graph graph;
  Scope scope(graph);
  auto ensemble = ops::BoostedTreesEnsembleResourceHandleOp(scope);
  scope.AddInitializer(ops::BoostedTreesCreateEnsemble(scope, ensemble, int64_t{7}, "").node);
  auto states = ops::BoostedTreesGetEnsembleStates(scope, ensemble);
  scope.AddSignature("states", {{"0", states.stamp_token},
                                {"1", states.num_trees},
                                {"2", states.num_finalized_trees},
                                {"3", states.num_attempted_layers},
                                {"4", states.last_layer_nodes_range}});
  for (const SignatureOutput& output : graph.signatures[0].outputs)
    EXPECT_EQ(output.name, std::to_string(output.tensor.index));
  const NamedValues outputs = RunBothWays(graph, {});
  EXPECT_EQ(outputs.at("0").tensor, Tensor::Scalar(int64_t{7}));
  EXPECT_EQ(outputs.at("1").tensor, Tensor::Scalar(0));
  EXPECT_EQ(outputs.at("4").tensor, Tensor::Of({0, 1}));
}

TEST(Builders, MeanIsLearnedByFit) {
  const Draft draft;
  auto values = draft.Fed("x", DType::kFloat32, {-1, 2});
  auto mean = tft::Mean(draft.scope, values, tft::Mean::Attrs().ReduceInstanceDims(false));
  const Graph& graph = draft.Giving(ops::Sub(draft.scope, values, mean));
  const Tensor first = Tensor::Of({1.F, 10.F, 2.F, 20.F}, {2, 2});
  const std::vector<NamedValues> batches = {{{"x", first}},
                                            {{"x", Tensor::Of({6.F, 30.F}, {1, 2})}}};
  EXPECT_TRUE(Fails([&] { Answer(Session(graph), first); }, "has not seen a dataset"));
  EXPECT_EQ(Answer(Session(Fit(graph, batches)), first),
            Tensor::Of({-2.F, -10.F, -1.F, 0.F}, {2, 2}));

  const std::atomic<bool> cancel = true;
  EXPECT_TRUE(Fails([&] { Fit(graph, batches, {.run = {.cancel = &cancel}}); }, "cancelled",
                    ErrorCode::kCancelled));
}

TEST(Builders, FitRunsAnAnalyzersControlInputs) {
  const Draft draft;
  const Output x = draft.Fed("x");
  const Output check =
      draft.Add("Assert", {draft.Add("All", {draft.Add("Greater", {x, 0.F}), 0}), "not positive"});
  const Graph& graph = draft.Giving(tft::Mean(draft.scope.After(check.node).After(x.node), x));
  const auto fit = [&](float value) {
    return Fit(graph, {NamedValues{{"x", Tensor::Of({value})}}});
  };
  EXPECT_EQ(Answer(Session(fit(2)), Tensor::Of({0.F})), Tensor::Scalar(2.F));
  EXPECT_TRUE(Fails([&] { fit(-2); }, "not positive"));
}

TEST(Scope, OutlastsMistakesAndEdits) {
  Draft draft;
  const Output x = draft.Fed("x");
  draft.Add("Neg", {x});
  EXPECT_TRUE(Fails([&] { draft.Giving({99, 0}); }, "refers to a node"));
  draft.Giving(x);
  DropUnused(draft.graph);
  EXPECT_EQ(draft.scope.Within("part").WithName("x").AddNode("Neg", {{x}}), 1);
  EXPECT_EQ(draft.graph.nodes[1].name, "part/x");
  EXPECT_EQ(draft.graph.nodes[draft.Fed("x").node].name, "x_1");
}

}  // namespace
}  // namespace coppice
