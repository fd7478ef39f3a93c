#include "ops/array/move.h"
#include "ops/array/sizes.h"

namespace coppice {
namespace {

constexpr double kPartitionCost = 2;

/// The shape of the slice of `data` that goes with one of the `labels`.
Shape SliceShape(const Shape& data, const Shape& labels) {
  if (!data.has_rank() || !labels.has_rank()) return Shape::Unknown();
  Require(labels.rank() <= data.rank() && labels.IsCompatibleWith(data.First(labels.rank())),
          "the data's shape must begin with {}, got {}", labels, data);
  return data.From(labels.rank());
}

void DynamicPartition(Context& context) {
  const Tensor& data = context.input(0);
  const Tensor& partitions = context.input(1);
  const Shape slice = SliceShape(data.shape(), partitions.shape());
  const int count = context.output_count();
  const auto lengths = context.Scratch<int64_t>(count);
  std::ranges::fill(lengths, 0);
  for (const int32_t part : partitions.values<int32_t>()) {
    Require(0 <= part && part < count, "a partition must be in [0, {}), got {}", count, part);
    ++lengths[part];
  }
  const auto ends = context.Scratch<std::byte*>(count);
  for (int i = 0; i < count; ++i)
    ends[i] = context.Allocate(i, slice.WithInserted(0, lengths[i])).mutable_data();
  const int64_t size = BytesFrom(data, partitions.rank());
  const std::byte* from = data.data();
  for (const int32_t part : partitions.values<int32_t>()) {
    ends[part] = std::copy_n(from, size, ends[part]);
    from += size;
  }
}

void PartitionShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape slice = SliceShape(node.input(0).shape, node.input(1).shape);
  for (ValueType& output : outputs) output.shape = slice.WithInserted(0, Shape::kUnknown);
}

void DynamicStitch(Context& context) {
  const int count = context.input_count() / 2;
  Shape slice = Shape::Unknown();
  int64_t rows = 0;
  for (int i = 0; i < count; ++i) {
    slice =
        MergeShapes(slice, SliceShape(context.input(count + i).shape(), context.input(i).shape()));
    for (const int64_t index : context.input(i).values<int32_t>()) {
      Require(index >= 0, "an index cannot be negative, got {}", index);
      rows = std::max(rows, index + 1);
    }
  }
  Tensor& output = context.Allocate(0, slice.WithInserted(0, rows));
  FillWithZeros(output);
  const int64_t size = BytesFrom(output, 1);
  for (int i = 0; i < count; ++i) {
    const std::byte* from = context.input(count + i).data();
    for (const int32_t index : context.input(i).values<int32_t>()) {
      std::copy_n(from, size, output.mutable_data() + index * size);
      from += size;
    }
  }
}

void StitchShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const int count = node.input_count() / 2;
  Shape slice = Shape::Unknown();
  for (int i = 0; i < count; ++i)
    slice = MergeShapes(slice, SliceShape(node.input(count + i).shape, node.input(i).shape));
  outputs[0].shape = slice.WithInserted(0, Shape::kUnknown);
}

}  // namespace

void RegisterPartition(Registry& registry) {
  registry.Add({
      .name = "DynamicPartition",
      .summary = "Deals the slices of a tensor out to the outputs that their partitions name.",
      .inputs = "data: T, partitions: int32",
      .outputs = "outputs: num_partitions * T",
      .attrs = "num_partitions: int >= 1, T: type",
      .cost = kPartitionCost,
      .shape = PartitionShape,
      .run = DynamicPartition,
  });
  Op stitch = {
      .name = "DynamicStitch",
      .summary =
          "Puts slices of several tensors in the rows that their indices name; the last wins.",
      .inputs = "indices: N * int32, data: N * T",
      .outputs = "merged: T",
      .attrs = "N: int >= 1, T: type",
      .cost = kPartitionCost,
      .shape = StitchShape,
      .run = DynamicStitch,
  };
  registry.Add(stitch);
  stitch.name = "ParallelDynamicStitch";
  stitch.summary = "Puts slices of several tensors in the distinct rows that their indices name.";
  registry.Add(stitch);
}

}  // namespace coppice
