#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "tests/ops/transform/fitting.h"

namespace coppice {
namespace {

constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

template <typename Draw>
auto Drawn(int64_t count, Draw draw) {
  std::vector<decltype(draw())> values(count);
  std::ranges::generate(values, draw);
  return values;
}

/// Cuts dense columns into batches of random sizes, some of them empty.
Batches Split(const NamedValues& data, std::mt19937& random) {
  const int64_t rows = data.begin()->second.tensor.dim(0);
  std::vector<int64_t> cuts =
      Drawn(random() % 12, [&] { return static_cast<int64_t>(random() % (rows + 1)); });
  cuts.insert(cuts.end(), {0, 0, rows});
  std::ranges::sort(cuts);
  Batches batches(cuts.size() - 1);
  for (size_t i = 0; i < batches.size(); ++i) {
    for (const auto& [name, value] : data)
      batches[i][name] = value.tensor.Rows(cuts[i], cuts[i + 1]);
  }
  return batches;
}

/// Deals the batches out to random shards, and merges their states in a random tree.
Graph FitInShards(Graph graph, const Batches& batches, std::mt19937& random) {
  while (PassesLeft(graph) > 0) {
    std::vector<Batches> shards(2 + random() % 4);
    for (const NamedValues& batch : batches) shards[random() % shards.size()].push_back(batch);
    std::vector<std::string> states;
    for (const Batches& shard : shards) {
      states.push_back(FitShard(graph, shard));
      if (random() % 2 == 0) states = {MergeStates(graph, states)};
    }
    graph = FinishPass(graph, states);
  }
  return graph;
}

/// Merges the state of a batch with itself, and that again, for 2^doublings copies of it.
Graph FitCopies(const Graph& graph, const std::vector<Tensor>& batches, int doublings) {
  std::vector<std::string> states;
  for (const Tensor& batch : batches) {
    std::string state = FitShard(graph, Batches{{{"x", batch}}});
    for (int i = 0; i < doublings; ++i) state = MergeStates(graph, {state, state});
    states.push_back(state);
  }
  return FinishPass(graph, states);
}

Graph EveryAnalyzer() {
  std::string nodes = R"(
    {"name": "cov", "op": "tft.covariance", "inputs": ["x"], "attrs": {"dtype": "float64"}},
    {"name": "terms", "op": "tft.vocabulary", "inputs": ["key"]},
    {"name": "heavy", "op": "tft.vocabulary", "inputs": ["key", "n"], "attrs": {"top_k": 9}},
    {"name": "counts", "op": "tft.count_per_key", "inputs": ["n"]},
    {"name": "moments", "op": "tft.mean_and_var_per_key", "inputs": ["x", "key"],
     "attrs": {"reduce_instance_dims": false}},
    {"name": "ranges", "op": "tft.min_and_max_per_key", "inputs": ["n", "key"]},
    {"name": "cuts", "op": "tft.quantiles_per_key", "inputs": ["n", "key"],
     "attrs": {"num_buckets": 4, "epsilon": 0.01}},
    {"name": "bins", "op": "tft.histogram", "inputs": ["n"], "attrs": {"boundaries": 7}})";
  std::string outputs = R"("cov": "cov", "terms": "terms", "heavy": "heavy", "ids": "counts",
    "counts": "counts:1", "keys": "moments", "means": "moments:1", "vars": "moments:2",
    "lows": "ranges:1", "highs": "ranges:2", "cuts": "cuts:1", "bins": "bins")";
  for (const char* op : {"mean", "var", "min", "max", "sum", "size"}) {
    for (const char* input : {"x", "n"}) {
      for (const bool reduce : {true, false}) {
        const std::string name = fmt::format("{}_{}_{}", op, input, reduce);
        nodes += fmt::format(R"(, {{"name": "{}", "op": "tft.{}", "inputs": ["{}"],
                                    "attrs": {{"reduce_instance_dims": {}}}}})",
                             name, op, input, reduce);
        outputs += fmt::format(R"(, "{0}": "{0}")", name);
      }
    }
  }
  return GraphOf(R"("x": {"dtype": "float64", "shape": [-1, -1]},
                    "n": {"dtype": "int32", "shape": [-1]},
                    "key": {"dtype": "string", "shape": [-1]})",
                 nodes, outputs);
}

NamedValues RandomColumns(int64_t rows, std::mt19937& random) {
  std::normal_distribution<double> normal(1e6, 3);
  std::vector<double> x = Drawn(rows * 3, [&] { return normal(random); });
  for (int64_t row = 0; row < rows; row += 7) x[3 * row + 1] = kNaN;
  return {{"x", Tensor::Of(x, {rows, 3})},
          {"n", Tensor::Of(Drawn(rows, [&] { return static_cast<int32_t>(random() % 90) - 30; }))},
          {"key", Tensor::Of(Drawn(rows, [&] { return std::to_string(random() % 40); }))}};
}

TEST(Analyzers, GiveTheSameAnswerForAnySplit) {
  const Graph graph = EveryAnalyzer();
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const NamedValues data = RandomColumns(1 + random() % (seed < 10 ? 300 : 50'000), random);
    const NamedValues whole = Session(Fit(graph, Batches{data})).Run("", {});
    for (const Graph& fitted :
         {Fit(graph, Split(data, random)), FitInShards(graph, Split(data, random), random)}) {
      for (const auto& [name, value] : Session(fitted).Run("", {})) {
        const double tolerance = value.tensor.dtype() == DType::kFloat32 ? 1e-6 : 1e-11;
        EXPECT_TRUE(Near(value, whole.at(name), tolerance, tolerance)) << name;
      }
    }
  }
}

TEST(Analyzers, GiveTheSameBitsForAnyThreadCount) {
  std::mt19937 random(1);
  const Batches batches = Split(RandomColumns(150'000, random), random);
  const Graph graph = EveryAnalyzer();
  EXPECT_TRUE(Fit(graph, batches, {.session = {.threads = 1}}) ==
              Fit(graph, batches, {.session = {.threads = 2}}));
}

TEST(Analyzers, SurviveDamagedStates) {
  std::mt19937 random(2);
  const Graph graph = EveryAnalyzer();
  const std::string state = FitShard(graph, Batches{RandomColumns(20, random)});
  const Graph intact = LoadBytes(state);
  const FitOptions options{.session = {.threads = 1, .limits = {.max_run_bytes = 1 << 22}}};
  for (size_t i = 0; i < intact.nodes.size(); ++i) {
    SCOPED_TRACE(intact.nodes[i].name);
    Graph damaged = intact;
    damaged.nodes.erase(damaged.nodes.begin() + i);
    EXPECT_TRUE(Fails([&] { FinishPass(graph, {SaveBytes(damaged)}); }, "damaged"));

    Tensor noise = intact.nodes[i].attrs.at("value").as<Tensor>().Copy();
    if (noise.size() == 0 || noise.dtype() == DType::kString) continue;
    noise.mutable_data()[random() % noise.byte_size()] ^= std::byte{0xC1};
    damaged = intact;
    damaged.nodes[i].attrs.at("value") = noise;
    try {
      FinishPass(graph, {state, SaveBytes(damaged)}, options);
    } catch (const Error& error) {
      EXPECT_NE(error.code(), ErrorCode::kUnsupported) << error.what();
    }
  }
}

TEST(Moments, SkipWhatIsNotFiniteOnEveryTarget) {
  std::vector<float> values(100'003);
  std::iota(values.begin(), values.end(), 0);
  values.insert(values.begin() + 70, {kNaN, INFINITY, -INFINITY, kNaN});
  values.push_back(kNaN);
  const std::vector<double> doubles(values.begin(), values.end());
  ForEachSimdTarget([&] {
    for (const Tensor& x : {Tensor::Of(values), Tensor::Of(doubles)}) {
      const auto fit = [&](std::string_view op) {
        const std::string type =
            fmt::format(R"("dtype": "{}", "shape": [-1])", ToString(x.dtype()));
        return Result(Fit(OneOp(op, type, R"("output_dtype": "float64")"), Batches{{{"x", x}}}));
      };
      EXPECT_TRUE(Near(fit("tft.mean"), Tensor::Scalar(50'001.0), 1e-14));
      EXPECT_TRUE(Near(fit("tft.var"), Tensor::Scalar((100'003.0 * 100'003 - 1) / 12), 1e-13));
    }
  });
}

TEST(Moments, StayAccurateOverBillionsOfValuesWithALargeOffset) {
  // 2^32 values in all, which are 1e12 plus each of 0 to 1023 eighths.
  std::vector<Tensor> batches;
  for (int batch = 0; batch < 4; ++batch) {
    int next = 256 * batch;
    batches.push_back(Tensor::Of(Drawn(256, [&] { return 1e12 + next++ / 8.0; })));
  }
  const auto fit = [&](std::string_view op) {
    return Result(FitCopies(OneOp(op, R"("dtype": "float64", "shape": [-1])"), batches, 22));
  };
  const double mean = 1e12 + 1023 / 16.0;
  EXPECT_EQ(fit("tft.size").item<int64_t>(), int64_t{1} << 32U);
  EXPECT_EQ(fit("tft.mean").item<double>(), mean);
  EXPECT_EQ(fit("tft.sum").item<double>(), mean * 0x1p32);
  EXPECT_TRUE(Near(fit("tft.var"), Tensor::Scalar((1024.0 * 1024 - 1) / 12 / 64), 1e-14, 0));
}

TEST(Moments, KeepStepsThatAreBelowTheLastBit) {
  // Each small batch moves the mean and the sum by far less than a double can show.
  const auto fit = [&](std::string_view op) {
    const Graph graph = OneOp(op, R"("dtype": "float64", "shape": [-1])");
    std::string many = FitShard(graph, Batches{{{"x", Tensor::Of({0x1p40})}}});
    for (int i = 0; i < 30; ++i) many = MergeStates(graph, {many, many});
    std::vector<std::string> states(
        1025, FitShard(graph, Batches{{{"x", Tensor::Of({0x1p40 + 0x1p12})}}}));
    states[0] = many;
    return Result(FinishPass(graph, states)).item<double>();
  };
  EXPECT_EQ(fit("tft.sum"), 0x1p70 + 0x1p50 + 0x1p22);
  EXPECT_EQ(fit("tft.mean"), 0x1p40 + 0x1p22 / (0x1p30 + 1024));
}

TEST(Moments, OfAConstantAreExact) {
  const Batches batches(3, {{"x", Tensor::Of(std::vector(1001, 0.1))}});
  EXPECT_EQ(Result(Fit(OneOp("tft.var", R"("dtype": "float64", "shape": [-1])"), batches)),
            Tensor::Scalar(0.0));
}

TEST(Sum, RefusesToOverflow) {
  const Graph graph = OneOp("tft.sum", R"("dtype": "int64", "shape": [-1])");
  constexpr int64_t kLarge = std::numeric_limits<int64_t>::max();
  EXPECT_EQ(Result(Fit(graph, Batches{{{"x", Tensor::Of({kLarge, kLarge, -kLarge})}}})),
            Tensor::Scalar(kLarge));
  EXPECT_TRUE(
      Fails([&] { Fit(graph, Batches{{{"x", Tensor::Of({kLarge, kLarge})}}}); }, "overflows"));
}

TEST(Columns, OfSparseBatchesWidenInEveryDimension) {
  const auto batch = [](int64_t height, int64_t width, float value) {
    return NamedValues{
        {"x", Value::Sparse(Tensor::Of<int64_t>({0, height - 1, width - 1}, {1, 3}),
                            Tensor::Of({value}), Tensor::Of<int64_t>({1, height, width}))}};
  };
  const Graph graph =
      OneOp("tft.sum", R"("dtype": "float32", "shape": [-1, -1, -1], "layout": "sparse")",
            R"("reduce_instance_dims": false)");
  const Batches batches = {batch(2, 1, 1), batch(1, 3, 2), batch(2, 2, 3), batch(3, 1, 4)};
  const Tensor want = Tensor::Of<float>({0, 0, 2, 1, 3, 0, 4, 0, 0}, {3, 3});
  EXPECT_EQ(Result(Fit(graph, batches)), want);
  std::mt19937 random(3);
  for (int i = 0; i < 8; ++i) EXPECT_EQ(Result(FitInShards(graph, batches, random)), want);
}

TEST(Columns, OfDenseBatchesMustAgree) {
  const Graph graph = OneOp("tft.mean", R"("dtype": "float32", "shape": [-1, -1])",
                            R"("reduce_instance_dims": false)");
  const Batches batches = {{{"x", Tensor(DType::kFloat32, {1, 2})}},
                           {{"x", Tensor(DType::kFloat32, {1, 3})}}};
  EXPECT_TRUE(Fails([&] { Fit(graph, batches); }, "expected rows of the shape [2], got [3]"));
}

TEST(Analyzers, KeepToTheLimits) {
  const FitOptions options{
      .session = {.limits = {.max_run_bytes = 1 << 20, .max_distinct_terms = 3}}};
  const Graph vocabulary = OneOp("tft.vocabulary", kStrings);
  const Batches three = {{{"x", Tensor::Of({"a", "b", "c", "a"})}}};
  const Batches other = {{{"x", Tensor::Of({"d"})}}};
  EXPECT_EQ(Result(Fit(vocabulary, three, options)), Tensor::Of({"a", "c", "b"}));
  const auto refused = [&](const Graph& graph, const Batches& batches, std::string_view limit) {
    return Fails([&] { Fit(graph, batches, options); }, limit, ErrorCode::kLimit);
  };
  EXPECT_TRUE(refused(vocabulary, {three[0], other[0]}, "max_distinct_terms"));
  EXPECT_TRUE(Fails(
      [&] {
        FinishPass(vocabulary, {FitShard(vocabulary, three), FitShard(vocabulary, other)}, options);
      },
      "max_distinct_terms", ErrorCode::kLimit));

  const Value wide = Value::Sparse(Tensor(DType::kInt64, {1, 2}), Tensor::Of({1.F}),
                                   Tensor::Of<int64_t>({1, int64_t{1} << 40U}));
  EXPECT_TRUE(
      refused(OneOp("tft.max", R"("dtype": "float32", "shape": [-1, -1], "layout": "sparse")",
                    R"("reduce_instance_dims": false)"),
              {{{"x", wide}}}, "max_run_bytes"));
  const std::string_view matrix = R"("dtype": "float32", "shape": [-1, 1000])";
  EXPECT_TRUE(
      refused(OneOp("tft.covariance", matrix, R"("dtype": "float32")"), {}, "max_run_bytes"));
  EXPECT_TRUE(refused(OneOp("tft.quantiles", matrix,
                            R"("num_buckets": 2, "epsilon": 0.1, "reduce_instance_dims": false)"),
                      {{{"x", Tensor(DType::kFloat32, {1000, 1000})}}}, "max_run_bytes"));
}

TEST(Vocabulary, OrdersByWeightAndThenByBytes) {
  std::mt19937 random(6);
  const auto words = Drawn(20'000, [&] {
    std::string word(1 + random() % 7, 'a');
    for (char& byte : word) byte = "\0a\xFF"[random() % 3];
    return word;
  });
  // Some sums differ only in their low bits, and some are negative.
  const auto weights = Drawn(20'000, [&] { return std::array{-1.0, 1.0, 0x1p-30}[random() % 3]; });
  std::map<std::string, double> totals;
  for (size_t i = 0; i < words.size(); ++i) totals[words[i]] += weights[i];
  std::set<std::pair<double, std::string>, std::greater<>> ranked;
  for (const auto& [word, total] : totals) ranked.emplace(total, word);
  auto next = ranked.begin();
  const auto want = Drawn(std::ssize(ranked), [&] { return next++->second; });

  const Graph graph =
      GraphOf(fmt::format(R"("x": {{{}}}, "w": {{"dtype": "float64", "shape": [-1]}})", kStrings),
              R"({"name": "y", "op": "tft.vocabulary", "inputs": ["x", "w"]})", R"("y": "y")");
  const Batches batches = Split({{"x", Tensor::Of(words)}, {"w", Tensor::Of(weights)}}, random);
  EXPECT_EQ(Result(FitInShards(graph, batches, random)), Tensor::Of(want));
}

/// How far the worst boundary is from its rank, as a share of the total weight.
double RankError(const NamedValues& data, const Tensor& boundaries) {
  const auto values = data.at("x").values<float>();
  const auto weights = data.at("w").values<float>();
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double worst = 0;
  for (int64_t k = 0; k < boundaries.size(); ++k) {
    const float boundary = boundaries.values<float>()[k];
    double below = 0;
    double up_to = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      below += values[i] < boundary ? weights[i] : 0;
      up_to += values[i] <= boundary ? weights[i] : 0;
    }
    const double rank = static_cast<double>(k + 1) / static_cast<double>(boundaries.size() + 1);
    worst = std::max({worst, below / total - rank, rank - up_to / total});
  }
  return worst;
}

Graph Quantiles(bool weighted, double epsilon) {
  return GraphOf(fmt::format(R"("x": {{{0}}}, "w": {{{0}}})", kFloats),
                 fmt::format(R"({{"name": "y", "op": "tft.quantiles", "inputs": ["x"{}],
                                  "attrs": {{"num_buckets": 7, "epsilon": {}}}}})",
                             weighted ? R"(, "w")" : "", epsilon),
                 R"("y": "y")");
}

TEST(Quantiles, AreWithinTheBoundForAnySplit) {
  constexpr int64_t kRows = 200'000;
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const bool weighted = seed % 2 == 1;
    std::cauchy_distribution<float> spread;
    std::vector<float> x = Drawn(kRows, [&] { return random() % 5 == 0 ? 0.5F : spread(random); });
    if (seed >= 4) std::ranges::sort(x);
    const NamedValues data = {
        {"x", Tensor::Of(x)},
        {"w", Tensor::Of(Drawn(kRows, [&] { return weighted ? std::abs(spread(random)) : 1; }))}};
    const Graph graph = Quantiles(weighted, 0.02);
    // These rows fill 4 of the 40 levels that the bound allows for.
    EXPECT_LE(RankError(data, Result(Fit(graph, Split(data, random)))), 0.002);
    EXPECT_LE(RankError(data, Result(FitInShards(graph, Split(data, random), random))), 0.002);
  }
}

TEST(Quantiles, AreExactForFewDistinctValues) {
  std::mt19937 random(4);
  std::vector<float> x = Drawn(100'000, [&] { return static_cast<float>(random() % 1000) - 500; });
  const NamedValues data = {{"x", Tensor::Of(x)}};
  std::ranges::sort(x);
  size_t k = 0;
  const Tensor want = Tensor::Of(Drawn(6, [&] { return x[++k * x.size() / 7]; }), {1, 6});
  EXPECT_EQ(Result(FitInShards(Quantiles(false, 0.001), Split(data, random), random)), want);
}

TEST(Quantiles, KeepTheBoundAndTheirSizeOverATrillionValues) {
  std::mt19937 random(5);
  std::normal_distribution<float> normal;
  const NamedValues data = {{"x", Tensor::Of(Drawn(1 << 15, [&] { return normal(random); }))},
                            {"w", Tensor::Of(std::vector(1 << 15, 1.F))}};
  const Graph graph = Quantiles(false, 0.01);
  std::string state = FitShard(graph, Batches{data});
  const size_t first_size = state.size();
  for (int i = 0; i < 25; ++i) state = MergeStates(graph, {state, state});
  EXPECT_LT(state.size(), first_size + 1000);
  EXPECT_LE(RankError(data, Result(FinishPass(graph, {state}))), 0.01);
}

}  // namespace
}  // namespace coppice
