// Columns that ids decide, read by a forest and by a product with constant weights.

#include <gmock/gmock.h>

#include <numeric>

#include "tests/ops/forest/random_forest.h"

namespace coppice {
namespace {

using testing::ElementsAreArray;
using Steps = std::vector<std::string>;

class IdFusion : public testing::Test {
 protected:
  template <typename T>
  Output Input(const std::vector<T>& cycle, const Shape& shape = {-1, 1}) {
    const std::string name = "input" + std::to_string(inputs.size());
    const Shape whole = shape.rank() == 1 ? Shape{kRows} : Shape{kRows, std::abs(shape[1])};
    std::vector<T> values(whole.elements());
    for (T& value : values) value = cycle[random() % cycle.size()];
    inputs[name] = Tensor::Of(values, whole);
    return AddInput(graph, name, {kDTypeOf<T>, shape});
  }
  Output Ids(const Shape& shape = {-1, 1}) {
    return Input<int64_t>({0, 1, 2, 3, 4, 5, -1, (int64_t{1} << 32) + 1, INT64_MIN}, shape);
  }
  Output Numbers(int64_t width) { return Input<float>({-2, 0, 0.5, 1, 3}, {-1, width}); }

  template <typename T>
  Output Scalar(T value) {
    return AddConstant(graph, Tensor::Scalar(value));
  }
  /// Multiples of 1/4, so that sums are exact in any order.
  Output Quarters(const Shape& shape) {
    std::vector<float> values(shape.elements());
    for (float& value : values) value = static_cast<float>(random() % 17) / 4 - 2;
    return AddConstant(graph, Tensor::Of(values, shape));
  }
  Output Op(const std::string& op, const std::vector<Output>& from, const Attributes& attrs = {}) {
    return AddNode(graph, op, from, attrs);
  }
  Output OneHot(Output ids, int depth) {
    return Op("OneHot", {ids, Scalar(depth), Scalar(1.F), Scalar(0.F)});
  }
  Output Matrix(Output x, int width) {
    return Op("Reshape", {x, AddConstant(graph, Tensor::Of({-1, width}))});
  }
  Output Join(std::vector<Output> parts, int axis = 1) {
    parts.push_back(Scalar(axis));
    return Op("ConcatV2", parts);
  }
  /// As ONNX has them: 2 numbers and 8 one-hot columns.
  Output Encoded() {
    return Join({Numbers(2), Matrix(Join({OneHot(Ids(), 3), OneHot(Ids(), 5)}, -1), 8)});
  }

  /// The plan's steps, once its answers are known to be those of the graph as written.
  Steps CheckedSteps() {
    const Session fused(graph, {.check_shapes = true});
    const Session plain(graph, {.optimize = false});
    for (const int64_t rows : {int64_t{0}, int64_t{1}, int64_t{7}, kRows}) {
      NamedValues some;
      for (const auto& [name, value] : inputs) some[name] = value.tensor.Rows(0, rows);
      EXPECT_TRUE(Near(fused.Run("", some).at("out"), plain.Run("", some).at("out")));
    }
    return PlannedOps(graph);
  }
  Steps IntoProduct(Output x, int64_t width, int64_t columns = 3) {
    const Output product = Op("MatMul", {x, Quarters({columns, width})}, {{"transpose_b", true}});
    graph.signatures[0].outputs = {
        {"out", Op("Relu", {Op("AddV2", {product, Quarters({columns})})})}};
    return CheckedSteps();
  }
  Steps IntoForest(Output x, int width) {
    graph.signatures[0].outputs.clear();
    AddForest(graph, "ForestMargin", x,
              EncodeForest(RandomForest({.features = width, .sets = 10, .zeros = 10}).forest));
    return CheckedSteps();
  }
  /// Both take the matrix in after just these steps.
  void ExpectRead(Output x, int width, Steps before = {}) {
    before.emplace_back("FusedDense");
    EXPECT_THAT(IntoProduct(x, width), ElementsAreArray(before));
    before.back() = "ColumnForest";
    EXPECT_THAT(IntoForest(x, width), ElementsAreArray(before));
  }
  bool FailsWith(std::string_view message) {
    return Fails([&] { Session(graph).Run("", inputs); }, message);
  }

  /// A table of two columns for half of the keys that these parts make, as CatBoost's are.
  Output Counters(const std::vector<Output>& parts) {
    const Output hashes = Op("CombineHashes", parts);
    graph.signatures[0].outputs = {{"out", hashes}};
    const Tensor made = Session(graph).Run("", inputs).at("out").tensor;
    std::vector<int64_t> keys(made.values<int64_t>().begin(), made.values<int64_t>().end());
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    keys.resize(keys.size() / 2);
    std::vector<int32_t> rows(keys.size());
    std::iota(rows.rbegin(), rows.rend(), 1);
    const Output row = Op("StaticLookup", {hashes, AddConstant(graph, Tensor::Of(keys)),
                                           AddConstant(graph, Tensor::Of(rows)), Scalar(0)});
    return Op("GatherV2", {Quarters({std::ssize(keys) + 1, 2}), row, Scalar(0)});
  }

  static constexpr int64_t kRows = 700;
  std::mt19937 random{1};
  Graph graph;
  NamedValues inputs;
};

TEST_F(IdFusion, OneHotColumnsAreNeverMade) {
  ExpectRead(Encoded(), 10);
  inputs["input1"] = inputs["input1"].tensor.Rows(0, 1);
  EXPECT_TRUE(FailsWith("rows"));
}

TEST_F(IdFusion, AProductOfAnyWidthLooksThemUp) {
  const Output x = Encoded();
  for (const int64_t columns : {1, 2, 9, 16, 21, 64, 70})
    ForEachSimdTarget([&] { EXPECT_EQ(IntoProduct(x, 10, columns), Steps{"FusedDense"}); });
  inputs["input1"] = inputs["input1"].tensor.Rows(0, 1);
  EXPECT_TRUE(FailsWith("rows"));
}

TEST_F(IdFusion, NoOtherColumnsAreNeeded) {
  const Output whole =
      Op("OneHot", {Input<int32_t>({0, 1, 2, 7}, {-1}), Scalar(4), Scalar(3), Scalar(-1)});
  ExpectRead(Op("Cast", {whole}, {{"DstT", DType::kFloat32}}), 4);
}

TEST_F(IdFusion, ARowMayHaveSeveralOneHotVectors) {
  ExpectRead(Matrix(OneHot(Ids({-1, 2}), 4), 8), 8, {"GatherV2", "GatherV2"});
}

TEST_F(IdFusion, ColumnsMayBeDroppedAndRepeated) {
  const Output chosen = AddConstant(graph, Tensor::Of({3, 4, 1, 9, 6, 6}));
  ExpectRead(Op("GatherV2", {Encoded(), chosen, Scalar(1)}), 6, {"GatherV2"});
}

TEST_F(IdFusion, ColumnsMayBeScaled) {
  const Output x = Op("Mul", {Op("Sub", {Encoded(), Quarters({10})}), Quarters({1, 10})});
  EXPECT_EQ(IntoProduct(x, 10), (Steps{"ColumnSteps", "FusedDense"}));
  EXPECT_EQ(IntoForest(x, 10), (Steps{"Sub", "Mul", "ColumnForest"}));
}

TEST_F(IdFusion, OnlyTheOtherColumnsAreCheckedForGaps) {
  const Output x = Join({Matrix(OneHot(Ids(), 2), 2), Numbers(2)});
  const Output names = AddConstant(graph, Tensor::Of({"a", "b", "c", "d"}));
  const int check = Op("CheckEach", {Op("IsFinite", {x}), names}, {{"message", "is missing"}}).node;
  const Output checked = Op("Identity", {x});
  graph.nodes.back().control_inputs = {check};
  ExpectRead(checked, 4, {"IsFinite", "CheckEach"});
  inputs["input1"].tensor.mutable_values<float>()[7] = NAN;
  EXPECT_TRUE(FailsWith("'d' is missing"));
}

TEST_F(IdFusion, ZerosMayBecomeMissing) {
  const Output x = Encoded();
  const Output sparse = Op("SelectV2", {Op("Equal", {x, Scalar(0.F)}), Scalar(NAN), x});
  EXPECT_EQ(IntoForest(sparse, 10), (Steps{"Equal", "SelectV2", "ColumnForest"}));
  EXPECT_THAT(IntoProduct(sparse, 10), testing::Contains("OneHot"));
}

TEST_F(IdFusion, DoublesAreLookedUpToo) {
  const Attributes wide = {{"DstT", DType::kFloat64}};
  const Output product =
      Op("MatMul", {Op("Cast", {Encoded()}, wide), Op("Cast", {Quarters({10, 2})}, wide)});
  graph.signatures[0].outputs = {{"out", product}};
  EXPECT_THAT(CheckedSteps(), testing::Not(testing::Contains("OneHot")));
}

TEST_F(IdFusion, KerasCountsOfOneIdAreOneHot) {
  const Output ids = Input<int64_t>({0, 1, 2, 3, 9});
  const Output all_axes = AddConstant(graph, Tensor::Of({0, 1}));
  const Output four = Scalar<int64_t>(4);
  const Output size = Op("Minimum", {four, Op("Maximum", {four, Op("Max", {ids, all_axes})})});
  const Output none = AddConstant(graph, Tensor(DType::kFloat32, {0}));
  ExpectRead(Op("DenseBincount", {ids, size, none}), 4, {"GreaterEqual", "CheckEach"});
  inputs["input0"] = Tensor::Of<int64_t>({-1}, {1, 1});
  EXPECT_TRUE(FailsWith("is negative"));
}

TEST_F(IdFusion, AProductAddsTheWeightsOfSeveralIds) {
  const Output counts = Op("Sum", {OneHot(Ids({-1, -1}), 5), Scalar(-2)});
  const Output x = Join({counts, Numbers(2)});
  for (const int64_t width : {1, 0, 3}) {
    Tensor ids(DType::kInt64, {kRows, width});
    for (int64_t& id : ids.mutable_values<int64_t>()) id = static_cast<int64_t>(random() % 7) - 1;
    inputs["input0"] = ids;
    EXPECT_EQ(IntoProduct(x, 7), Steps{"FusedDense"});
  }
}

TEST_F(IdFusion, SmallEmbeddingsAreMultipliedBeforehand) {
  const auto embedded = [&](int64_t rows) {
    return Matrix(Op("GatherV2", {Quarters({rows, 2}), Input<int32_t>({0, 1, 2}), Scalar(0)}), 2);
  };
  const Output small = embedded(3);
  EXPECT_EQ(IntoProduct(Join({Numbers(1), small, embedded(9000)}), 5, 40),
            (Steps{"JoinRows", "FusedDense"}));
  EXPECT_EQ(IntoProduct(Join({embedded(4000), embedded(4000)}), 4, 40),
            (Steps{"GatherV2", "Reshape", "FusedDense"}));
  EXPECT_EQ(IntoProduct(Join({Numbers(1), small}), 3), Steps{"FusedDense"});
  inputs["input0"].tensor.mutable_values<int32_t>()[5] = 3;
  EXPECT_TRUE(FailsWith("must be in [0, 3), got 3"));
}

TEST_F(IdFusion, AHugeValueForOffIsMultiplied) {
  const Output masks = Op("OneHot", {Ids({-1}), Scalar(2), Scalar(1.F), Scalar(-1e30F)});
  const Output halves = AddConstant(graph, Tensor::Of({.5F, 0.F, 0.F, .5F}, {2, 2}));
  graph.signatures[0].outputs = {{"out", Op("MatMul", {masks, halves})}};
  EXPECT_THAT(CheckedSteps(), testing::Contains("OneHot"));
}

TEST_F(IdFusion, ATablePastTheLimitOfFoldingIsNotMade) {
  const Output x = OneHot(Ids({-1}), 2000);
  EXPECT_EQ(IntoForest(x, 2000), Steps{"ColumnForest"});
  const Session limited(graph, {.limits = {.max_run_bytes = 1'000'000, .max_fold_bytes = 10'000}});
  EXPECT_TRUE(Fails([&] { limited.Run("", inputs); }, "max_run_bytes", ErrorCode::kLimit));
}

TEST_F(IdFusion, ColumnsAreJoinedFilledAndScaledInOneStep) {
  const Output x = Join({Input<float>({NAN, 1, -3}), Numbers(2)});
  const Output filled = Op("SelectV2", {Op("IsNan", {x}), Quarters({3}), x});
  const Output scaled = Op("RealDiv", {Op("AddV2", {filled, Quarters({1, 3})}), Scalar(2.F)});
  EXPECT_EQ(IntoProduct(scaled, 3), (Steps{"ColumnSteps", "FusedDense"}));
  inputs["input1"] = inputs["input1"].tensor.Rows(0, 1);
  EXPECT_TRUE(FailsWith("must have 700 rows"));
}

TEST_F(IdFusion, CountersAreWorkedOutByTheForest) {
  const Output first = Input<int32_t>({0, 1, -1, 77, INT32_MIN, INT32_MAX}, {-1});
  const Output second = Input<int32_t>({5, -6, 7}, {-1});
  const Output x = Input<float>({NAN, 0, 1, 2}, {-1});
  const auto outcome = [&](Output holds) { return Op("Cast", {holds}, {{"DstT", DType::kInt32}}); };
  const Output above = outcome(Op("Greater", {x, Scalar(1.F)}));
  const Output not_at_most = outcome(Op("LogicalNot", {Op("LessEqual", {x, Scalar(0.F)})}));
  const Output is_five = outcome(Op("Equal", {second, Scalar(5)}));
  const Output features =
      Join({Counters({first}), Op("ExpandDims", {x, Scalar(1)}), Counters({second, above}),
            Counters({first, above, not_at_most, is_five}), Counters({not_at_most, first}),
            Counters({first, second, above, is_five}), Counters({above, is_five})});
  EXPECT_EQ(IntoForest(features, 13), (Steps{"Equal", "ColumnForest"}));
}

}  // namespace
}  // namespace coppice
