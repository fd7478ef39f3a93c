#include <cmath>
#include <limits>
#include <numeric>

#include "tests/support/testing.h"

namespace coppice {
namespace {

constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
constexpr int64_t kLeast = std::numeric_limits<int64_t>::min();

Tensor Ints(std::initializer_list<int32_t> values) { return Tensor::Of(values); }
Tensor Longs(std::initializer_list<int64_t> values) { return Tensor::Of(values); }
Tensor Int(int32_t value) { return Tensor::Scalar(value); }
Tensor Long(int64_t value) { return Tensor::Scalar(value); }

/// The numbers from 0.
Tensor Counting(const Shape& shape) {
  std::vector<int32_t> values(shape.elements());
  std::iota(values.begin(), values.end(), 0);
  return Tensor::Of(values, shape);
}

Tensor Result(const std::string& op, const std::vector<Tensor>& inputs,
              const Attributes& attrs = {}) {
  return RunOp(op, inputs, attrs).at(0);
}

testing::AssertionResult Refuses(const std::string& op, const std::vector<Tensor>& inputs,
                                 std::string_view fragment, ErrorCode code = ErrorCode::kInvalid) {
  return Fails([&] { RunOp(op, inputs); }, fragment, code);
}

TEST(Array, ConcatTakesItsAxisFirst) {
  EXPECT_EQ(Result("Concat", {Int(1), Counting({2, 1}), Counting({2, 2})}),
            Tensor::Of({0, 0, 1, 1, 2, 3}, {2, 3}));
}

TEST(Array, GradientMarkersGiveTheirInput) {
  for (const char* op : {"Snapshot", "PreventGradient"})
    EXPECT_EQ(Result(op, {Ints({4, 5})}), Ints({4, 5}));
}

TEST(Array, BitcastSplitsAndJoinsElements) {
  const Tensor halves = Tensor::Of({1, 2}, {1, 2});
  const Tensor whole = Longs({0x2'0000'0001});
  EXPECT_EQ(Result("Bitcast", {whole}, {{"type", DType::kInt32}}), halves);
  EXPECT_EQ(Result("Bitcast", {halves}, {{"type", DType::kInt64}}), whole);
  EXPECT_TRUE(Fails([] { RunOp("Bitcast", {Ints({1, 2, 3})}, {{"type", DType::kInt64}}); },
                    "the last size must be 2"));
}

TEST(Array, InvertPermutation) {
  EXPECT_EQ(Result("InvertPermutation", {Ints({2, 0, 1})}), Ints({1, 2, 0}));
  EXPECT_TRUE(Refuses("InvertPermutation", {Ints({1, 1})}, "1 is given twice"));
  EXPECT_TRUE(Refuses("InvertPermutation", {Ints({0, 2})}, "2 is not in [0, 2)"));
}

TEST(Array, LinSpaceIncludesBothEnds) {
  const Tensor start = Tensor::Scalar(1.F);
  const Tensor stop = Tensor::Scalar(2.F);
  EXPECT_EQ(Result("LinSpace", {start, stop, Int(3)}), Tensor::Of({1.F, 1.5F, 2.F}));
  EXPECT_EQ(Result("LinSpace", {start, stop, Int(1)}), Tensor::Of({1.F}));
  EXPECT_TRUE(Refuses("LinSpace", {start, stop, Int(0)}, "must be positive"));
}

TEST(Array, ListDiffKeepsOrderAndRepeats) {
  const auto outputs =
      RunOp("ListDiff", {Tensor::Of({"c", "a", "b", "c"}), Tensor::Of({"a", "z"})});
  EXPECT_EQ(outputs[0], Tensor::Of({"c", "b", "c"}));
  EXPECT_EQ(outputs[1], Ints({0, 2, 3}));
}

TEST(Array, ZerosAreEqualAndNansAreNot) {
  const Tensor values = Tensor::Of({0.F, NAN, -0.F, NAN});
  EXPECT_EQ(RunOp("UniqueV2", {values, Longs({0})})[1], Ints({0, 1, 0, 2}));
  EXPECT_EQ(RunOp("ListDiff", {values, values})[1], Ints({1, 3}));
  EXPECT_EQ(Result("Where", {values}), Tensor::Of<int64_t>({1, 3}, {2, 1}));
}

TEST(Array, ScattersCombineRepeatedIndices) {
  const std::vector inputs = {Ints({5, 5, 5}), Tensor::Of({0, 2, 0}, {3, 1}), Ints({7, 1, 3})};
  EXPECT_EQ(Result("TensorScatterSub", inputs), Ints({-5, 5, 4}));
  EXPECT_EQ(Result("TensorScatterMin", inputs), Ints({3, 5, 1}));
  EXPECT_EQ(Result("TensorScatterMax", inputs), Ints({7, 5, 5}));
}

TEST(Array, BadIndicesCanBeIgnored) {
  const Attributes ignore = {{"bad_indices_policy", "IGNORE"}};
  const Tensor indices = Tensor::Of({1, 2, -1}, {3, 1});
  EXPECT_EQ(Result("GatherNd", {Ints({8, 9}), indices}, ignore), Ints({9, 0, 0}));
  EXPECT_EQ(Result("ScatterNd", {indices, Ints({4, 5, 6}), Ints({2})}, ignore), Ints({0, 4}));
}

TEST(Array, MatrixBandPart) {
  EXPECT_EQ(Result("MatrixBandPart", {Counting({4, 2}), Long(1), Long(0)}),
            Tensor::Of({0, 0, 2, 3, 0, 5, 0, 0}, {4, 2}));
  EXPECT_TRUE(Refuses("MatrixBandPart", {Counting({2, 2}), Long(3), Long(0)}, "at most 2"));
}

TEST(Array, ExtremeStepsDoNotOverflow) {
  EXPECT_EQ(
      Result("StridedSlice", {Counting({3}), Longs({kMost}), Longs({kLeast}), Longs({kLeast})}),
      Ints({2}));
  EXPECT_EQ(
      Result("StridedSlice", {Counting({3}), Longs({kLeast}), Longs({kMost}), Longs({kMost})}),
      Ints({0}));
  EXPECT_EQ(Result("Range", {Long(kLeast), Long(kMost), Long(kMost)}),
            Longs({kLeast, -1, kMost - 1}));
  EXPECT_TRUE(Refuses("Slice", {Counting({3}), Longs({1}), Longs({kMost})}, "does not fit"));
}

TEST(Array, HugeResultsMeetALimit) {
  const auto is_too_large = [](const std::string& op, const std::vector<Tensor>& inputs) {
    return Refuses(op, inputs, "", ErrorCode::kLimit);
  };
  EXPECT_TRUE(is_too_large("Range", {Long(kLeast), Long(kMost), Long(1)}));
  EXPECT_TRUE(is_too_large("Tile", {Counting({3}), Longs({kMost})}));
  EXPECT_TRUE(is_too_large("Fill", {Longs({1 << 20, 1 << 20}), Int(0)}));
  EXPECT_TRUE(is_too_large("Pad", {Counting({3}), Tensor::Of({kMost, kMost}, {1, 2})}));
}

TEST(Array, LongEmptyTensorsTakeNoTime) {
  constexpr int64_t kLong = int64_t{1} << 61;
  const Tensor empty(DType::kInt64, {kLong, 0});
  EXPECT_EQ(Result("ConcatV2", {empty, empty, Int(1)}), empty);
  EXPECT_EQ(Result("Split", {Int(1), empty}, {{"num_split", 2}}), empty);
  EXPECT_EQ(Result("ReverseV2", {empty, Ints({0})}), empty);
  EXPECT_EQ(Result("Transpose", {empty, Ints({1, 0})}).shape(), Shape({0, kLong}));
  EXPECT_EQ(Result("MatrixBandPart", {empty, Long(0), Long(0)}), empty);
  EXPECT_EQ(Result("Where", {empty}).shape(), Shape({0, 2}));
  EXPECT_TRUE(Refuses("Shape", {empty}, "does not fit in an int32"));
}

TEST(Array, LargeGathersAndConcatsAreRightInEveryBlock) {
  constexpr int32_t kRows = 100'003;
  std::vector<int32_t> picks(kRows);
  std::vector<int32_t> joined;
  for (int32_t row = 0; row < kRows; ++row) {
    const int32_t pick = picks[row] = row * 7 % 11;
    joined.insert(joined.end(), {row, 3 * pick, 3 * pick + 1, 3 * pick + 2});
  }
  const Tensor gathered = Result("GatherV2", {Counting({11, 3}), Tensor::Of(picks), Int(0)});
  const Tensor matrix = Result("ConcatV2", {Counting({kRows, 1}), gathered, Int(-1)});
  EXPECT_TRUE(matrix == Tensor::Of(joined, {kRows, 4}));
  EXPECT_TRUE(Result("GatherV2", {matrix, Int(0), Int(1)}) == Counting({kRows}));
}

TEST(Array, LongTransposesAreRightInEveryStrip) {
  const Tensor wide = Result("Transpose", {Counting({3, 301}), Ints({1, 0})});
  for (int32_t i = 0; i < wide.size(); ++i)
    ASSERT_EQ(wide.values<int32_t>()[i], i % 3 * 301 + i / 3);
}

TEST(Array, LongSelectsTakeEachElementFromTheRightSide) {
  std::vector<bool> holds(101);
  std::vector<int32_t> wanted(101, -1);
  for (int32_t i = 0; i < 101; i += 3) {
    holds[i] = true;
    wanted[i] = i;
  }
  EXPECT_EQ(Result("SelectV2", {Tensor::Of(holds), Counting({101}), Int(-1)}), Tensor::Of(wanted));
}

TEST(Array, FillReachesTheLastElementAtAnyLength) {
  for (int32_t length = 0; length < 70; ++length) {
    EXPECT_EQ(Result("Fill", {Ints({length}), Tensor::Scalar<int16_t>(258)}),
              Tensor::Of(std::vector<int16_t>(length, 258)));
  }
}

}  // namespace
}  // namespace coppice
