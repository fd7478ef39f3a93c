#include "coppice/sample.h"

#include <cmath>

#include "coppice/compose.h"
#include "coppice/fit.h"
#include "runtime/sample/stored_sample.h"
#include "tests/runtime/draft.h"
#include "tools/text/graph_text.h"

namespace coppice {
namespace {

Graph Times(float factor, const std::string& input = "x") {
  const Draft draft;
  return draft.Giving(draft.Add("Mul", {draft.Fed(input), factor}));
}

Graph Sampled(const Graph& graph, const Value& x) { return WithSample(Session(graph), {{"x", x}}); }

/// `graph` with the sample of another.
Session Swapped(Graph graph, const Graph& other) {
  StoreSample(graph, ReadSample(other));
  return Session(std::move(graph));
}

TEST(Sample, IsStoredOnlyWhenAskedAndHoldsAFewRowsOfTheNeededColumns) {
  EXPECT_FALSE(HasSample(Times(2)));
  EXPECT_TRUE(Fails([] { Verify(Session(Times(2))); }, "holds no sample"));
  const Tensor many = Tensor::Of(std::vector(100, 3.F));
  const Graph graph = WithSample(Session(Times(2)), {{"x", many}, {"secret", many}});
  const StoredSample sample = ReadSample(graph);
  EXPECT_EQ(sample.inputs, (StoredSample::Values{{"x", many.Rows(0, 16)}}));
  EXPECT_EQ(sample.outputs, (StoredSample::Values{{"y", Tensor::Of(std::vector(16, 6.F))}}));
  EXPECT_TRUE(Fails([&] { Sampled(Times(2), many.Rows(0, 0)); }, "has no rows"));
}

TEST(Sample, NoticesAChangedAnswerButNotRounding) {
  const Graph graph = Sampled(Times(2), Tensor::Of({0.F, NAN, INFINITY, 1e-3F}));
  Verify(Swapped(Times(2.000001F), graph));
  EXPECT_TRUE(Fails([&] { Verify(Swapped(Times(2.001F), graph)); },
                    "the output 'y': row 4 has '0.002001', but the sample has '0.002'"));
  EXPECT_TRUE(Fails([&] { Verify(Swapped(Times(-2), graph)); }, "row 3 has '-Infinity'"));
  EXPECT_TRUE(Fails([&] { Verify(Swapped(Times(NAN), graph)); }, "row 1 has 'NaN'"));
}

TEST(Sample, SurvivesBothFormsOfAFileInEveryLayout) {
  const Tensor words = Tensor::Of({"a", "\xff"});
  for (const Value& x : {Value(words), Value::Ragged(words, {Tensor::Of<int64_t>({0, 0, 2})}),
                         Value::Sparse(Tensor::Of<int64_t>({0, 0, 1, 0}, {2, 2}), words,
                                       Tensor::Of<int64_t>({2, 1}))}) {
    const Draft draft;
    const Attributes type = {{"dtype", DType::kString},
                             {"shape", x.layout == Layout::kDense ? Shape{-1} : Shape{-1, -1}},
                             {"layout", std::string(ToString(x.layout))}};
    const Output fed = {draft.scope.WithName("x").AddNode("Placeholder", {}, type)};
    const Graph graph = Sampled(draft.Giving(fed), x);
    for (const Graph& copy : {LoadBytes(SaveBytes(graph)), ReadGraphText(WriteGraphText(graph))}) {
      EXPECT_EQ(ReadSample(copy).outputs.at(0).second, x);
      Verify(Session(copy));
    }
  }
}

TEST(Sample, IsNeverLeftStale) {
  const Graph first = Sampled(Times(2), Tensor::Of({1.F}));
  const Graph second = WithSample(Session(Times(3, "y")), {{"y", Tensor::Of({1.F})}});
  EXPECT_FALSE(HasSample(Compose(first, second)));
  EXPECT_TRUE(Sampled(first, Tensor::Of({5.F})) == Sampled(Times(2), Tensor::Of({5.F})));

  // What can run before a fit gives the same after it.
  const Draft draft;
  const Output x = draft.Fed("x");
  draft.scope.AddSignature("mean", {{"y", draft.Add("tft.mean", {x})}});
  const Graph unfitted = Sampled(draft.Giving(draft.Add("Neg", {x})), Tensor::Of({1.F}));
  Verify(Session(Fit(unfitted, {NamedValues{{"x", Tensor::Of({4.F})}}})));
}

TEST(Sample, HasNoSayInHowRowsAreRead) {
  const Draft draft;
  const Graph& graph = draft.Giving(draft.Fed("x", DType::kString));
  const auto spell = [](const Graph& each) {
    return Session(each).Predict({{"x", Tensor::Of({true})}}).at("y").tensor;
  };
  EXPECT_EQ(spell(Sampled(graph, Tensor::Of({"TRUE"}))), spell(graph));
}

TEST(Sample, ThatIsDamagedIsRefused) {
  const Graph whole = Sampled(Times(2), Tensor::Of({1.F}));
  for (size_t i = Times(2).nodes.size(); i < whole.nodes.size(); ++i) {
    Graph graph = whole;
    graph.nodes[i].attrs.at("value") = Tensor::Of({7, 7});
    EXPECT_TRUE(Fails([&] { Verify(Session(graph)); }, "the sample")) << i;
    graph.nodes[i].name = "other";
    EXPECT_TRUE(Fails([&] { Verify(Session(graph)); }, "is missing")) << i;
  }
}

}  // namespace
}  // namespace coppice
