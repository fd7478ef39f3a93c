#include <bit>
#include <cmath>

#include "ops/common/broadcast.h"
#include "ops/math/exponentials.h"
#include "tests/ops/math/samples.h"

namespace coppice {
namespace {

constexpr int32_t kLowest = std::numeric_limits<int32_t>::min();

template <typename T>
void CheckBroadcast(const Shape& x_shape, const Shape& y_shape) {
  const Tensor x = Sample<T>(x_shape, 1);
  const Tensor y = Sample<T>(y_shape, 2);
  Tensor want(x.dtype(), BroadcastShapes(x_shape, y_shape));
  for (int64_t i = 0; i < want.size(); ++i) {
    want.mutable_values<T>()[i] = x.values<T>()[SourceOf(i, want.shape(), x_shape)] -
                                  y.values<T>()[SourceOf(i, want.shape(), y_shape)];
  }
  EXPECT_TRUE(Apply("Sub", {x, y}) == want) << ToString(x_shape) << " - " << ToString(y_shape);
}

TEST(Broadcasting, CoversEveryPatternOfThreeAxes) {
  const auto masked = [](unsigned mask) {
    return Shape{(mask & 1U) != 0 ? 7 : 1, (mask & 2U) != 0 ? 30 : 1, (mask & 4U) != 0 ? 3 : 1};
  };
  for (unsigned x = 0; x < 8; ++x) {
    for (unsigned y = 0; y < 8; ++y) CheckBroadcast<float>(masked(x), masked(y));
  }
}

TEST(Broadcasting, CrossesTilesAndBlocks) {
  CheckBroadcast<float>({90'000, 3}, {3});
  CheckBroadcast<float>({}, {270'000});
  CheckBroadcast<int64_t>({90'000, 1}, {1, 3});
  CheckBroadcast<double>({5, 1}, {700});
  CheckBroadcast<double>({9, 128}, {128});
  CheckBroadcast<double>({9, 129}, {129});
}

TEST(Broadcasting, ReturnsAtOnceFromEmptyResults) {
  const Tensor empty(DType::kFloat32, {int64_t{1} << 40, 0});
  EXPECT_EQ(Apply("Mul", {empty, Sample({1, 1})}).shape(), empty.shape());
}

TEST(Broadcasting, HandlesStrings) {
  const Tensor column = Tensor::Of({"a", "bc"}, {2, 1});
  const Tensor row = Tensor::Of({"bc", ""});
  EXPECT_EQ(Apply("Add", {column, row}), Tensor::Of({"abc", "a", "bcbc", "bc"}, {2, 2}));
  EXPECT_EQ(Apply("Equal", {column, row}), Tensor::Of({false, false, true, false}, {2, 2}));
}

TEST(Equality, MayAnswerForShapesThatDoNotBroadcast) {
  const Attributes lenient = {{"incompatible_shape_error", false}};
  EXPECT_EQ(Apply("Equal", {Sample({2}), Sample({3})}, lenient), Tensor::Scalar(false));
  EXPECT_EQ(Apply("NotEqual", {Sample({2}), Sample({3})}, lenient), Tensor::Scalar(true));
  EXPECT_TRUE(Fails([] { Apply("Equal", {Sample({2}), Sample({3})}); }, "do not broadcast"));
}

TEST(Integers, WrapInTheirOwnWidth) {
  const Tensor lowest = Tensor::Scalar(kLowest);
  EXPECT_EQ(Apply("Abs", {lowest}), lowest);
  EXPECT_EQ(Apply("FloorDiv", {lowest, Tensor::Scalar(-1)}), lowest);
  EXPECT_EQ(Apply("FloorMod", {lowest, Tensor::Scalar(-1)}), Tensor::Scalar(0));
  EXPECT_EQ(Apply("Square", {Tensor::Scalar<uint16_t>(65535)}), Tensor::Scalar<uint16_t>(1));
  EXPECT_EQ(Apply("Invert", {Tensor::Scalar<uint8_t>(1)}), Tensor::Scalar<uint8_t>(254));
  EXPECT_EQ(Apply("Pow", {Tensor::Scalar(2), Tensor::Of({31, 1 << 30})}), Tensor::Of({kLowest, 0}));
}

TEST(Integers, ShiftByLessThanTheirWidth) {
  const Tensor places = Tensor::Of<int8_t>({-1, 1, 40});
  EXPECT_EQ(Apply("LeftShift", {Tensor::Scalar<int8_t>(-3), places}),
            Tensor::Of<int8_t>({-3, -6, -128}));
  EXPECT_EQ(Apply("RightShift", {Tensor::Scalar<int8_t>(-3), places}),
            Tensor::Of<int8_t>({-3, -2, -1}));
}

TEST(Cast, GivesTensorFlowsResultsOutOfRange) {
  const Tensor x = Tensor::Of({kNan, kInfinity, 3e9F, 300.F, -1.5F});
  EXPECT_EQ(Apply("Cast", {x}, {{"DstT", DType::kInt32}}),
            Tensor::Of({kLowest, kLowest, kLowest, 300, -1}));
  EXPECT_EQ(Apply("Cast", {x}, {{"DstT", DType::kUInt8}}), Tensor::Of<uint8_t>({0, 0, 0, 44, 255}));
  EXPECT_EQ(Apply("Cast", {Tensor::Scalar(1e19)}, {{"DstT", DType::kUInt64}}),
            Tensor::Scalar<uint64_t>(10'000'000'000'000'000'000U));
}

TEST(Cast, TruncatesOnRequest) {
  const Tensor x = Tensor::Scalar(2 - 1e-12);
  EXPECT_EQ(Apply("Cast", {x}, {{"DstT", DType::kFloat32}}), Tensor::Scalar(2.F));
  EXPECT_EQ(Apply("Cast", {x}, {{"DstT", DType::kFloat32}, {"Truncate", true}}),
            Tensor::Scalar(std::nextafter(2.F, 0.F)));
}

TEST(Functions, MatchKnownValues) {
  const auto at = [](const char* op, float x) {
    return Apply(op, {Tensor::Scalar(x)}).item<float>();
  };
  EXPECT_FLOAT_EQ(at("Erfc", 3), 2.2090497e-5F);
  EXPECT_FLOAT_EQ(at("Acosh", 2), 1.3169579F);
  EXPECT_FLOAT_EQ(at("Atanh", 0.5F), 0.54930614F);
  EXPECT_FLOAT_EQ(at("Lgamma", 5), std::log(24.F));
  EXPECT_FLOAT_EQ(at("Inv", 4), 0.25F);
  EXPECT_FLOAT_EQ(at("Softplus", 200), 200);
  const Tensor x = Tensor::Of({0.F, 2.F});
  EXPECT_EQ(Apply("Xdivy", {x, Tensor::Of({0.F, 4.F})}), Tensor::Of({0.F, 0.5F}));
  EXPECT_TRUE(
      Near(Apply("Xlog1py", {x, Tensor::Of({-1.F, 1.F})}), Tensor::Of({0.F, std::log(4.F)})));
}

TEST(Exponentials, AreAccurateOverTheWholeRange) {
  std::vector<float> x = {kNan, kInfinity, -kInfinity, 88.72F, 88.73F, -87.3F, 0};
  for (uint64_t bits = 0; bits >> 32U == 0; bits += 200'003)
    x.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  const auto check = [&](void (*loop)(const void*, void*, int64_t), double (*exact)(double)) {
    std::vector<float> want(x.size());
    std::ranges::transform(x, want.begin(), exact);
    ForEachSimdTarget([&] {
      for (const int64_t piece : {std::ssize(x), int64_t{3}}) {
        std::vector<float> got = x;
        for (int64_t i = 0; i < std::ssize(x); i += piece)
          loop(&got[i], &got[i], std::min(piece, std::ssize(x) - i));
        EXPECT_TRUE(Near(Tensor::Of(got), Tensor::Of(want), 4e-7, 2e-38));
      }
    });
  };
  check(ExpFloats, [](double v) { return std::exp(v); });
  check(SigmoidFloats, [](double v) { return 1 / (1 + std::exp(-v)); });
  check(TanhFloats, [](double v) { return std::tanh(v); });
  check(EluFloats, [](double v) { return v < 0 ? std::expm1(v) : v; });
  check(SeluFloats, [](double v) { return kSeluScale * (v < 0 ? kSeluAlpha * std::expm1(v) : v); });
}

TEST(Ndtri, InvertsTheNormalDistribution) {
  const std::vector<double> quantiles = {-30, -5, -1, -0.01, 0, 0.5, 3};
  std::vector<double> chances(quantiles.size());
  std::ranges::transform(quantiles, chances.begin(),
                         [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; });
  EXPECT_TRUE(Near(RunOp("Ndtri", {Tensor::Of(chances)})[0], Tensor::Of(quantiles), 1e-12, 0));
  EXPECT_TRUE(Near(RunOp("Ndtri", {Tensor::Of({0.F, 1.F, 1.5F})})[0],
                   Tensor::Of({-INFINITY, INFINITY, NAN})));
}

}  // namespace
}  // namespace coppice
