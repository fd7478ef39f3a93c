#include <algorithm>
#include <array>

#include "coppice/op.h"
#include "ops/trees/growing/cell_offsets.h"
#include "ops/trees/growing/row_gradients.h"

namespace coppice {
namespace {

constexpr double kStatsCost = 0.7;

/// A chunk's rows take the features in turn. They are enough to pay for bringing a feature's table
/// into the first-level cache, and few enough to stay in the second.
constexpr int64_t kChunkRows = 32'768;

/// What is the same for every feature of a chunk's rows.
struct Chunk {
  void Load(const RowGradients& rows, int64_t begin, int64_t count, int64_t buckets) const {
    // These loops have no branch, so that they take vectors.
    const int32_t* const nodes = &rows.node_ids[begin];
    const auto node_count = static_cast<uint32_t>(rows.node_count);
    uint32_t strays = 0;
    for (int64_t i = 0; i < count; ++i) {
      const auto node = static_cast<uint32_t>(nodes[i]);
      strays += node < node_count ? 0 : 1;
      first_cells[i] = node * static_cast<uint32_t>(buckets);
    }
    // This fails at the first, and names it.
    for (int64_t i = 0; strays > 0 && i < count; ++i) rows.NodeOf(begin + i);
    const float* const gradients = &rows.gradients[begin * rows.gradient_width];
    const float* const hessians = &rows.hessians[begin * rows.hessian_width];
    if (rows.stats == 2) {
      for (int64_t i = 0; i < count; ++i) pairs[i] = {gradients[i], hessians[i]};
      return;
    }
    for (int64_t i = 0; i < count; ++i)
      pairs[i] = {gradients[i * rows.gradient_width], hessians[i * rows.hessian_width]};
  }

  /// Where the histogram of each row's node starts in a feature's table.
  uint32_t* first_cells;
  GradientPair<float>* pairs;
};

[[noreturn]] void FailBucket(std::span<const int32_t> buckets, int64_t count) {
  const auto [least, most] = std::ranges::minmax(buckets);
  Fail("buckets must be in [0, {}), got {}", count, least < 0 ? least : most);
}

/// Adds `count` rows of a chunk, whose buckets are the first of `buckets`, to a feature's table.
void AddFeature(Chunk chunk, int64_t count, std::span<const int32_t> buckets, int64_t bucket_count,
                HistogramCell* table) {
  constexpr int64_t kStep = 128;
  constexpr int64_t kPerCacheLine = 16;
  // Among so many scattered updates the processor does not read far enough ahead by itself.
  constexpr int64_t kAhead = 1024;
  alignas(64) std::array<CellOffset, kStep> offsets;
  for (int64_t row = 0; row < count; row += kStep) {
    if (row + kAhead + kStep <= std::ssize(buckets)) {
#pragma GCC unroll 16
      for (int64_t i = 0; i < kStep; i += kPerCacheLine)
        __builtin_prefetch(&buckets[row + kAhead + i]);
    }
    const int64_t size = std::min(kStep, count - row);
    if (!FindCellOffsets(chunk.first_cells + row, &buckets[row], size,
                         static_cast<uint32_t>(bucket_count), offsets.data())) {
      FailBucket(buckets.subspan(row, size), bucket_count);
    }
    AddToHistogram(offsets.data(), size, chunk.pairs + row, table);
  }
}

void MakeStatsSummary(Context& context, HistogramSize size) {
  constexpr int kFirstFeature = 3;
  const RowGradients rows(context, size);
  const int64_t features = context.input_count() - kFirstFeature;
  for (int i = kFirstFeature; i < context.input_count(); ++i)
    RequireRows(context.input(i).shape(), 1, rows.rows(), "a bucketized feature");
  Require(rows.rows() == 0 || (rows.gradient_width > 0 && rows.hessian_width > 0),
          "gradients and hessians must have a column, got the shapes {} and {}",
          context.input(1).shape(), context.input(2).shape());
  const auto summary = context.Allocate<float>(0, {features, size.nodes, size.buckets, 2});
  const int64_t table_size = size.nodes * size.buckets;
  Require(table_size <= int64_t{UINT32_MAX / sizeof(HistogramCell)},
          "a feature cannot have {} cells", table_size);
  const auto tables = context.Scratch<HistogramCell>(features * table_size);

  // Threads share out the features, not the rows. Each cell is then summed in row order, as in
  // TensorFlow, and the result does not depend on the blocks.
  const int64_t features_per_block =
      std::max(Context::BlockCount(features, context.workers()),
               Context::BlockSize(kStatsCost * static_cast<double>(rows.rows() + table_size)));
  const int64_t chunk_rows = std::min(kChunkRows, rows.rows());
  const int64_t blocks = Context::BlockCount(features, features_per_block);
  const auto first_cells = context.Scratch<uint32_t>(blocks * chunk_rows);
  const auto pairs = context.Scratch<GradientPair<float>>(blocks * chunk_rows);
  context.ForEachBlock(features, features_per_block, [&](Block block) {
    const Chunk chunk{first_cells.data() + block.index * chunk_rows,
                      pairs.data() + block.index * chunk_rows};
    const auto cells =
        tables.subspan(block.begin * table_size, (block.end - block.begin) * table_size);
    std::ranges::fill(cells, HistogramCell{});
    for (int64_t begin = 0; begin < rows.rows(); begin += chunk_rows) {
      context.CheckInterrupt();
      const int64_t count = std::min(chunk_rows, rows.rows() - begin);
      chunk.Load(rows, begin, count, size.buckets);
      for (int64_t feature = block.begin; feature < block.end; ++feature) {
        const Tensor& buckets = context.input(kFirstFeature + static_cast<int>(feature));
        AddFeature(chunk, count, buckets.values<int32_t>().subspan(begin), size.buckets,
                   &tables[feature * table_size]);
      }
    }
    float* out = &summary[2 * block.begin * table_size];
    for (const HistogramCell& cell : cells) {
      *out++ = static_cast<float>(cell.gradient);
      *out++ = static_cast<float>(cell.hessian);
    }
  });
}

void StatsSummaryShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const HistogramSize size(node);
  StatCount(node);
  for (int i = node.first_input("bucketized_features_list"); i < node.input_count(); ++i)
    RequireRows(node.input(i).shape, 1, node.input(0).shape[0], "a bucketized feature");
  outputs[0].shape = {node.attr<int64_t>("num_features"), size.nodes, size.buckets, 2};
}

}  // namespace

void RegisterStatsSummary(Registry& registry) {
  registry.Add({
      .name = "BoostedTreesMakeStatsSummary",
      .summary = "The sums of gradients and of hessians by feature, node and bucket.",
      .inputs = "node_ids: int32, gradients: float32, hessians: float32, "
                "bucketized_features_list: num_features * int32",
      .outputs = "stats_summary: float32",
      .attrs = "max_splits: int >= 1, num_buckets: int >= 1, num_features: int >= 1",
      .cost = kStatsCost,
      .shape = StatsSummaryShape,
      .kernel = WithHistogramSize<MakeStatsSummary>,
  });
}

}  // namespace coppice
