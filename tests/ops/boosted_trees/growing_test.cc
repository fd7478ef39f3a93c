#include <random>

#include "coppice/scope.h"
#include "ops/trees/growing/histogram.h"
#include "ops/trees/growing/split.h"
#include "runtime/graph/graph_tools.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

/// Inputs for MakeStatsSummary that fill several chunks and end in an odd one.
class ManyRows : public testing::Test {
 protected:
  static constexpr int64_t kRows = 70'003;
  static constexpr int kFeatures = 5;
  static constexpr int kNodes = 3;
  static constexpr int kBuckets = 11;

  ManyRows() {
    std::mt19937 random(1);
    for (int input = 0; input < 3 + kFeatures; ++input) {
      if (input == 1 || input == 2) {
        Tensor numbers(DType::kFloat32, {kRows, 1});
        for (float& number : numbers.mutable_values<float>())
          number = std::ldexp(std::normal_distribution<float>()(random), random() % 60);
        inputs.emplace_back(numbers);
      } else {
        Tensor ids(DType::kInt32, {kRows});
        for (int32_t& id : ids.mutable_values<int32_t>())
          id = random() % (input == 0 ? kNodes : kBuckets);
        inputs.emplace_back(ids);
      }
    }
  }

  Runner MakeRunner(int threads) const {
    Graph graph;
    InputList fed;
    for (const Value& input : inputs) {
      const std::string name = std::to_string(fed.size());
      fed.emplace_back(Output{static_cast<int>(fed.size()), 0});
      graph.nodes.push_back(MakePlaceholder(name, {input.tensor.dtype(), input.tensor.shape()}));
    }
    const Scope scope(graph);
    const int node = scope.AddNode("BoostedTreesMakeStatsSummary", {fed},
                                   {{"max_splits", kNodes}, {"num_buckets", kBuckets}});
    scope.AddSignature("summary", {{"y", {node, 0}}});
    return Runner(Session(graph, {.threads = threads}));
  }

  std::vector<Value> inputs;
};

TEST_F(ManyRows, AreSummedInOrderByAnyNumberOfThreads) {
  std::vector<double> sums(kFeatures * kNodes * kBuckets * 2);
  for (int feature = 0; feature < kFeatures; ++feature) {
    const auto nodes = inputs[0].values<int32_t>();
    const auto buckets = inputs[3 + feature].values<int32_t>();
    for (int stat = 0; stat < 2; ++stat) {
      const auto numbers = inputs[1 + stat].values<float>();
      for (int64_t row = 0; row < kRows; ++row)
        sums[((feature * kNodes + nodes[row]) * kBuckets + buckets[row]) * 2 + stat] +=
            numbers[row];
    }
  }
  const Tensor want =
      Tensor::Of(std::vector<float>(sums.begin(), sums.end()), {kFeatures, kNodes, kBuckets, 2});
  ForEachSimdTarget([&] {
    for (const int threads : {1, 2, 3}) EXPECT_EQ(MakeRunner(threads).Run(inputs)[0].tensor, want);
  });
}

TEST_F(ManyRows, AllocateNothingOnceWarm) {
  Runner runner = MakeRunner(1);
  runner.Run(inputs);
  EXPECT_EQ(CountAllocations([&] { runner.Run(inputs); }), 0);
}

TEST_F(ManyRows, HaveEveryBucketChecked) {
  Runner runner = MakeRunner(2);
  for (const int64_t row : {int64_t{0}, int64_t{40'001}, kRows - 1}) {
    int32_t& bucket = inputs.back().tensor.mutable_values<int32_t>()[row];
    for (const int32_t wrong : {kBuckets, -1, INT32_MIN, INT32_MAX}) {
      bucket = wrong;
      EXPECT_TRUE(Fails([&] { runner.Run(inputs); }, "got " + std::to_string(wrong)));
    }
    bucket = 0;
  }
}

TEST(Histogram, TakesBucketsOfOneByte) {
  std::vector<uint8_t> buckets;
  std::vector<GradientPair<double>> pairs;
  for (int row = 0; row < 37; ++row) {
    buckets.push_back(255 - row);
    pairs.push_back({1. * row, 1});
  }
  std::vector<HistogramCell> cells(256);
  AddToHistogram(buckets.data(), buckets.size(), pairs.data(), cells.data());
  for (int row = 0; row < 37; ++row) EXPECT_EQ(cells[255 - row], pairs[row]);
}

template <typename Real>
void ExpectScansFindTheBest() {
  std::mt19937 random(2);
  const auto pick = [&](int low, int high) {
    return static_cast<Real>(std::uniform_int_distribution(low, high)(random));
  };
  for (int trial = 0; trial < 500; ++trial) {
    const Regularization<Real> penalty{pick(0, 1), pick(0, 1), pick(-9, 4)};
    std::vector<GradientPair<Real>> buckets(12);
    const GradientPair<Real> missing{pick(-1, 1), pick(0, 1)};
    GradientPair<Real> total = missing;
    for (auto& sum : buckets) total += sum = {pick(-4, 4), pick(-1, 3)};

    BestSplit<Real> want;
    const auto consider = [&](int32_t bucket, SplitKind kind, GradientPair<Real> left) {
      const GradientPair<Real> right = total - left;
      const Real score = FitLeaf(left, penalty).gain + FitLeaf(right, penalty).gain;
      if (IsBetter(score, want.score) && left.hessian >= penalty.min_child_hessian &&
          right.hessian >= penalty.min_child_hessian) {
        want = {score, bucket, kind, left, right};
      }
    };
    GradientPair<Real> up_to{};
    for (int32_t i = 0; i < 12; ++i) {
      consider(i, SplitKind::kDefaultLeft, (up_to += buckets[i]) + missing);
      consider(i, SplitKind::kDefaultRight, up_to);
    }
    BestSplit<Real> got;
    EXPECT_EQ(ScanInequalities(buckets, missing, total, penalty, got), want.found());
    for (int32_t i = 0; i < 12; ++i) consider(i, SplitKind::kEquality, buckets[i]);
    EXPECT_EQ(ScanEqualities(buckets, total, penalty, got), want.kind == SplitKind::kEquality);
    EXPECT_TRUE(got.score == want.score && got.bucket == want.bucket && got.kind == want.kind &&
                got.left == want.left && got.right == want.right)
        << "in trial " << trial;
  }
}

TEST(Split, ScansMissNoCandidate) {
  ExpectScansFindTheBest<float>();
  ExpectScansFindTheBest<double>();
}

std::vector<Tensor> BestSplitOf(const Tensor& summary, int logits, int32_t first = 0) {
  const Tensor zero = Tensor::Scalar(0.F);
  return RunOp("BoostedTreesCalculateBestFeatureSplit",
               {Tensor::Of({first, 1}), summary, zero, zero, zero, zero},
               {{"logits_dimension", logits}});
}

TEST(Split, ASingularHessianLeavesZerosBeyondItsRank) {
  const auto left_weights = [](std::vector<float> sums) {
    const int64_t stats = std::ssize(sums);
    sums.resize(2 * stats);
    return BestSplitOf(Tensor::Of(sums, {1, 1, 2, stats}), 2)[4];
  };
  EXPECT_TRUE(Near(left_weights({3, 4, 0, 2}), Tensor::Of({0.F, -2.F}, {1, 2})));
  EXPECT_TRUE(Near(left_weights({3, 4, 0, 0, 0, 2}), Tensor::Of({0.F, -2.F}, {1, 2})));
  EXPECT_TRUE(Near(left_weights({6, 8, 3, 4, 6, 8}), Tensor::Of({0.F, -1.F}, {1, 2})));
}

TEST(Split, SummariesAreChecked) {
  const auto fails = [](const Shape& shape, int logits, int32_t first, const char* message) {
    return Fails([&] { BestSplitOf(Tensor(DType::kFloat32, shape), logits, first); }, message);
  };
  EXPECT_TRUE(fails({1, 0, 2, 2}, 1, 0, "a dimension"));
  EXPECT_TRUE(fails({1, 1, 0, 2}, 1, 0, "the missing bucket"));
  EXPECT_TRUE(fails({1, 1, 2, 5}, 2, 0, "or their square"));
  EXPECT_TRUE(fails({1, 1, 2, 2}, 1, -1, "node_id_range"));
}

TEST(SparseAggregateStats, IndicesAreChecked) {
  const auto fails = [](int32_t node, const std::vector<int32_t>& indices, int32_t rows,
                        const char* message) {
    const Tensor one = Tensor::Of({1.F}, {1, 1});
    const std::vector inputs = {
        Tensor::Of({node}),   one, one, Tensor::Of(indices, {2, 2}), Tensor::Of({0, 0}),
        Tensor::Of({rows, 2})};
    const Attributes attrs = {{"max_splits", 1}, {"num_buckets", 1}};
    return Fails([&] { RunOp("BoostedTreesSparseAggregateStats", inputs, attrs); }, message);
  };
  EXPECT_TRUE(fails(1, {0, 0, 0, 1}, 1, "node ids"));
  EXPECT_TRUE(fails(0, {0, 0, 0, 2}, 1, "outside the shape"));
  EXPECT_TRUE(fails(0, {0, 1, 0, 0}, 1, "out of order"));
  EXPECT_TRUE(fails(0, {0, 0, 0, 1}, 2, "a row for each"));
}

}  // namespace
}  // namespace coppice
