#include <algorithm>
#include <cmath>
#include <string>

#include "ops/math/axis.h"
#include "ops/math/types.h"

namespace coppice {
namespace {

struct Settings {
  explicit Settings(const NodeInfo& node)
      : epsilon(static_cast<float>(node.attr<double>("epsilon"))),
        update_rate(static_cast<float>(node.attr<double>("exponential_avg_factor"))),
        channels_first(node.attr<std::string>("data_format").starts_with("NC")),
        is_training(node.attr<bool>("is_training")) {}

  int ChannelAxis(const Shape& x) const {
    Require(x.rank() == 4 || x.rank() == 5, "x must have rank 4 or 5, got the shape {}", x);
    return channels_first ? 1 : x.rank() - 1;
  }

  float epsilon;
  float update_rate;
  bool channels_first;
  bool is_training;
};

/// Calls `visit(channel, position)` for each element in order.
template <typename Visit>
void ForEachElement(const AlongAxis& sizes, const Visit& visit) {
  if (sizes.length == 0 || sizes.inner == 0) return;
  int64_t position = 0;
  for (int64_t o = 0; o < sizes.outer; ++o) {
    for (int64_t channel = 0; channel < sizes.length; ++channel) {
      for (int64_t i = 0; i < sizes.inner; ++i) visit(channel, position++);
    }
  }
}

void Measure(const Context& context, const float* x, const AlongAxis& sizes, std::span<float> mean,
             std::span<float> variance) {
  const auto sums = context.Scratch<double>(sizes.length);
  const auto average = [&](std::span<float> result, const auto& term) {
    std::ranges::fill(sums, 0);
    ForEachElement(sizes, [&](int64_t c, int64_t at) { sums[c] += term(c, x[at]); });
    for (int64_t c = 0; c < sizes.length; ++c)
      result[c] = static_cast<float>(sums[c] / static_cast<double>(sizes.outer * sizes.inner));
  };
  average(mean, [](int64_t /*c*/, double value) { return value; });
  average(variance, [&](int64_t c, double value) { return (value - mean[c]) * (value - mean[c]); });
}

void BatchNorm(Context& context, const Settings& settings) {
  const Tensor& input = context.input(0);
  const AlongAxis sizes = Along(input.shape(), settings.ChannelAxis(input.shape()));
  const Shape channels = {sizes.length};
  const auto per_channel = [&](int index, std::string_view name, bool is_needed) {
    const Tensor& given = context.input(index);
    RequireRank(given.shape(), 1, name);
    Require(!is_needed || given.shape() == channels, "{} must have the shape {}, got {}", name,
            channels, given.shape());
    return given.values<float>();
  };
  const bool has_history = !settings.is_training || settings.update_rate != 1;
  const auto scale = per_channel(1, "scale", true);
  const auto offset = per_channel(2, "offset", true);
  const auto old_mean = per_channel(3, "mean", has_history);
  const auto old_variance = per_channel(4, "variance", has_history);

  const float* x = input.values<float>().data();
  float* y = context.Allocate<float>(0, input.shape()).data();
  const auto new_mean = context.Allocate<float>(1, channels);
  const auto new_variance = context.Allocate<float>(2, channels);
  const auto mean = context.Allocate<float>(3, channels);
  const auto variance = context.Allocate<float>(4, channels);
  context.Allocate<float>(5, {})[0] = 0;

  if (settings.is_training) {
    Measure(context, x, sizes, mean, variance);
    const auto count = static_cast<float>(sizes.outer * sizes.inner);
    const float unbias = count / std::max(count - 1, 1.F);
    const auto update = [&](std::span<const float> old, int64_t c, float value) {
      return has_history ? (1 - settings.update_rate) * old[c] + settings.update_rate * value
                         : value;
    };
    for (int64_t c = 0; c < sizes.length; ++c) {
      new_mean[c] = update(old_mean, c, mean[c]);
      new_variance[c] = update(old_variance, c, variance[c] * unbias);
    }
  } else {
    for (const auto out : {mean, new_mean}) std::ranges::copy(old_mean, out.begin());
    for (const auto out : {variance, new_variance}) std::ranges::copy(old_variance, out.begin());
  }

  const auto factor = context.Scratch<float>(sizes.length);
  for (int64_t c = 0; c < sizes.length; ++c)
    factor[c] = scale[c] / std::sqrt(variance[c] + settings.epsilon);
  ForEachElement(sizes,
                 [&](int64_t c, int64_t at) { y[at] = (x[at] - mean[c]) * factor[c] + offset[c]; });
}

Kernel MakeBatchNorm(const NodeInfo& node) {
  return [settings = Settings(node)](Context& context) { BatchNorm(context, settings); };
}

void BatchNormShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& x = node.input(0).shape;
  outputs[0].shape = x;
  for (ValueType& output : outputs.subspan(1, 4))
    output.shape = {x.has_rank() ? x[Settings(node).ChannelAxis(x)] : Shape::kUnknown};
  outputs[5].shape = {};
}

}  // namespace

void RegisterBatchNorm(Registry& registry) {
  registry.Add({
      .name = "FusedBatchNormV3",
      .summary = "Standardizes each channel, by the given mean and variance or in training by its "
                 "own, then scales and shifts it.",
      .inputs = "x: T, scale: U, offset: U, mean: U, variance: U",
      .outputs = "y: T, batch_mean: U, batch_variance: U, reserve_space_1: U, reserve_space_2: U, "
                 "reserve_space_3: U",
      .attrs =
          "T: float16 | float32, U: float32, epsilon: float = 0.0001, exponential_avg_factor: "
          "float = 1, "
          "data_format: 'NHWC' | 'NCHW' | 'NDHWC' | 'NCDHW' = 'NHWC', is_training: bool = true",
      .cost = 2,
      .shape = BatchNormShape,
      .kernel = MakeBatchNorm,
      .expand = Widen,
  });
}

}  // namespace coppice
