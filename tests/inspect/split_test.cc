#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>

#include "ops/trees/forest/walk.h"
#include "tools/inspect/forests.h"
#include "tools/text/model_number.h"

namespace coppice {
namespace {

FoundForest OverOneFeature(DType dtype) {
  return {0, {}, {}, {{.name = "x", .place = {}, .dtype = dtype}}};
}

std::string SplitAt(double threshold, DType dtype) {
  return OverOneFeature(dtype).DescribeSplit({.threshold = threshold});
}

TEST(SplitText, HasNoDigitsThatChangeNothing) {
  EXPECT_EQ(SplitAt(0.1F, DType::kFloat32), "x <= 0.1");
  EXPECT_EQ(SplitAt((double{1.1F} + 1.2F) / 2, DType::kFloat32), "x <= 1.15");
  EXPECT_EQ(SplitAt(0.1, DType::kFloat32), "x < 0.1");
  EXPECT_EQ(SplitAt(std::nextafter(0.45, 1), DType::kFloat64), "x <= 0.45");
  EXPECT_EQ(SplitAt(1700000101.5000002, DType::kFloat64), "x <= 1700000101.5");
}

TEST(SplitText, SaysWhatAHugeOrTinyThresholdMeans) {
  EXPECT_EQ(SplitAt(TreeNode::kZeroBound, DType::kFloat64), "x <= 0");
  EXPECT_EQ(SplitAt(-TreeNode::kZeroBound, DType::kFloat64), "x < 0");
  EXPECT_EQ(SplitAt(1e300, DType::kFloat64), "x is a number");
  EXPECT_EQ(SplitAt(std::numeric_limits<float>::max(), DType::kFloat32), "x is a number");
}

TEST(SplitText, SendsEachFloat32AsTheSplitDoes) {
  const FoundForest found = OverOneFeature(DType::kFloat32);
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const TreeNode split = {
        .test = round % 2 == 0 ? TreeNode::Test::kLess : TreeNode::Test::kLessOrEqual,
        .threshold = std::uniform_int_distribution(-100'000, 100'000)(random) / 80.0};
    const SplitTest shown = found.TestOf(split);
    const auto bound = ParseModelNumber<float>(shown.operand);
    const auto nearest = static_cast<float>(split.threshold);
    for (const float x : {std::nextafter(nearest, -1e9F), nearest, std::nextafter(nearest, 1e9F)})
      ASSERT_EQ(shown.relation == "<" ? x < bound : x <= bound, GoesLeft(split, x)) << x;
  }
}

}  // namespace
}  // namespace coppice
