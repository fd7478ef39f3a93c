#include "coppice/compose.h"

#include "tests/runtime/draft.h"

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

}  // namespace
}  // namespace coppice
