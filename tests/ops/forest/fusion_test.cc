#include <gmock/gmock.h>

#include "ops/trees/ensemble/ensemble.h"
#include "tests/ops/forest/random_forest.h"

namespace coppice {
namespace {

using testing::Contains;
using testing::ElementsAre;
using Kind = EnsembleNode::Kind;

struct Question {
  Kind kind;
  int32_t feature;
  int32_t threshold;
  int32_t dimension = 0;
};

/// A stump for each question. The left leaves are different powers of two, so no mistake cancels.
Ensemble Stumps(const std::vector<Question>& questions) {
  Ensemble ensemble;
  for (const Question& question : questions) {
    const auto leaf = [](float first, float second) {
      return EnsembleNode{.kind = Kind::kLeaf,
                          .leaf = {.form = EnsembleLeaf::Form::kVector, .values = {first, second}}};
    };
    const EnsembleNode root = {question.kind,
                               {question.feature, question.dimension, question.threshold, 1, 2}};
    ensemble.trees.push_back(
        std::make_shared<EnsembleTree>(EnsembleTree{root, leaf(1, 0), leaf(0, 1)}));
    ensemble.weights.push_back(static_cast<float>(1 << ensemble.weights.size()));
  }
  return ensemble;
}

class EnsembleFusion : public testing::Test {
 protected:
  template <typename T>
  Output Input(const std::string& name, const std::vector<T>& cycle, Shape shape = {-1}) {
    std::vector<T> values(kRows * shape.From(1).elements());
    for (size_t i = 0; i < values.size(); ++i) values[i] = cycle[i % cycle.size()];
    inputs[name] = Tensor::Of(values, shape.With(0, kRows));
    return AddInput(graph, name, {kDTypeOf<T>, shape});
  }

  Output Buckets(const std::vector<float>& boundaries) {
    const Output x = Input<float>("x", {NAN, -INFINITY, 0, 1, 1.5, 2, 2.5, 3, 4, 5, INFINITY});
    return AddNode(graph, "BoostedTreesBucketize", {x, AddConstant(graph, Tensor::Of(boundaries))});
  }

  void Predict(const std::vector<Question>& questions, std::vector<Output> features) {
    const Output handle = AddNode(graph, "BoostedTreesEnsembleResourceHandleOp", {});
    const Output stamp = AddConstant(graph, Tensor::Scalar<int64_t>(0));
    const Output bytes = AddConstant(graph, Tensor::Scalar(SerializeEnsemble(Stumps(questions))));
    graph.initializer = {AddNode(graph, "BoostedTreesCreateEnsemble", {handle, stamp, bytes}).node};
    features.insert(features.begin(), handle);
    graph.signatures[0].outputs = {
        {"out", AddNode(graph, "BoostedTreesPredict", features, {{"logits_dimension", 2}})}};
  }

  /// The plan's ops, once its answers are known to be those of the graph as written.
  std::vector<std::string> CheckedOps() {
    for (const int64_t rows : {int64_t{0}, int64_t{1}, int64_t{11}, kRows}) {
      NamedValues some;
      for (const auto& [name, value] : inputs) some[name] = value.tensor.Rows(0, rows);
      EXPECT_EQ(Session(graph).Run("", some).at("out").tensor,
                Session(graph, {.optimize = false}).Run("", some).at("out").tensor);
    }
    return PlannedOps(graph);
  }

  static std::vector<Question> EveryThreshold(Kind kind, int32_t first, int32_t last) {
    std::vector<Question> questions;
    for (int32_t threshold = first; threshold <= last; ++threshold)
      questions.push_back({kind, 0, threshold});
    return questions;
  }

  static constexpr int64_t kRows = 700;
  Graph graph;
  NamedValues inputs;
};

TEST_F(EnsembleFusion, ReadsNumbersInPlaceOfBuckets) {
  Predict(EveryThreshold(Kind::kInequality, -1, 6), {Buckets({-INFINITY, 1, 2, 2, 4})});
  EXPECT_THAT(CheckedOps(), ElementsAre("ColumnForest"));
}

TEST_F(EnsembleFusion, ReadsNumbersWithNoBoundaries) {
  Predict(EveryThreshold(Kind::kInequality, -1, 1), {Buckets({})});
  EXPECT_THAT(CheckedOps(), ElementsAre("ColumnForest"));
}

TEST_F(EnsembleFusion, KeepsBucketsThatAreOutOfOrder) {
  Predict(EveryThreshold(Kind::kInequality, 0, 4), {Buckets({4, 1, NAN, 3, 2})});
  EXPECT_THAT(CheckedOps(), ElementsAre("BoostedTreesBucketize", "ColumnForest"));
}

TEST_F(EnsembleFusion, KeepsBucketsThatAreTestedForEquality) {
  Predict(EveryThreshold(Kind::kEquality, 0, 3), {Buckets({1, 2, 4})});
  EXPECT_THAT(CheckedOps(), ElementsAre("BoostedTreesBucketize", "ColumnForest"));
}

TEST_F(EnsembleFusion, ReadsIdsInPlaceOfIndicators) {
  const Output ids = Input<int64_t>("ids", {1, -1, 0, 2, 3, (int64_t{1} << 32) + 1, INT64_MIN});
  const Output hot =
      AddNode(graph, "OneHot",
              {ids, AddConstant(graph, Tensor::Scalar(3)), AddConstant(graph, Tensor::Scalar(1.F)),
               AddConstant(graph, Tensor::Scalar(0.F))});
  const Output whole = AddNode(graph, "Cast", {hot}, {{"DstT", DType::kInt32}});
  const int unpack = AddNode(graph, "Unpack", {whole}, {{"num", 3}, {"axis", 1}}).node;
  Predict({{Kind::kInequality, 0, 0},
           {Kind::kInequality, 1, 0},
           {Kind::kInequality, 1, 1},
           {Kind::kInequality, 1, -1},
           {Kind::kEquality, 1, 1},
           {Kind::kEquality, 0, 0},
           {Kind::kEquality, 0, 2},
           {Kind::kInequality, 3, 0, 2}},
          {{unpack, 0}, {unpack, 1}, {unpack, 2}, whole});
  EXPECT_THAT(CheckedOps(), ElementsAre("ColumnForest"));
}

TEST_F(EnsembleFusion, ReadsIdsThatWereParsedFromExamples) {
  const Output ids = AddInput(graph, "ids", {DType::kInt64, {-1, -1}});
  const Output hot =
      AddNode(graph, "OneHot",
              {ids, AddConstant(graph, Tensor::Scalar(3)), AddConstant(graph, Tensor::Scalar(1.F)),
               AddConstant(graph, Tensor::Scalar(0.F))});
  const Output counts = AddNode(graph, "Sum", {hot, AddConstant(graph, Tensor::Of({-2}))});
  Predict({{Kind::kInequality, 0, 0, 0},
           {Kind::kInequality, 0, 0, 2},
           {Kind::kInequality, 0, 1, 2},
           {Kind::kEquality, 0, 2, 1},
           {Kind::kInequality, 1, 1}},
          {AddNode(graph, "Cast", {counts}, {{"DstT", DType::kInt32}}), Buckets({1, 2, 4})});
  for (const int64_t width : {1, 0, 3}) {
    std::vector<int64_t> values(kRows * width);
    for (int64_t i = 0; i < kRows * width; ++i) values[i] = i * i / 5 % 5 - 1;
    inputs["ids"] = Tensor::Of(values, {kRows, width});
    EXPECT_THAT(CheckedOps(), ElementsAre("ColumnForest"));
  }
}

TEST_F(EnsembleFusion, TellsLargeIntegersApart) {
  constexpr int32_t kLarge = 1 << 24;
  Predict({{Kind::kInequality, 0, kLarge, 1}, {Kind::kEquality, 0, kLarge + 1}},
          {Input<int32_t>("n", {kLarge, kLarge + 1, kLarge + 2}, {-1, 2})});
  EXPECT_THAT(CheckedOps(), ElementsAre("ColumnForest"));
}

TEST_F(EnsembleFusion, StillChecksFeaturesThatNoTreeReads) {
  const Output read = Input<int32_t>("read", {0, 1});
  Predict({{Kind::kInequality, 0, 0}}, {read, Input<int32_t>("unread", {0})});
  EXPECT_THAT(CheckedOps(), ElementsAre("ColumnForest"));
  inputs["unread"] = Tensor::Of({0});
  EXPECT_TRUE(Fails([&] { Session(graph).Run("", inputs); }, "must have 700 rows"));
}

TEST_F(EnsembleFusion, ChecksAWidthThatOnlyTheRunShows) {
  Predict({{Kind::kInequality, 0, 0, 1}},
          {AddInput(graph, "n", {DType::kInt32, Shape::Unknown()})});
  EXPECT_THAT(PlannedOps(graph), ElementsAre("ColumnForest"));
  RunBothWays(graph, {{"n", Tensor::Of({0, 1, 1, 0}, {2, 2})}});
  EXPECT_TRUE(
      Fails([&] { Session(graph).Run("", {{"n", Tensor::Of({0, 1})}}); }, "no dimension 1"));
}

TEST_F(EnsembleFusion, LeavesAnUnsoundEnsembleAlone) {
  Predict({{Kind::kInequality, 1, 0}}, {Input<int32_t>("n", {0})});
  EXPECT_THAT(PlannedOps(graph), Contains("BoostedTreesPredict"));
}

TEST(ForestFusion, ReadsJoinedColumnsInPlace) {
  RandomForest random({.features = 1});
  for (const std::string op : {"Pack", "ConcatV2"}) {
    Graph graph;
    NamedValues inputs;
    std::vector<Output> parts;
    const Shape shape = op == "Pack" ? Shape{-1} : Shape{-1, 3};
    const int64_t width = shape.From(1).elements();
    for (int64_t i = 0; i < 9 / width; ++i) {
      inputs[std::to_string(i)] = random.Rows<double>(600 * width).Reshaped(shape.With(0, 600));
      parts.push_back(AddInput(graph, std::to_string(i), {DType::kFloat64, shape}));
    }
    if (op == "ConcatV2") parts.push_back(AddConstant(graph, Tensor::Scalar(1)));
    const Output matrix =
        AddNode(graph, op, parts, op == "Pack" ? Attributes{{"axis", 1}} : Attributes());
    AddForest(graph, "ForestMargin", matrix, EncodeForest(RandomForest({}).forest));
    EXPECT_THAT(PlannedOps(graph), ElementsAre("ColumnForest"));
    RunBothWays(graph, inputs);
  }
}

}  // namespace
}  // namespace coppice
