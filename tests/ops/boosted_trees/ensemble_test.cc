#include "ops/trees/ensemble/ensemble.h"

#include <atomic>
#include <thread>

#include "coppice/scope.h"
#include "runtime/graph/graph_tools.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

using Kind = EnsembleNode::Kind;
using namespace std::string_literals;

EnsembleNode Leaf(float value) { return {.kind = Kind::kLeaf, .leaf = {.scalar = value}}; }

EnsembleNode Split(int32_t feature, int32_t threshold, int32_t left, int32_t right,
                   Kind kind = Kind::kInequality) {
  return {.kind = kind,
          .split = {.feature = feature, .threshold = threshold, .left = left, .right = right},
          .metadata = {{.gain = -1, .original_leaf = EnsembleLeaf()}}};
}

Ensemble EnsembleOf(const std::vector<EnsembleTree>& trees, float weight = 1) {
  Ensemble ensemble;
  for (const EnsembleTree& tree : trees) {
    ensemble.trees.push_back(std::make_shared<EnsembleTree>(tree));
    ensemble.weights.push_back(weight);
    ensemble.tree_growth.push_back(std::make_shared<TreeGrowth>());
  }
  return ensemble;
}

/// The root's children come last, and node 1 is out of reach.
EnsembleTree TwoLevels() {
  return {
      Split(0, 2, 5, 4), Leaf(9), Leaf(1), Leaf(2), Split(1, 7, 2, 3, Kind::kEquality), Leaf(4)};
}

/// A graph whose initializer creates an ensemble.
class Model {
 public:
  explicit Model(const Ensemble& ensemble)
      : handle_{scope_.AddNode("BoostedTreesEnsembleResourceHandleOp", {}), 0} {
    scope_.AddInitializer(scope_.AddNode("BoostedTreesCreateEnsemble",
                                         {{handle_, int64_t{0}, SerializeEnsemble(ensemble)}}));
  }

  /// Adds an op on the ensemble, and a signature whose output "y" is one of the op's or else the
  /// stamp after it.
  Model& Add(const std::string& op, InputList inputs, const Attributes& attrs = {},
             int output = 0) {
    int node = scope_.AddNode("BoostedTrees" + op, {{handle_}, std::move(inputs)}, attrs);
    if (op.starts_with("Update"))
      node = scope_.After(node).AddNode("BoostedTreesGetEnsembleStates", {{handle_}});
    scope_.AddSignature(op, {{"y", {node, output}}});
    return *this;
  }

  Input Buckets(const std::string& name) {
    graph_.nodes.push_back(MakePlaceholder(name, {DType::kInt32, {Shape::kUnknown}}));
    return Output{static_cast<int>(graph_.nodes.size() - 1), 0};
  }

  const Graph& graph() const { return graph_; }
  Tensor Run() const { return RunBothWays(graph_, {}).at("y").tensor; }

 private:
  Graph graph_;
  Scope scope_{graph_};
  Output handle_;
};

Attributes OneLogit() { return {{"logits_dimension", 1}}; }

/// The inputs of an update that adds 1 on both sides of a node.
InputList SplitOf(int32_t node, int32_t max_depth, float gain = 1) {
  const Tensor one = Tensor::Of({1.F}, {1, 1});
  return {{0}, {node}, {gain}, {0}, one, one, max_depth, 1.F};
}

TEST(Ensemble, LeavesAreNodeIds) {
  const InputList features = {{0, 3, 3}, {7, 7, 8}};
  EXPECT_EQ(Model(EnsembleOf({TwoLevels(), {Leaf(1)}})).Add("Leaves", features).Run(),
            Tensor::Of({5, 0, 2, 0, 3, 0}, {3, 2}));
  EXPECT_EQ(Model(Ensemble()).Add("Leaves", features).Run().shape(), (Shape{3, 0}));
}

TEST(Ensemble, LargeBatchesAgreeAndAllocateNothing) {
  Model model(EnsembleOf(std::vector(8, TwoLevels()), 0.5));
  const Input x = model.Buckets("x");
  model.Add("Predict", {x, x}, OneLogit());
  std::vector<int32_t> buckets(5000);
  std::vector<float> want;
  for (int32_t& bucket : buckets) {
    bucket = static_cast<int32_t>(want.size() % 9);
    want.push_back(bucket <= 2 ? 16 : bucket == 7 ? 4 : 8);
  }
  const std::vector<Value> inputs = {Tensor::Of(buckets)};
  EXPECT_TRUE(
      Near(RunBothWays(model.graph(), {{"x", inputs[0]}}).at("y"), Tensor::Of(want, {5000, 1})));
  Runner runner(Session(model.graph(), {.threads = 1, .optimize = false}));
  runner.Run(inputs);
  EXPECT_EQ(CountAllocations([&] { runner.Run(inputs); }), 0);
}

TEST(Ensemble, UnsoundTreesAreErrors) {
  EnsembleNode far_dimension = Split(0, 0, 1, 1);
  far_dimension.split.dimension = -1;
  const std::vector<std::pair<EnsembleTree, std::string>> trees = {
      {{}, "no node 0"},
      {{Split(0, 0, 0, 0)}, "cycle"},
      {{Split(0, 0, -1, -1)}, "no node -1"},
      {{Split(0, 0, 2, 2), Leaf(0)}, "no node 2"},
      {{Split(-1, 0, 1, 1), Leaf(0)}, "feature -1"},
      {{far_dimension, Leaf(0)}, "dimension -1"},
      {{Split(0, 0, 1, 1, Kind::kDense), Leaf(0)}, "neither a leaf"},
      {{EnsembleNode()}, "neither a leaf"},
  };
  for (const auto& flawed : trees) {
    SCOPED_TRACE(flawed.second);
    const Ensemble ensemble = EnsembleOf({{Leaf(0)}, flawed.first});
    const auto fails = [&](const std::string& op, const InputList& inputs,
                           const Attributes& attrs) {
      return Fails([&] { Model(ensemble).Add(op, inputs, attrs).Run(); }, flawed.second);
    };
    EXPECT_TRUE(fails("Leaves", {{0}}, {}));
    EXPECT_TRUE(fails("Predict", {{0}}, OneLogit()));
    EXPECT_TRUE(fails("ExampleDebugOutputs", {{0}}, OneLogit()));
    EXPECT_TRUE(fails("TrainingPredict", {{0}, {0}, {0}}, OneLogit()));
    EXPECT_TRUE(
        Fails([&] { ToForest(ensemble, 1, [](int32_t, int32_t) { return 0; }); }, "tree 1"));
  }
}

TEST(Ensemble, AFlawThatNoRowReachesDoesNoHarm) {
  Model model(EnsembleOf({{Split(0, 0, 1, 99), Leaf(3)}}));
  EXPECT_EQ(model.Add("Predict", {{0}}, OneLogit()).Run(), Tensor::Of({3.F}, {1, 1}));
}

TEST(Ensemble, PruningRecordsAreChecked) {
  const auto fails = [](const TreeGrowth::PrunedNode& record, int32_t cached, const char* message) {
    Ensemble ensemble = EnsembleOf({{Leaf(1)}});
    ensemble.tree_growth[0] = std::make_shared<TreeGrowth>(TreeGrowth{1, true, {record}});
    Model model(ensemble);
    model.Add("TrainingPredict", {{0}, {cached}, {0}}, OneLogit());
    return Fails([&] { model.Run(); }, message);
  };
  EXPECT_TRUE(fails({0, {0}}, 1, "before it was pruned"));
  EXPECT_TRUE(fails({5, {0}}, 0, "no node 5"));
  EXPECT_TRUE(fails({0, {0, 0}}, 0, "logit_change"));
}

TEST(Ensemble, UpdatesCheckTheTree) {
  const auto fails = [](const Ensemble& ensemble, int32_t node, const char* message) {
    Model model(ensemble);
    model.Add("UpdateEnsemble", SplitOf(node, 1), {{"pruning_mode", 2}});
    return Fails([&] { model.Run(); }, message);
  };
  EXPECT_TRUE(fails(EnsembleOf({TwoLevels()}), 0, "not a leaf"));
  EXPECT_TRUE(fails(EnsembleOf({TwoLevels()}), -1, "no node -1"));
  EXPECT_TRUE(fails(EnsembleOf({{Split(0, 0, 1, 0), Leaf(0)}}), 1, "more than one way"));
  EXPECT_TRUE(fails(EnsembleOf({{Split(0, 0, 1, 50), Leaf(0)}}), 1, "no node 50"));
  Ensemble bare = EnsembleOf({{Leaf(0)}});
  bare.tree_growth.clear();
  EXPECT_TRUE(fails(bare, 0, "no tree_metadata"));

  const Tensor mean = Tensor::Of({1.F}, {1, 1});
  for (const EnsembleTree& tree : {EnsembleTree(), TwoLevels()}) {
    EXPECT_TRUE(
        Fails([&] { Model(EnsembleOf({tree})).Add("CenterBias", {mean, mean, 0.F, 0.F}).Run(); },
              "must be a leaf"));
  }
}

TEST(Ensemble, AFailedUpdateChangesNothing) {
  Model model(EnsembleOf({TwoLevels()}));
  model.Add("UpdateEnsemble", SplitOf(0, 1), {{"pruning_mode", 0}});
  const Session session(model.Add("SerializeEnsemble", {}, {}, 1).graph());
  EXPECT_TRUE(Fails([&] { session.Run("UpdateEnsemble", {}); }, "not a leaf"));
  EXPECT_EQ(session.Run("SerializeEnsemble", {}).at("y").tensor,
            Tensor::Scalar(SerializeEnsemble(EnsembleOf({TwoLevels()}))));
}

TEST(Ensemble, PostPrunesEqualitySplits) {
  Model model(EnsembleOf({TwoLevels()}));
  model.Add("UpdateEnsemble", SplitOf(2, 1, -1), {{"pruning_mode", 2}});
  const Session session(model.Add("SerializeEnsemble", {}, {}, 1).graph());
  session.Run("UpdateEnsemble", {});
  const Ensemble pruned =
      ParseEnsemble(session.Run("SerializeEnsemble", {}).at("y").tensor.item<std::string_view>());
  EXPECT_TRUE(pruned.tree(0)[0].is_leaf());
  ASSERT_EQ(pruned.growth_of(0).pruned_nodes.size(), 8);
  EXPECT_EQ(pruned.growth_of(0).pruned_nodes[7].logit_change, std::vector{-2.F});
}

TEST(Ensemble, AnUpdateCopiesOnlyTheLastTree) {
  const auto allocations = [](int trees) {
    Model model(EnsembleOf(std::vector(trees, TwoLevels())));
    Runner runner(Session(model.Add("UpdateEnsemble", SplitOf(2, 9), {{"pruning_mode", 0}}).graph(),
                          {.threads = 1}));
    return CountAllocations([&] { runner.Run({}); });
  };
  EXPECT_EQ(allocations(500), allocations(2));
}

TEST(Ensemble, SizesAreLimited) {
  const std::string nodes = SerializeEnsemble(EnsembleOf({EnsembleTree(1000)}));
  EXPECT_TRUE(Fails([&] { ParseEnsemble(nodes, {.max_run_bytes = 20'000}); }, "max_run_bytes",
                    ErrorCode::kLimit));
  constexpr int64_t kWide = int64_t{1} << 40;
  const Tensor ids(DType::kInt32, {0});
  const Tensor logits(DType::kFloat32, {0, kWide});
  Model model{Ensemble()};
  model.Add("UpdateEnsembleV2",
            {ids, ids, ids, Tensor(DType::kFloat32, {0}), ids, logits, logits,
             Tensor(DType::kString, {0}), 1, 1.F, 0},
            {{"num_features", 1}, {"logits_dimension", kWide}});
  EXPECT_TRUE(Fails([&] { model.Run(); }, "max_run_bytes", ErrorCode::kLimit));
}

TEST(Ensemble, ConcurrentPredictionsSeeWholeUpdates) {
  constexpr int kWriters = 2;
  constexpr int kUpdatesEach = 150;
  Model model{Ensemble()};
  // Each update completes a tree that adds 1 to every row.
  model.Add("UpdateEnsemble", SplitOf(0, 1), {{"pruning_mode", 0}});
  const Session session(model.Add("Predict", {{0, 1}}, OneLogit()).graph());
  const auto predict = [&] {
    const Tensor logits = session.Run("Predict", {}).at("y").tensor;
    EXPECT_EQ(logits.values<float>()[0], logits.values<float>()[1]);
    return logits.values<float>()[0];
  };
  std::atomic<int> writing = kWriters;
  std::vector<std::jthread> threads;
  for (int i = 0; i < kWriters; ++i) {
    threads.emplace_back([&] {
      for (float seen = 0; writing > 0;) {
        const float now = predict();
        EXPECT_GE(now, std::exchange(seen, now));
      }
    });
    threads.emplace_back([&] {
      for (int update = 0; update < kUpdatesEach; ++update) session.Run("UpdateEnsemble", {});
      --writing;
    });
  }
  threads.clear();
  EXPECT_EQ(predict(), kWriters * kUpdatesEach);
}

TEST(EnsembleMessage, KeepsWhatNoOpReads) {
  EnsembleNode dense{.kind = Kind::kDense, .split = {.left = -1, .dense_threshold = 0.5}};
  EnsembleNode sparse{.kind = Kind::kLeaf, .leaf = {EnsembleLeaf::Form::kSparse, 1, {2}, {-3}}};
  const Ensemble read = ParseEnsemble(SerializeEnsemble(EnsembleOf({{dense, sparse}})));
  EXPECT_EQ(read.tree(0)[0].split.dense_threshold, 0.5);
  EXPECT_EQ(read.tree(0)[0].split.left, -1);
  EXPECT_EQ(read.tree(0)[1].leaf.indices, std::vector{-3});
  EXPECT_EQ(read.tree(0)[1].value()[0], 1);
}

TEST(EnsembleMessage, TheLastOfAOneOfCounts) {
  // A node that is a split on feature 5, then a leaf, then a split with the threshold 7.
  const std::string node = "\x12\x02\x08\x05\x0a\x00\x12\x02\x10\x07"s;
  const Ensemble read = ParseEnsemble("\x0a\x0c\x0a\x0a" + node);
  EXPECT_EQ(read.tree(0)[0].split.feature, 0);
  EXPECT_EQ(read.tree(0)[0].split.threshold, 7);
}

TEST(EnsembleMessage, ATreeThatIsCutShortIsAnError) {
  Ensemble ensemble;
  ensemble.trees = EnsembleOf({TwoLevels()}).trees;
  const std::string bytes = SerializeEnsemble(ensemble);
  for (size_t size = 1; size < bytes.size(); ++size)
    EXPECT_TRUE(Fails([&] { ParseEnsemble(bytes.substr(0, size)); }, "not a TreeEnsemble"));
}

TEST(ToForest, OrdersNodesAndWeighsLeaves) {
  const auto feature_of = [](int32_t feature, int32_t) { return 10 + feature; };
  const Forest forest = ToForest(EnsembleOf({TwoLevels()}, 0.5), 1, feature_of);
  EXPECT_EQ(forest.feature_count, 12);
  const Tree& tree = forest.trees.at(0);
  EXPECT_EQ(tree.values, (std::vector<double>{0, 2, 0, 0.5, 1}));
  EXPECT_EQ(tree.nodes[0].threshold, 2);
  EXPECT_EQ(tree.nodes[tree.nodes[0].left].leaf_number, 5);
  const TreeNode& equality = tree.nodes[tree.nodes[0].right];
  EXPECT_EQ(equality.test, TreeNode::Test::kInSet);
  EXPECT_EQ(equality.categories, std::vector{7});
  EXPECT_EQ(tree.nodes[equality.right].leaf_number, 3);

  EXPECT_TRUE(Fails([&] { ToForest(EnsembleOf({TwoLevels()}), 2, feature_of); }, "2 logits"));
  const Ensemble negative = EnsembleOf({{Split(0, -1, 1, 2, Kind::kEquality), Leaf(0), Leaf(1)}});
  EXPECT_TRUE(Fails([&] { ToForest(negative, 1, feature_of); }, "-1", ErrorCode::kUnsupported));
}

}  // namespace
}  // namespace coppice
