// The runtime's own costs: for each node, for each thread, and to load and plan.

#include <benchmark/benchmark.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/task_arena.h>

#include <deque>
#include <random>

#include "coppice/scope.h"
#include "coppice/session.h"
#include "ops/trees/model/model_graph.h"

namespace coppice {
namespace {

constexpr int kChainLength = 1000;

Output Add(const Scope& scope, const std::string& op, const InputList& inputs) {
  return {scope.AddNode(op, {inputs}), 0};
}

Output AddInput(const Scope& scope, const Shape& shape) {
  return {scope.AddNode("Placeholder", {}, {{"dtype", DType::kFloat32}, {"shape", shape}}), 0};
}

void CountTimePerItem(benchmark::State& state, int64_t items) {
  using benchmark::Counter;
  state.counters["per_item"] =
      Counter(static_cast<double>(items), Counter::kIsIterationInvariantRate | Counter::kInvert);
}

Graph Chain(int64_t length) {
  Graph graph;
  const Scope scope(graph);
  const Output x = AddInput(scope, {});
  Output last = x;
  for (int64_t i = 0; i < length; ++i) last = Add(scope, "AddV2", {last, x});
  scope.AddSignature("chain", {{"y", last}});
  return graph;
}

void ChainWithoutPasses(benchmark::State& state) {
  Runner runner(Session(Chain(kChainLength), {.threads = 1, .optimize = false}));
  const std::vector<Value> inputs = {Tensor::Scalar(1.F)};
  for ([[maybe_unused]] auto turn : state) benchmark::DoNotOptimize(runner.Run(inputs));
  CountTimePerItem(state, kChainLength);
}
BENCHMARK(ChainWithoutPasses);

void ChainInFlowGraph(benchmark::State& state) {
  tbb::task_arena(1).execute([&] {
    tbb::flow::graph graph;
    std::deque<tbb::flow::function_node<float, float>> nodes;
    for (int i = 0; i < kChainLength; ++i) {
      nodes.emplace_back(graph, tbb::flow::unlimited, [](float x) { return x + 1; });
      if (i > 0) tbb::flow::make_edge(nodes[i - 1], nodes[i]);
    }
    for ([[maybe_unused]] auto turn : state) {
      nodes.front().try_put(1);
      graph.wait_for_all();
    }
  });
  CountTimePerItem(state, kChainLength);
}
BENCHMARK(ChainInFlowGraph);

/// Branches of costly steps that cannot split their own work, so only the executor can use threads.
Graph WideGraph() {
  Graph graph;
  const Scope scope(graph);
  const Output x = AddInput(scope, {Shape::kUnknown});
  InputList sums;
  for (int branch = 1; branch <= 16; ++branch) {
    Output last = Add(scope, "Mul", {x, static_cast<float>(branch)});
    for (int step = 0; step < 8; ++step)
      last = Add(scope, "Cumsum", {Add(scope, "Sin", {last}), 0});
    sums.emplace_back(last);
  }
  scope.AddSignature("wide", {{"y", Add(scope, "AddN", sums)}});
  return graph;
}

Graph RandomForest(int64_t trees) {
  constexpr int kSplits = 63;
  constexpr int kFeatures = 30;
  std::mt19937 random(1);
  const auto draw = [&] { return static_cast<float>(random() % 200) / 200; };
  ForestBuilder builder(kFeatures, Tensor::Of({0.F}), /*has_cover=*/false);
  for (int64_t count = 0; count < trees; ++count) {
    Tree tree;
    for (int i = 0; i < kSplits; ++i) {
      tree.nodes.push_back({.left = 2 * i + 1,
                            .right = 2 * i + 2,
                            .feature = static_cast<int32_t>(random() % kFeatures),
                            .threshold = draw()});
    }
    tree.nodes.resize(2 * kSplits + 1);
    while (tree.values.size() < tree.nodes.size()) tree.values.push_back(draw() - 0.5F);
    builder.AddTree(tree);
  }
  return MatrixGraph({.feature_count = kFeatures, .link = Link::kSigmoid}, std::move(builder));
}

Tensor RandomTensor(const Shape& shape) {
  std::mt19937 random(2);
  Tensor tensor(DType::kFloat32, shape);
  for (float& value : tensor.mutable_values<float>())
    value = static_cast<float>(random() % 1000) / 1000;
  return tensor;
}

void Time(benchmark::State& state, Runner runner, const Shape& shape) {
  const std::vector<Value> inputs = {RandomTensor(shape)};
  for ([[maybe_unused]] auto turn : state) benchmark::DoNotOptimize(runner.Run(inputs));
  state.SetItemsProcessed(state.iterations());
}

SessionOptions WithThreads(const benchmark::State& state) {
  return {.threads = static_cast<int>(state.range(0))};
}

void Branches(benchmark::State& state) {
  Time(state, Runner(Session(WideGraph(), WithThreads(state))), {4000});
}
BENCHMARK(Branches)->Arg(1)->Arg(2)->UseRealTime();

void LargeBatch(benchmark::State& state) {
  Time(state, Runner(Session(RandomForest(500), WithThreads(state)), "", {"prediction"}),
       {100'000, 30});
}
BENCHMARK(LargeBatch)->Arg(1)->Arg(2)->UseRealTime();

void Callers(benchmark::State& state) {
  static const Session shared(RandomForest(500), {.threads = 1});
  Time(state, Runner(shared, "", {"prediction"}), {1, 30});
}
BENCHMARK(Callers)->Threads(1)->Threads(2)->UseRealTime();

template <Graph (*Make)(int64_t)>
void LoadAndPlan(benchmark::State& state) {
  const Graph graph = Make(state.range(0));
  const std::string bytes = SaveBytes(graph);
  for ([[maybe_unused]] auto turn : state) {
    benchmark::DoNotOptimize(
        Runner(Session(LoadBytes(bytes)), "", {graph.signatures[0].outputs[0].name}).inputs());
  }
  CountTimePerItem(state, state.range(0));
}
BENCHMARK(LoadAndPlan<Chain>)->Name("LoadAndPlanNodes")->Arg(2000)->Arg(20'000);
BENCHMARK(LoadAndPlan<RandomForest>)->Name("LoadAndPlanTrees")->Arg(500)->Arg(5000);

}  // namespace
}  // namespace coppice
