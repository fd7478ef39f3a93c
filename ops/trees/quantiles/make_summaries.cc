#include <algorithm>
#include <cmath>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/trees/quantiles/summary_tensor.h"

namespace coppice {
namespace {

constexpr double kSummariesCost = 50;

/// Copies the rows of positive weight to the start of `buffer`. One weight serves for all rows.
std::span<WeightedValue> Weigh(std::span<const float> values, std::span<const float> weights,
                               std::span<WeightedValue> buffer) {
  size_t count = 0;
  for (size_t row = 0; row < values.size(); ++row) {
    const float weight = weights[weights.size() == 1 ? 0 : row];
    if (weight <= 0) continue;
    if (std::isnan(values[row])) Fail("float_values must not hold NaN, as row {} does", +row);
    buffer[count++] = {values[row], weight};
  }
  return buffer.first(count);
}

void MakeSummaries(Context& context) {
  const int features = context.output_count();
  const Tensor& weights = context.input(features);
  RequireRank(context.input(features + 1).shape(), 0, "epsilon");
  const float epsilon = context.input(features + 1).item<float>();
  if (features == 0) return;
  const int64_t rows = context.input(0).size();
  Require(weights.size() == rows || weights.size() == 1, "expected 1 or {} example_weights, got {}",
          rows, weights.size());

  QuantileStream stream(epsilon, rows + 1, context.scratch());
  const int64_t length = stream.run_length();
  const auto buffer = context.Scratch<WeightedValue>(rows);
  for (int feature = 0; feature < features; ++feature) {
    context.CheckInterrupt();
    const Tensor& values = context.input(feature);
    Require(values.shape() == Shape{rows}, "all float_values must have the shape [{}], got {}",
            rows, values.shape());
    const auto kept = Weigh(values.values<float>(), weights.values<float>(), buffer);
    const auto run = [&](int64_t index) {
      return kept.subspan(index * length, std::min(length, std::ssize(kept) - index * length));
    };
    const int64_t runs = Context::BlockCount(std::ssize(kept), length);
    const int64_t runs_per_block = Context::BlockSize(kSummariesCost * static_cast<double>(length));
    context.ForEachBlock(runs, runs_per_block, [&](Block block) {
      for (int64_t i = block.begin; i < block.end; ++i)
        std::ranges::sort(run(i), {}, &WeightedValue::value);
    });
    for (int64_t i = 0; i < runs; ++i) stream.AddSorted(run(i));
    OutputSummary(context, feature, stream.Finish());
  }
}

}  // namespace

void RegisterMakeQuantileSummaries(Registry& registry) {
  registry.Add({
      .name = "BoostedTreesMakeQuantileSummaries",
      .summary = "For each feature, some of its weighted values with bounds on their ranks.",
      .inputs = "float_values: num_features * float32, example_weights: float32, epsilon: float32",
      .outputs = "summaries: num_features * float32",
      .attrs = "num_features: int >= 0",
      .cost = kSummariesCost,
      .shape = SummariesShape,
      .run = MakeSummaries,
  });
}

}  // namespace coppice
