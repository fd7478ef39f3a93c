#include "coppice/forest.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

/// Feature 1 in {7, 2} gives 1, or else feature 0 at most 0.1 gives 2 + 2^-40, and the rest 4. Its
/// nodes are in no order, and one is never reached.
Tree ScatteredTree() {
  return {.nodes = {{.left = 5,
                     .right = 4,
                     .feature = 1,
                     .test = TreeNode::Test::kInSet,
                     .categories = {7, 2, 7},
                     .cover = 4},
                    {.leaf_number = 12, .cover = 1},
                    {.leaf_number = 11, .cover = 1},
                    {.left = 3, .right = 3},
                    {.left = 2, .right = 1, .threshold = 0.1, .cover = 2},
                    {.leaf_number = 10, .cover = 2}},
          .values = {0, 4, 2 + 0x1p-40, 0, 0, 1}};
}

Output AddMatrix(const Scope& scope) {
  return {scope.WithName("x").AddNode("Placeholder", {},
                                      {{"dtype", DType::kFloat32}, {"shape", Shape{-1, 2}}})};
}

TEST(ForestBuilder, AddsAFloat64ForestToAnyScope) {
  ForestBuilder builder(2, Tensor::Of({1e9}), /*has_cover=*/true);
  builder.AddTree(ScatteredTree());
  builder.AddTree({.nodes = {{.cover = 1}}, .values = {-1e9}});
  Graph graph;
  const Scope scope(graph);
  const Output x = AddMatrix(scope);
  const ConstantForest forest = builder.Build(scope.Within("inner"));
  scope.AddSignature("test", {{"margin", forest.Margin(scope, x)},
                              {"leaves", forest.Leaves(scope, x)},
                              {"contributions", forest.Contributions(scope, x)}});
  // The nearest float32 to 0.1 is above it.
  const NamedValues got =
      RunBothWays(graph, {{"x", Tensor::Of({0.F, 2.F, 0.09F, 3.F, 0.1F, 3.F}, {3, 2})}});
  EXPECT_TRUE(Near(got.at("margin"), Tensor::Of({1.0, 2.0, 4.0}, {3, 1}), 0, 1e-9));
  EXPECT_EQ(got.at("leaves").tensor, Tensor::Of({10, 0, 11, 0, 12, 0}, {3, 2}));
  EXPECT_TRUE(Near(got.at("contributions").tensor.Rows(2, 3),
                   Tensor::Of({0.75, 1.25, 2.0}, {1, 1, 3}), 0, 1e-9));
}

TEST(ForestBuilder, KeepsFloat64LeavesWhenItReadsColumnsInPlace) {
  ForestBuilder builder(2, Tensor::Of({0.0}), /*has_cover=*/false);
  builder.AddTree(ScatteredTree());
  Graph graph;
  const Scope scope(graph);
  const Output x = AddMatrix(scope);
  const int columns = scope.AddNode("Unpack", {{x}}, {{"num", 2}, {"axis", 1}});
  const Output swapped = {
      scope.AddNode("Pack", {{Output{columns, 1}, Output{columns, 0}}}, {{"axis", 1}})};
  scope.AddSignature("test", {{"margin", builder.Build(scope).Margin(scope, swapped)}});
  EXPECT_EQ(PlannedOps(graph).back(), "ColumnForest");
  EXPECT_EQ(RunBothWays(graph, {{"x", Tensor::Of({3.F, 0.F}, {1, 2})}}).at("margin").tensor,
            Tensor::Of({2 + 0x1p-40}, {1, 1}));
}

TEST(ForestBuilder, RefusesWhatIsNoForest) {
  EXPECT_TRUE(Fails([] { ForestBuilder(2, Tensor::Of({1}), false); }, "float32 or float64"));
  ForestBuilder builder(1, Tensor::Of({0.F}), /*has_cover=*/false);
  EXPECT_TRUE(Fails([&] { builder.AddTree({}); }, "tree 0 has no root"));
  Tree looped = ScatteredTree();
  looped.nodes[4].left = 3;
  EXPECT_TRUE(Fails([&] { builder.AddTree(looped); }, "node 3 of tree 0 has the child 3"));
  builder.AddTree(ScatteredTree());
  EXPECT_TRUE(Fails([&] { builder.AddTree({{TreeNode()}, {1, 2}}); }, "1 values a node"));
  Graph graph;
  EXPECT_TRUE(Fails([&] { builder.Build(Scope(graph)); }, "reads feature 1"));
}

}  // namespace
}  // namespace coppice
