#include <cmath>

#include "ops/math/histogram_bins.h"
#include "tests/ops/math/samples.h"

namespace coppice {
namespace {

void CheckEverySum(const Shape& shape) {
  const Tensor input = Sample(shape);
  for (unsigned mask = 0; mask >> shape.rank() == 0; ++mask) {
    std::vector<int32_t> axes;
    Shape kept = shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if ((mask >> axis & 1U) == 0) continue;
      axes.push_back(axis);
      kept = kept.With(axis, 1);
    }
    Tensor want(DType::kFloat32, kept);
    for (int64_t i = 0; i < input.size(); ++i)
      want.mutable_values<float>()[SourceOf(i, shape, kept)] += input.values<float>()[i];
    EXPECT_TRUE(Apply("Sum", {input, Tensor::Of(axes)}, {{"keep_dims", true}}) == want)
        << ToString(shape) << ", axes " << mask;
  }
}

TEST(Reduce, CoversEverySetOfAxes) {
  CheckEverySum({3, 2, 1, 4, 5});
  CheckEverySum({2, 0, 3});
}

TEST(Reduce, SplitsLongAxes) { CheckEverySum({2, 33'000, 3}); }

TEST(Reduce, SpreadsNanFromAnyPlace) {
  for (const int place : {0, 17, 99}) {
    Tensor input = Sample({100});
    input.mutable_values<float>()[place] = kNan;
    for (const char* op : {"Max", "Min"})
      EXPECT_TRUE(std::isnan(Apply(op, {input, Tensor::Scalar(0)}).item<float>()));
  }
}

TEST(Reduce, RespectsTheRangeOfIntegers) {
  const Tensor axis = Tensor::Scalar(0);
  EXPECT_EQ(Apply("Mean", {Tensor::Of({INT32_MAX, INT32_MAX}), axis}), Tensor::Scalar(INT32_MAX));
  EXPECT_EQ(Apply("Mean", {Tensor(DType::kInt32, {0}), axis}), Tensor::Scalar(0));
  EXPECT_EQ(Apply("Max", {Tensor(DType::kInt8, {0}), axis}), Tensor::Scalar<int8_t>(-128));
}

TEST(Ranking, PassesOverNan) {
  const Tensor input = Tensor::Of({kNan, 2.F, kNan, 1.F, 2.F});
  EXPECT_EQ(Apply("ArgMax", {input, Tensor::Scalar(0)}, {{"output_type", DType::kInt16}}),
            Tensor::Scalar<int16_t>(1));
  EXPECT_EQ(RunOp("TopKV2", {input, Tensor::Scalar(5)})[1], Tensor::Of({1, 4, 3, 0, 2}));
}

TEST(Softmax, MatchesDoublesAtEveryWidth) {
  const auto narrowed = [](const Tensor& doubles) {
    return Apply("Cast", {doubles}, {{"DstT", DType::kFloat32}});
  };
  for (const char* op : {"Softmax", "LogSoftmax"}) {
    for (const int64_t width : {1, 2, 3, 5, 70}) {
      Tensor logits = Sample<double>({60'000 / width, width});
      logits.mutable_values<double>()[0] = -kInfinity;
      logits.mutable_values<double>()[100] = kNan;
      logits.mutable_values<double>()[200] = 1e30;
      EXPECT_TRUE(Near(Apply(op, {narrowed(logits)}), narrowed(Apply(op, {logits}))))
          << op << width;
    }
  }
}

TEST(Histogram, FindsTheExactBinNextToEveryEdge) {
  for (const EqualBins& edges :
       {EqualBins(0, 1, 100), EqualBins(-3.3F, 7.7F, 1000), EqualBins(1e6F, 1e6F + 1, 7),
        EqualBins(-3e38F, 3e38F, 50), EqualBins(0, 1e-38F, 3), EqualBins(-kInfinity, 0, 4)}) {
    std::vector<float> values = {-kInfinity, kInfinity, -3.4e38F, 3.4e38F};
    for (int bin = 0; bin <= edges.last + 1 && std::isfinite(edges.width); ++bin) {
      auto below = static_cast<float>(edges.low + bin * edges.width);
      float above = below;
      // Each has a vector to itself, so that no neighbour's doubt sends it the exact way.
      for (int step = 0; step < 6; ++step) {
        values.insert(values.end(), 16, below = std::nextafter(below, -kInfinity));
        values.insert(values.end(), 16, std::exchange(above, std::nextafter(above, kInfinity)));
      }
    }
    std::ranges::rotate(values, values.begin() + 4);
    values.insert(values.end(), 13, 0);
    std::vector<int32_t> want(values.size());
    std::ranges::transform(values, want.begin(), [&](float value) { return edges.Of(value); });
    ForEachSimdTarget([&] {
      std::vector<int32_t> got(values.size());
      edges.Find(values.data(), std::ssize(values), got.data());
      EXPECT_TRUE(got == want) << edges.low << " to " << edges.high;
    });
  }
}

TEST(Histogram, CountsLargeInputs) {
  Tensor values = Sample({300'007});
  for (const int bins : {16, 2048}) {
    std::vector<int32_t> want(bins);
    for (const float value : values.values<float>())
      ++want[std::min(static_cast<int>(value + 8) * (bins / 16), bins - 1)];
    EXPECT_EQ(Apply("HistogramFixedWidth", {values, Tensor::Of({-8.F, 8.F}), Tensor::Scalar(bins)}),
              Tensor::Of(want));
  }
  Tensor spoiled(DType::kFloat32, {5000});
  spoiled.mutable_values<float>()[1234] = kNan;
  EXPECT_EQ(Apply("HistogramFixedWidth", {spoiled, Tensor::Of({0.F, 1.F}), Tensor::Scalar(1)}),
            Tensor::Of({5000}));
  ForEachSimdTarget([&] {
    EXPECT_TRUE(Fails(
        [&] { Apply("HistogramFixedWidth", {spoiled, Tensor::Of({0.F, 1.F}), Tensor::Scalar(4)}); },
        "NaN"));
  });
}

// The expected values are TensorFlow's.
TEST(BatchNorm, UsesTheBatchOrTheGivenStatistics) {
  const std::vector<Tensor> inputs = {Tensor::Of<float>({0, 1, 2, 3, 4, 5}, {1, 2, 3, 1}),
                                      Tensor::Of({1.F, 2.F}), Tensor::Of({0.F, 1.F}),
                                      Tensor::Of({3.F, 4.F}), Tensor::Of({5.F, 6.F})};
  const auto trained = RunOp("FusedBatchNormV3", inputs,
                             {{"data_format", "NCHW"}, {"exponential_avg_factor", 0.25}});
  EXPECT_TRUE(Near(trained[0], Tensor::Of({-1.224653F, 0.F, 1.224653F, -1.449306F, 1.F, 3.449306F},
                                          {1, 2, 3, 1})));
  EXPECT_TRUE(Near(trained[1], Tensor::Of({2.5F, 4.F})));
  EXPECT_TRUE(Near(trained[2], Tensor::Of({4.F, 4.75F})));
  EXPECT_TRUE(Near(
      Apply("FusedBatchNormV3", inputs, {{"data_format", "NCHW"}, {"is_training", false}}),
      Tensor::Of({-1.341627F, -0.894418F, -0.447209F, 0.18351F, 1.F, 1.81649F}, {1, 2, 3, 1})));
  EXPECT_TRUE(Fails([&] { Apply("FusedBatchNormV3", inputs); }, "scale must have the shape [1]"));
}

}  // namespace
}  // namespace coppice
