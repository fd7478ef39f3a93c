#include <gmock/gmock.h>

#include <limits>
#include <random>
#include <utility>

#include "runtime/run/session_state.h"
#include "tests/ops/transform/fitting.h"

namespace coppice {
namespace {

using testing::Contains;
using testing::Not;

constexpr std::string_view kTokens =
    R"("x": {"dtype": "string", "shape": [-1, -1], "layout": "sparse"})";

Value Tokens() {
  return Value::Sparse(Tensor::Of<int64_t>({0, 0, 0, 1, 0, 2, 2, 0}, {4, 2}),
                       Tensor::Of({"a", "b", "a", "b"}), Tensor::Of<int64_t>({3, 3}));
}

/// One batch, which counts how often it is read.
struct CountedDataset : Dataset {
  explicit CountedDataset(NamedValues batch) : batch(std::move(batch)) {}

  void Rewind(std::span<const SignatureInput> /*wanted*/) override {
    ++passes;
    is_read = false;
  }
  Loader Next() override {
    return std::exchange(is_read, true) ? Loader() : [this] { return batch; };
  }

  NamedValues batch;
  int passes = 0;
  bool is_read = false;
};

int PassesMade(const Graph& graph, const NamedValues& batch) {
  CountedDataset dataset(batch);
  const Graph fitted = Fit(graph, dataset);
  EXPECT_EQ(dataset.passes, PassesLeft(graph));
  for (const Node& node : fitted.nodes) EXPECT_FALSE(node.op.starts_with("tft.")) << node.op;
  return dataset.passes;
}

TEST(Fit, MakesAsManyPassesAsTheLongestChainOfAnalyzers) {
  const std::vector<std::string> mappers = {"scale_to_z_score", "scale_to_0_1", "scale_by_min_max"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<int> depths = {0};
    std::string nodes = R"({"name": "n0", "op": "Identity", "inputs": ["x"]})";
    for (int i = 1; i < 9; ++i) {
      const size_t a = random() % i;
      const size_t b = random() % i;
      const bool learns = random() % 3 != 0;
      depths.push_back(learns ? depths[a] + 1 : std::max(depths[a], depths[b]));
      nodes += learns ? fmt::format(R"(, {{"name": "n{}", "op": "tft.{}", "inputs": ["n{}"]}})", i,
                                    mappers[random() % mappers.size()], a)
                      : fmt::format(R"(, {{"name": "n{}", "op": "Sub", "inputs": ["n{}", "n{}"]}})",
                                    i, a, b);
    }
    const Graph graph = GraphOf(fmt::format(R"("x": {{{}}})", kFloats), nodes, R"("y": "n8")");
    EXPECT_EQ(PassesMade(graph, {{"x", Tensor::Of({1.F, 5.F})}}), std::ranges::max(depths));
  }
}

TEST(Fit, DoesNotWaitForValuesThatAnAnalyzerDoesNotUse) {
  const Graph lengths = GraphOf(kTokens, R"(
    {"name": "ids", "op": "tft.compute_and_apply_vocabulary", "inputs": ["x"]},
    {"name": "length", "op": "tft.word_count", "inputs": ["ids"]},
    {"name": "y", "op": "tft.max", "inputs": ["length"]})",
                                R"("y": "y")");
  EXPECT_EQ(PassesMade(lengths, {{"x", Tokens()}}), 1);
  EXPECT_EQ(Result(Fit(lengths, Batches{{{"x", Tokens()}}}, {.session = {.optimize = false}}),
                   {{"x", Tokens()}}),
            Tensor::Scalar<int64_t>(3));

  for (const int output : {0, 1}) {
    const Graph graph = GraphOf(kTokens,
                                fmt::format(R"(
      {{"name": "ids", "op": "tft.hash_strings", "inputs": ["x"], "attrs": {{"hash_buckets": 9}}}},
      {{"name": "tfidf", "op": "tft.tfidf", "inputs": ["ids"], "attrs": {{"vocab_size": 9}}}},
      {{"name": "y", "op": "tft.max", "inputs": ["tfidf:{}"]}})",
                                            output),
                                R"("y": "y")");
    EXPECT_EQ(PassesMade(graph, {{"x", Tokens()}}), 1 + output);
  }
}

TEST(Scaling, NeedsNoSigmoidOnceThereIsARange) {
  const Graph graph = OneOp("tft.scale_to_0_1", kFloats);
  const Graph fitted = Fit(graph, Batches{{{"x", Tensor::Of({1.F, 5.F})}}});
  EXPECT_LE(PlannedOps(fitted).size(), 2);
  EXPECT_THAT(PlannedOps(fitted), Not(Contains("SelectV2")));
  EXPECT_EQ(Result(fitted, {{"x", Tensor::Of({2.F})}}), Tensor::Of({0.25F}));
}

TEST(Mappers, KeepRowsApartAndAllocateNothingOnceFitted) {
  const Graph graph = GraphOf(R"("x": {"dtype": "float32", "shape": [-1, 2]},
                                 "key": {"dtype": "string", "shape": [-1]})",
                              R"(
    {"name": "a", "op": "tft.scale_to_z_score", "inputs": ["x"], "attrs": {"elementwise": true}},
    {"name": "b", "op": "tft.scale_by_min_max_per_key", "inputs": ["x", "key"]},
    {"name": "c", "op": "tft.bucketize", "inputs": ["x"], "attrs": {"num_buckets": 3}},
    {"name": "d", "op": "tft.compute_and_apply_vocabulary", "inputs": ["key"],
     "attrs": {"num_oov_buckets": 5}})",
                              R"("a": "a", "b": "b", "c": "c", "d": "d")");
  const NamedValues batch = {{"x", Tensor::Of<float>({1, 2, 3, 5, 8, 13}, {3, 2})},
                             {"key", Tensor::Of({"p", "q", "p"})}};
  const Session session(Fit(graph, Batches{batch}));
  const auto entry = StateOf(session)->FindEntry(session.graph().FindSignature(), {});
  EXPECT_TRUE(entry->plan.by_row);

  const auto engine = StateOf(session)->MakeEngine(entry);
  const std::vector<Value> inputs =
      OrderInputs(session.graph().FindSignature(), entry->inputs, batch);
  engine->Run(inputs, {});
  EXPECT_EQ(CountAllocations([&] { engine->Run(inputs, {}); }), 0);
}

TEST(ApplyVocabulary, LooksUpIntegersAsText) {
  const Graph graph = GraphOf(R"("x": {"dtype": "uint8", "shape": [-1]})", R"(
    {"name": "terms", "op": "Const",
     "attrs": {"value": {"dtype": "string", "shape": [3], "values": ["200", "word", "7"]}}},
    {"name": "y", "op": "tft.apply_vocabulary", "inputs": ["x", "terms"],
     "attrs": {"default_value": -5}})",
                              R"("y": "y")");
  EXPECT_EQ(Result(graph, {{"x", Tensor::Of<uint8_t>({7, 8, 200})}}),
            Tensor::Of<int64_t>({2, -5, 0}));
}

TEST(BucketizePerKey, UsesEachKeysQuantiles) {
  const Graph graph = GraphOf(R"("x": {"dtype": "int32", "shape": [-1, 2]},
                                 "key": {"dtype": "string", "shape": [-1]})",
                              R"(
    {"name": "y", "op": "tft.bucketize_per_key", "inputs": ["x", "key"],
     "attrs": {"num_buckets": 2}})",
                              R"("y": "y")");
  const Graph fitted = Fit(graph, Batches{{{"x", Tensor::Of({1, 2, 10, 20, 3, 4}, {3, 2})},
                                           {"key", Tensor::Of({"low", "high", "low"})}}});
  EXPECT_EQ(Result(fitted, {{"x", Tensor::Of({2, 3, 3, 20, 0, 99}, {3, 2})},
                            {"key", Tensor::Of({"low", "high", "new"})}}),
            Tensor::Of<int64_t>({0, 1, 0, 1, -1, -1}, {3, 2}));
}

TEST(PerKey, ReachesTheValuesOfNestedRaggedRows) {
  const Graph graph = GraphOf(
      R"("x": {"dtype": "float32", "shape": [-1, -1, -1, 2], "layout": "ragged"},
                 "key": {"dtype": "string", "shape": [-1]})",
      R"({"name": "y", "op": "tft.scale_to_0_1_per_key", "inputs": ["x", "key"]})", R"("y": "y")");
  const NamedValues batch = {
      {"x", Value::Ragged(Tensor::Of<float>({0, 1, 2, 4, 10, 30}, {3, 2}),
                          {Tensor::Of<int64_t>({0, 2, 2, 3}), Tensor::Of<int64_t>({0, 0, 2, 3})})},
      {"key", Tensor::Of({"p", "q", "r"})}};
  EXPECT_EQ(Result(Fit(graph, Batches{batch}), batch),
            Tensor::Of<float>({0, 0.25, 0.5, 1, 0, 1}, {3, 2}));
}

TEST(SparseNGrams, TakesIndicesInAnyOrderAndAnyLength) {
  const Attributes attrs = {
      {"ngram_range", std::vector<int64_t>{2, std::numeric_limits<int64_t>::max()}},
      {"separator", "--"}};
  const auto outputs = RunOp("SparseNGrams",
                             {Tensor::Of<int64_t>({1, 5, 0, 0, 1, 0, 1, 2}, {4, 2}),
                              Tensor::Of({"c", "x", "a", ""}), Tensor::Of<int64_t>({2, 6})},
                             attrs);
  EXPECT_EQ(outputs[1], Tensor::Of({"a--", "a----c", "--c"}));
  EXPECT_EQ(outputs[2], Tensor::Of<int64_t>({2, 3}));
}

TEST(Kernels, RefusePartsThatDoNotFit) {
  const Tensor pair = Tensor::Of<int64_t>({1, 1});
  const auto frequencies = [&](const Tensor& indices) {
    RunOp("TermFrequencies", {indices, pair, pair}, {{"vocab_size", 3}});
  };
  EXPECT_TRUE(Fails([&] { frequencies(pair); }, "expected a sparse matrix"));
  EXPECT_TRUE(Fails([&] { frequencies(Tensor::Of<int64_t>({0, 0, 1, 0}, {2, 2})); }, "no row 1"));
  EXPECT_TRUE(Fails([&] { RunOp("RepeatRows", {pair, Tensor::Of<int64_t>({0, 3, 2})}); }, "rise"));
  EXPECT_TRUE(
      Fails([&] { RunOp("AssignBuckets", {pair, Tensor(DType::kInt64, {3, 1})}); }, "suit"));
}

}  // namespace
}  // namespace coppice
