#include "tests/ops/transform/fitting.h"

namespace coppice {
namespace {

/// `nodes` may call `center`, which subtracts the mean, and `scale`, which calls it in turn.
Graph WithFunctions(std::string_view nodes) {
  const std::string argument = R"({"name": "a", "op": "Argument", "attrs": {"index": 0}})";
  return GraphOf(R"({"inputs": {"x": {"dtype": "float32", "shape": [-1]}}, "outputs": {"y": "y"},
      "functions": {
        "center": {"results": ["centered"], "nodes": [)" +
                 argument + R"(,
          {"name": "mean", "op": "tft.mean", "inputs": ["a"]},
          {"name": "centered", "op": "Sub", "inputs": ["a", "mean"]}]},
        "scale": {"results": ["scaled"], "nodes": [)" +
                 argument + R"(,
          {"name": "inner", "op": "PartitionedCall", "inputs": ["a"],
           "attrs": {"f": "center", "Tout": ["float32"]}},
          {"name": "scaled", "op": "tft.scale_to_0_1", "inputs": ["inner"]}]}},
      "nodes": [)" +
                 std::string(nodes) + "]}");
}

TEST(FitInFunctions, GivesEachCallItsOwnStatistics) {
  const Graph graph = WithFunctions(R"(
      {"name": "square", "op": "Square", "inputs": ["x"]},
      {"name": "first", "op": "PartitionedCall", "inputs": ["square"],
       "attrs": {"f": "center", "Tout": ["float32"]}},
      {"name": "second", "op": "PartitionedCall", "inputs": ["x"],
       "attrs": {"f": "scale", "Tout": ["float32"]}},
      {"name": "y", "op": "Pack", "inputs": ["first", "second"]})");
  EXPECT_EQ(PassesLeft(graph), 2);
  const Graph fitted = Fit(graph, Batches{{{"x", Tensor::Of({1.F, 3.F})}}});
  EXPECT_TRUE(Near(Result(fitted, {{"x", Tensor::Of({2.F})}}), Tensor::Of({-1.F, 0.5F}, {2, 1})));
}

TEST(FitInFunctions, RefusesAnAnalyzerInABranch) {
  const Graph graph = WithFunctions(R"(
      {"name": "y", "op": "If", "inputs": ["x", "x"],
       "attrs": {"then_branch": "scale", "else_branch": "scale", "Tout": ["float32"]}})");
  EXPECT_TRUE(Fails([&] { PassesLeft(graph); }, "(tft.mean) is in a branch or a loop",
                    ErrorCode::kUnsupported));
}

}  // namespace
}  // namespace coppice
