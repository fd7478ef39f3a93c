#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "coppice/scope.h"
#include "ops/trees/quantiles/summary.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

TEST(QuantileStream, KeepsRanksWithinEpsilon) {
  constexpr int kCount = 100'000;
  constexpr double kEpsilon = 0.01;
  std::vector<float> values(kCount);
  std::iota(values.begin(), values.end(), -0.5F * kCount);
  values.resize(kCount + 500, kNan);
  std::ranges::shuffle(values, std::mt19937(1));
  QuantileStream stream(kEpsilon, kCount);
  stream.AddValues(values);
  EXPECT_LT(stream.size(), kCount / 20);
  const QuantileSummary summary = stream.Finish();
  EXPECT_EQ(stream.size(), 0);
  EXPECT_EQ(summary.total_weight(), kCount);
  const std::vector<float> deciles = summary.Quantiles(11);
  for (int i = 0; i <= 10; ++i) EXPECT_NEAR(deciles[i], (i - 5) * 0.1 * kCount, kEpsilon * kCount);
}

TEST(QuantileStream, FewValuesAreTheirOwnBoundaries) {
  QuantileStream stream(0.01, 100);
  stream.AddValues(std::vector{2.F, kInfinity, 0.F, -1.5F, -0.F, 2.F, -kInfinity, 1e-40F});
  EXPECT_EQ(stream.Finish().Boundaries(10),
            (std::vector{-kInfinity, -1.5F, 0.F, 1e-40F, 2.F, kInfinity}));
}

TEST(QuantileStream, TakesExtremeSettings) {
  for (const double epsilon : {1e-40, 3e-16, 0.999}) {
    QuantileStream stream(epsilon, INT64_MAX);
    stream.AddValues(std::vector{1.F, 2.F});
    EXPECT_EQ(stream.Finish().size(), 2);
  }
  EXPECT_TRUE(Fails([] { QuantileStream(kNan, 1).Finish(); }, "epsilon"));
}

TEST(QuantileSummary, NonsenseStillGivesFewEnoughBoundaries) {
  QuantileSummary summary;
  summary.Assign(std::vector<QuantileSummary::Entry>(1000, {1, kNan, kNan, kNan}));
  EXPECT_EQ(summary.Boundaries(5).size(), 5);
}

TEST(QuantileOps, NanHasNoRank) {
  const std::vector inputs = {Tensor::Of({1.F, kNan}), Tensor::Of({1.F}), Tensor::Scalar(0.1F)};
  EXPECT_TRUE(Fails([&] { RunOp("BoostedTreesMakeQuantileSummaries", inputs); }, "NaN"));
}

TEST(QuantileOps, SizesAreLimited) {
  const auto flush = [](int64_t streams, int64_t buckets) {
    Graph graph;
    const Scope scope(graph);
    const Output handle{scope.AddNode("BoostedTreesQuantileStreamResourceHandleOp", {}), 0};
    const int create =
        scope.AddNode("BoostedTreesCreateQuantileStreamResource", {{handle, 0.1F, streams}});
    scope.AddInitializer(scope.After(create).AddNode("BoostedTreesQuantileStreamResourceFlush",
                                                     {{handle, buckets}},
                                                     {{"generate_quantiles", true}}));
    const Session session(graph);
  };
  EXPECT_TRUE(Fails([&] { flush(INT64_MAX, 3); }, "max_run_bytes", ErrorCode::kLimit));
  EXPECT_TRUE(Fails([&] { flush(1, INT64_MAX); }, "max_run_bytes", ErrorCode::kLimit));
}

TEST(Bucketize, AgreesWithAPlainSearch) {
  for (const int count : {1, 2, 3, 8, 17, 100}) {
    std::vector<float> boundaries(count);
    for (int i = 0; i < count; ++i) boundaries[i] = std::floor(0.7F * static_cast<float>(i));
    // The last batch takes several blocks, and the first is too small to check the boundaries'
    // order.
    for (const int rows : {4, 333, 40'000}) {
      std::vector<float> values = {kNan, kInfinity, -kInfinity};
      while (std::ssize(values) < rows) values.push_back(0.5F * (values.size() % 151) - 1);
      std::vector<int32_t> want(rows);
      std::ranges::transform(values, want.begin(), [&](float value) {
        return std::lower_bound(boundaries.begin(), boundaries.end() - 1, value) -
               boundaries.begin();
      });
      EXPECT_EQ(RunOp("BoostedTreesBucketize", {Tensor::Of(values), Tensor::Of(boundaries)})[0],
                Tensor::Of(want));
    }
  }
}

}  // namespace
}  // namespace coppice
