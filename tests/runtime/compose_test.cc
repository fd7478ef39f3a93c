#include "coppice/compose.h"

#include "tests/runtime/draft.h"
#include "tools/import/import.h"

namespace coppice {
namespace {

/// Looks its input up in a table that is always named "table", through a node of the same name.
Graph Lookup(const std::string& input, const std::string& output, const Tensor& keys,
             const Tensor& values) {
  const Draft draft;
  const Output x = draft.Fed(input, keys.dtype());
  const Output table = draft.Add(
      "HashTableV2", {},
      {{"shared_name", "table"}, {"key_dtype", keys.dtype()}, {"value_dtype", values.dtype()}});
  draft.scope.AddInitializer(draft.Add("LookupTableImportV2", {table, keys, values}).node);
  const Output found = draft.Add("LookupTableFindV2", {table, x, Tensor(values.dtype(), {})});
  draft.scope.AddSignature("predict", {{output, found}});
  return draft.graph;
}

Tensor Ids(int64_t a, int64_t b) { return Tensor::Of({a, b}); }

TEST(Compose, AnswersAsItsPartsInTurn) {
  const Graph first = Lookup("x", "id", Tensor::Of({"a", "b"}), Ids(1, 2));
  const Graph second = Lookup("id", "code", Ids(1, 2), Ids(20, 10));
  const Graph third = Lookup("code", "y", Ids(10, 20), Tensor::Of({"ten", "twenty"}));
  const Tensor x = Tensor::Of({"b", "?", "a"});
  NamedValues in_turn = {{"x", x}};
  for (const Graph& part : {first, second, third}) in_turn = Session(part).Run("", in_turn);
  ASSERT_EQ(in_turn.at("y").tensor, Tensor::Of({"ten", "", "twenty"}));
  for (const Graph& whole :
       {Compose(Compose(first, second), third), Compose(first, Compose(second, third))})
    EXPECT_EQ(RunBothWays(LoadBytes(SaveBytes(whole)), {{"x", x}}), in_turn);
}

TEST(Compose, ConvertsColumnsAndPassesInputsOn) {
  Draft first;
  first.scope.AddSignature("predict",
                           {{"negated", first.Add("Neg", {first.Fed("x", DType::kInt32)})}});
  first.graph.metadata["class_labels"] = "not\nthese";
  const Draft second;
  const Output negated = second.Fed("negated", DType::kFloat32, {-1, 1});
  second.Giving(second.Add("Mul", {negated, second.Fed("x", DType::kFloat32, {-1, 1})}));
  const Graph whole = Compose(first.graph, second.graph);
  EXPECT_EQ(Answer(Session(whole), Tensor::Of({2, 3})), Tensor::Of({-4.F, -9.F}, {2, 1}));
  EXPECT_TRUE(ClassLabels(whole).empty());
}

TEST(Compose, AFailureListsBothSides) {
  const Graph first = Lookup("x", "id", Tensor::Of({"a", "b"}), Ids(1, 2));
  EXPECT_TRUE(Fails(
      [&] { Compose(first, Lookup("key", "y", Ids(1, 2), Ids(3, 4))); },
      "nothing matches 'key'. The second graph takes 'key'; the first gives 'id', and takes 'x'"));
  EXPECT_TRUE(
      Fails([&] { Compose(first, Lookup("x", "y", Ids(1, 2), Ids(3, 4))); },
            "the input 'x': the second graph takes int64 [-1], but the first gives string [-1]"));
}

/// Gives `output`, the sum of float vectors of those names.
Graph Sum(const std::vector<std::string>& inputs, const std::string& output,
          DType dtype = DType::kFloat32, const std::string& signature = "predict") {
  const Draft draft;
  Output sum = draft.Fed(inputs[0], dtype, {-1});
  for (const std::string& name : std::span(inputs).subspan(1))
    sum = draft.Add("AddV2", {sum, draft.Fed(name, dtype, {-1})});
  draft.scope.AddSignature(signature, {{output, sum}});
  return draft.graph;
}

TEST(Compose, LetsAColumnPassThroughUnlessItIsANearMiss) {
  const Graph first = Sum({"debt", "fees"}, "ratio1");
  const NamedValues row = {
      {"debt", Tensor::Of({1.F})}, {"fees", Tensor::Of({2.F})}, {"ratio2", Tensor::Of({10.F})}};
  EXPECT_EQ(Session(Compose(first, Sum({"debt", "ratio2"}, "y"))).Run("", row).at("y"),
            Tensor::Of({11.F}));
  EXPECT_EQ(Compose(first, Sum({"ratio1", "ration1"}, "y")).FindSignature().inputs.size(), 3U);
  for (const char* slip : {"Ratio1", "raito1", "ration1", "rato1"})
    EXPECT_TRUE(Fails([&] { Compose(first, Sum({"debt", slip}, "y")); },
                      "but an earlier stage gives 'ratio1'"));
}

TEST(Compose, KeepsEveryStageInSightUnderEitherName) {
  const Graph first = Sum({"x", "z"}, "a");
  const Graph second = Sum({"a", "z"}, "b");
  const Graph third = Sum({"a", "b"}, "b", DType::kFloat32, "serving_default");
  const NamedValues row = {{"x", Tensor::Of({1.F})}, {"z", Tensor::Of({10.F})}};
  for (const Graph& whole :
       {Compose(Compose(first, second), third), Compose(first, Compose(second, third))}) {
    const Session session(LoadBytes(SaveBytes(whole)));
    for (const char* name : {"", "predict", "serving_default"}) {
      EXPECT_EQ(session.Run(name, row), (NamedValues{{"b", Tensor::Of({32.F})}}));
      EXPECT_EQ(session.Run(name, row, {"a", "earlier/b"}),
                (NamedValues{{"a", Tensor::Of({11.F})}, {"earlier/b", Tensor::Of({21.F})}}));
    }
  }
}

TEST(Compose, FollowsEachVariantOfAModelWithOneCopyOfTheTables) {
  const Graph model = Import(SourcePath("tests/import/data/forests/lgb_binary.txt"));
  const Draft decision;
  const Output is_high =
      decision.Add("Greater", {decision.Fed("prediction", DType::kFloat64, {-1}), 0.5});
  const Output id = decision.Add("Cast", {is_high}, {{"DstT", DType::kInt64}});
  decision.scope.AddSignature("serving_default", {{"id", id}});
  const Graph whole = Compose(Compose(model, decision.graph),
                              Lookup("id", "word", Ids(0, 1), Tensor::Of({"low", "high"})));
  EXPECT_EQ(std::ranges::count(whole.nodes, "HashTableV2", &Node::op), 1);
  for (const Signature& variant : model.signatures) {
    NamedValues row;
    for (const SignatureInput& input : variant.inputs)
      row[input.name] = Tensor(input.type.dtype, input.type.shape.With(0, 1));
    const NamedValues own = Session(model).Run("predict", row);
    for (const char* name : {"predict", "serving_default"}) {
      const NamedValues got = Session(whole).Run(name, row, {"word", "margin", "contributions"});
      EXPECT_EQ(got.at("word"),
                Tensor::Of({own.at("prediction").tensor.item<float>() > 0.5 ? "high" : "low"}));
      EXPECT_EQ(got.at("margin"), own.at("margin"));
      EXPECT_EQ(got.at("contributions"), own.at("contributions"));
    }
  }
}

TEST(Compose, DoesNotRoundAColumnForALaterStageThatTakesItWhole) {
  const Graph two = Compose(Sum({"x", "z"}, "a"), Sum({"a", "x"}, "b", DType::kFloat64));
  const Session session(Compose(two, Sum({"a", "z"}, "c", DType::kFloat64)));
  const NamedValues whole =
      session.Run("", {{"x", Tensor::Of({0.1})}, {"z", Tensor::Of({0.3})}}, {"b", "c"});
  EXPECT_EQ(whole.at("b"), Tensor::Of({double{0.1F + 0.3F} + 0.1}));
  EXPECT_EQ(whole.at("c"), Tensor::Of({double{0.1F + 0.3F} + 0.3}));
  const NamedValues narrow = {{"x", Tensor::Of({1.F})}, {"z", Tensor::Of({2.F})}};
  EXPECT_EQ(session.Run("", narrow).at("c"), Tensor::Of({5.0}));
}

TEST(SideBySide, GivesEachModelItsOwnPrecision) {
  const Graph both =
      SideBySide({{"a", Sum({"my x"}, "y")}, {"b", Sum({"My_X", "z"}, "y", DType::kFloat64)}});
  const NamedValues row = {{"my x", Tensor::Of({0.1})}, {"z", Tensor::Of({0.0})}};
  EXPECT_EQ(Session(both).Run("", row),
            (NamedValues{{"a_y", Tensor::Of({0.1F})}, {"b_y", Tensor::Of({0.1})}}));
  EXPECT_TRUE(Fails([&] { SideBySide({{"a", both}, {"a", both}}); },
                    "two of the models would give 'a_a_y'"));
}

}  // namespace
}  // namespace coppice
