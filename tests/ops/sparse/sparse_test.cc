#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/ops/sparse/longs.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

constexpr int64_t kHuge = int64_t{1} << 40;

Tensor Pairs(std::initializer_list<int64_t> values) {
  return Tensor::Of(values, {std::ssize(values) / 2, 2});
}
Tensor Long(int64_t value) { return Tensor::Scalar(value); }

testing::AssertionResult Refuses(const std::string& op, const std::vector<Tensor>& inputs,
                                 std::string_view fragment, const Attributes& attrs = {},
                                 ErrorCode code = ErrorCode::kInvalid) {
  return Fails([&] { RunOp(op, inputs, attrs); }, fragment, code);
}

TEST(SparseDenseCwise, BroadcastsTheDenseOperand) {
  const std::vector inputs = {Pairs({0, 1, 1, 0, 1, 1}), Tensor::Of({7, INT32_MIN, -9}),
                              Longs({2, 2}), Tensor::Of({-1, 2})};
  EXPECT_EQ(RunOp("SparseDenseCwiseDiv", inputs)[0], Tensor::Of({3, INT32_MIN, -4}));
  EXPECT_EQ(RunOp("SparseDenseCwiseAdd", inputs)[0], Tensor::Of({9, INT32_MAX, -7}));
  EXPECT_TRUE(Refuses("SparseDenseCwiseDiv", {inputs[0], inputs[1], inputs[2], Tensor::Scalar(0)},
                      "by zero"));
  EXPECT_TRUE(Refuses("SparseDenseCwiseAdd",
                      {inputs[0], inputs[1], inputs[2], Tensor(DType::kInt32, {1, 2, 2})},
                      "must broadcast"));
}

TEST(Segments, KeepSegmentsWholeAcrossBlocks) {
  // Segment s has s % 5 rows, but for one that spans several blocks. Its rows all hold s.
  constexpr int kSegments = 29'999;
  std::vector<int> ids;
  std::vector<double> rows;
  std::vector<double> means;
  for (int segment = 0; segment < kSegments; ++segment) {
    const int count = segment == 1001 ? 70'000 : segment % 5;
    ids.insert(ids.end(), count, segment);
    rows.insert(rows.end(), count, segment);
    means.push_back(count == 0 ? 0 : segment);
  }
  std::vector<double> table(kSegments);
  std::iota(table.begin(), table.end(), 0);
  for (const char* op : {"SegmentMean", "SegmentMin"})
    EXPECT_EQ(RunOp(op, {Tensor::Of(rows), Tensor::Of(ids)})[0], Tensor::Of(means)) << op;
  EXPECT_EQ(RunOp("SparseSegmentMean", {Tensor::Of(table), Tensor::Of(ids), Tensor::Of(ids)})[0],
            Tensor::Of(means));
}

TEST(Segments, FillEmptyHalfSegmentsWithFiniteNumbers) {
  EXPECT_EQ(RunOp("UnsortedSegmentMax",
                  {Tensor::Of<Float16>({3}), Tensor::Of({1}), Tensor::Scalar(2)})[0],
            Tensor::Of<Float16>({-65504, 3}));
}

TEST(RaggedTensorToTensor, MixesPartitionsAndBroadcastsTheDefault) {
  const Attributes attrs = {
      {"row_partition_types",
       std::vector<std::string>{"FIRST_DIM_SIZE", "VALUE_ROWIDS", "ROW_SPLITS"}}};
  const Tensor dense =
      RunOp("RaggedTensorToTensor",
            {Longs({2, -1, 1, -1, -1}), Tensor::Of({1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2}),
             Tensor::Of({-1, -2}, {2, 1}), Long(kHuge), Longs({1}), Longs({0, 2})},
            attrs)[0];
  EXPECT_EQ(dense, Tensor::Of({-1, -1, -2, -2, 1, 2, 3, 4}, {2, 1, 1, 2, 2}));
}

TEST(RaggedGather, DropsADimensionForAScalarIndex) {
  EXPECT_EQ(RunOp("RaggedGather", {Longs({0, 1, 3}), Tensor::Of({"a", "b", "c"}), Long(1)},
                  {{"OUTPUT_RAGGED_RANK", 0}}),
            std::vector({Tensor::Of({"b", "c"})}));
}

TEST(RaggedRange, SpansAllOfInt64) {
  EXPECT_EQ(RunOp("RaggedRange", {Long(INT64_MAX), Long(INT64_MIN), Long(INT64_MIN)})[1],
            Longs({INT64_MAX, -1}));
  EXPECT_TRUE(Refuses("RaggedRange", {Long(INT64_MIN), Long(INT64_MAX), Long(1)}, "too many", {},
                      ErrorCode::kLimit));
  EXPECT_TRUE(Refuses("RaggedRange",
                      {Tensor::Scalar(0.F), Tensor::Scalar(NAN), Tensor::Scalar(1.F)}, "no range"));
}

TEST(SparseOps, TakeNoTimeOverHugeEmptyShapes) {
  const Tensor empty(DType::kInt64, {kHuge, 0});
  EXPECT_EQ(RunOp("DenseBincount", {empty, Long(0), Longs({})})[0], empty);
  EXPECT_EQ(RunOp("SparseToDense", {Pairs({}), Longs({kHuge, 0}), Long(1), Long(0)})[0], empty);
  EXPECT_EQ(RunOp("SegmentMax", {Tensor(DType::kInt64, {1, 0}), Longs({kHuge - 1})})[0], empty);
  EXPECT_EQ(RunOp("RaggedTensorToSparse", {Longs({0, kHuge}), empty})[2], Longs({1, kHuge, 0}));
  EXPECT_TRUE(Refuses("SparseReorder", {empty, Longs({}), Longs({})}, "a scalar cannot have"));
}

TEST(SparseOps, RefuseIndicesAndSplitsThatLeadOutside) {
  const Tensor one = Longs({1});
  EXPECT_TRUE(
      Refuses("SparseReduceMax", {Pairs({-1, 0}), one, Longs({2, 2}), Tensor::Of({1})}, "outside"));
  EXPECT_TRUE(Refuses("SparseTensorDenseAdd",
                      {Pairs({0, 1}), one, Longs({1, 1}), Tensor(DType::kInt64, {1, 1})},
                      "outside"));
  EXPECT_TRUE(
      Refuses("SparseBincount", {Pairs({2, 0}), one, Longs({2, 2}), Long(3), one}, "outside"));
  EXPECT_TRUE(Refuses("RaggedBincount", {Longs({0, 5, 1}), one, Long(3), one}, "sorted"));
  EXPECT_TRUE(Refuses("SegmentSum", {one, Longs({INT64_MAX})}, "cannot be"));
  EXPECT_TRUE(Refuses("RaggedGather", {Longs({0, 2}), one, Longs({0})}, "row splits from 0 to 1",
                      {{"OUTPUT_RAGGED_RANK", 1}}));
  EXPECT_TRUE(Refuses("RaggedTensorToTensor", {Long(-1), one, Long(0), Longs({0, 2})},
                      "hold 2 values",
                      {{"row_partition_types", std::vector<std::string>{"ROW_SPLITS"}}}));
  EXPECT_TRUE(
      Refuses("SparseConcat",
              {Pairs({}), Pairs({}), Longs({}), Longs({}), Longs({1, INT64_MAX}), Longs({1, 1})},
              "too long", {{"concat_dim", 1}}));
}

TEST(SparseCross, RefusesMoreCrossesThanAnInt64Counts) {
  std::vector inputs(7, Tensor(DType::kInt64, {2, 1024}));
  inputs.push_back(Tensor::Scalar("_"));
  const Attributes attrs = {{"N", 0}, {"sparse_types", std::vector<DType>()}};
  EXPECT_TRUE(Refuses("SparseCrossV2", inputs, "too many", attrs, ErrorCode::kLimit));
  inputs.insert(inputs.end() - 1, Tensor(DType::kInt64, {2, 0}));
  EXPECT_EQ(RunOp("SparseCrossV2", inputs, attrs)[2], Longs({2, 0}));
}

TEST(SparseOps, AllocateNothingWhenWarm) {
  Runner runner(Session(GraphOf(R"({
    "inputs": {"splits": {"dtype": "int32"}, "words": {"dtype": "string"}},
    "nodes": [
      {"name": "none", "op": "Const", "attrs": {"value": {"dtype": "string", "shape": [], "values": ["?"]}}},
      {"name": "a", "op": "RaggedTensorToSparse", "inputs": ["splits", "words"]},
      {"name": "b", "op": "SparseFillEmptyRows", "inputs": ["a", "a:1", "a:2", "none"]},
      {"name": "c", "op": "SparseConcat", "inputs": ["a", "b", "a:1", "b:1", "a:2", "a:2"],
       "attrs": {"concat_dim": 1}},
      {"name": "d", "op": "SparseCrossV2", "inputs": ["b", "c", "b:1", "c:1", "a:2", "c:2", "none"],
       "attrs": {"N": 2, "dense_types": []}},
      {"name": "e", "op": "SparseToDense", "inputs": ["d", "d:2", "d:1", "none"]}],
    "outputs": {"y": "e"}})")));
  const std::vector<Value> inputs = {Tensor::Of({0, 1, 1}), Tensor::Of({"x"})};
  EXPECT_EQ(runner.Run(inputs)[0].tensor, Tensor::Of({"x?x", "x?x", "???", "?"}, {2, 2}));
  EXPECT_EQ(CountAllocations([&] { runner.Run(inputs); }), 0);
}

}  // namespace
}  // namespace coppice
