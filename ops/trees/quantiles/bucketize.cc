#include <algorithm>
#include <array>
#include <vector>

#include "coppice/op.h"
#include "ops/common/indices.h"

namespace coppice {
namespace {

constexpr double kBucketizeCost = 3;

/// False if a boundary is NaN.
bool IsRising(std::span<const float> boundaries) {
  return std::ranges::adjacent_find(boundaries, [](float a, float b) { return !(a <= b); }) ==
         boundaries.end();
}

/// Binary searches without branches, several at a time so that their loads overlap. They never look
/// at the last boundary, which caps the bucket.
template <int Count>
void Search(std::span<const float> boundaries, const float* values, int32_t* buckets) {
  std::array<size_t, Count> found{};
  for (size_t left = boundaries.size(); left > 1; left -= left / 2) {
    const size_t half = left / 2;
    const float* probes = &boundaries[half - 1];
#pragma GCC unroll 8
    for (int i = 0; i < Count; ++i) {
      found[i] += half & -size_t{probes[found[i]] < values[i]};
      // Keeps g++ from packing the positions into vectors, which it must unpack for every load.
      asm("" : "+r"(found[i]));
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < Count; ++i) buckets[i] = static_cast<int32_t>(found[i]);
}

void BucketizeRising(std::span<const float> boundaries, std::span<const float> values,
                     int32_t* buckets) {
  constexpr int kAtOnce = 8;
  size_t i = 0;
  for (; i + kAtOnce <= values.size(); i += kAtOnce)
    Search<kAtOnce>(boundaries, &values[i], buckets + i);
  for (; i < values.size(); ++i) Search<1>(boundaries, &values[i], buckets + i);
}

/// Probes where TensorFlow does, which decides the answer if the boundaries are out of order.
void BucketizeAny(std::span<const float> boundaries, std::span<const float> values,
                  int32_t* buckets) {
  for (const float value : values) {
    size_t first = 0;
    for (size_t left = boundaries.size(); left > 0;) {
      const size_t above = boundaries[first + left / 2] < value ? 1 : 0;
      first += (left / 2 + 1) & -above;
      left = (left - above) / 2;
    }
    *buckets++ = static_cast<int32_t>(first > 0 && first == boundaries.size() ? first - 1 : first);
  }
}

Kernel MakeBucketize(const NodeInfo& node) {
  const int features = node.output_count();
  std::vector<uint8_t> known_rising(features);
  for (int i = 0; i < features; ++i) {
    const Tensor* boundaries = node.constant(features + i);
    known_rising[i] = boundaries != nullptr && IsRising(boundaries->values<float>()) ? 1 : 0;
  }
  return [features, known_rising](Context& context) {
    for (int i = 0; i < features; ++i) {
      RequireRank(context.input(i).shape(), 1, "float_values");
      RequireRank(context.input(features + i).shape(), 1, "bucket_boundaries");
      const auto values = context.input(i).values<float>();
      const auto boundaries = context.input(features + i).values<float>();
      int32_t* buckets = context.Allocate<int32_t>(i, context.input(i).shape()).data();
      // A few values do not pay for looking at every boundary.
      const bool rising =
          known_rising[i] != 0 || (values.size() * 8 > boundaries.size() && IsRising(boundaries));
      context.ForEachBlock(
          std::ssize(values), Context::BlockSize(kBucketizeCost), [&](Block block) {
            const auto part = values.subspan(block.begin, block.end - block.begin);
            (rising ? BucketizeRising : BucketizeAny)(boundaries, part, buckets + block.begin);
          });
    }
  };
}

void BucketsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const auto features = static_cast<int>(outputs.size());
  for (int i = 0; i < features; ++i) {
    RequireRank(node.input(i).shape, 1, "float_values");
    RequireRank(node.input(features + i).shape, 1, "bucket_boundaries");
    outputs[i].shape = {node.input(i).shape[0]};
  }
}

bool RowsOfValues(const NodeInfo& node) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.by_row(i) != (i < node.output_count())) return false;
  }
  return true;
}

}  // namespace

void RegisterBoostedTreesBucketize(Registry& registry) {
  registry.Add({
      .name = "BoostedTreesBucketize",
      .summary = "For each value, the index of its feature's first boundary that is not below it, "
                 "or else of the last.",
      .inputs = "float_values: num_features * float32, bucket_boundaries: num_features * float32",
      .outputs = "buckets: num_features * int32",
      .attrs = "num_features: int >= 0",
      .cost = kBucketizeCost,
      .shape = BucketsShape,
      .rows = RowsOfValues,
      .kernel = MakeBucketize,
  });
}

}  // namespace coppice
