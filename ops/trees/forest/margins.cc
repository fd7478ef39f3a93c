#include "ops/trees/forest/margins.h"

#include "ops/trees/forest/worker_scratch.h"

namespace coppice::forests {
namespace {

std::variant<LaneLayout, StepLayout> RowLayout(const FlatForest& forest, const Channels& channels) {
  if (LaneLayout::Suits(forest, channels)) return LaneLayout(forest, channels);
  return StepLayout(forest, channels);
}

double QuantizingNanoseconds(const Channels& channels) {
  double total = 10 + 2.0 * static_cast<double>(channels.scales.size());
  for (const CategoryFeature& feature : channels.category_features) {
    total += 3 + 0.5 * static_cast<double>(feature.channels.size()) /
                     static_cast<double>(feature.slot_count());
  }
  return total;
}

}  // namespace

Margins::Margins(FlatForest forest, DType dtype)
    : forest_(std::move(forest)),
      channels_(forest_, dtype),
      row_layout_(RowLayout(forest_, channels_)),
      row_nanoseconds_(QuantizingNanoseconds(channels_) +
                       std::visit([](const auto& one) { return one.nanoseconds(); }, row_layout_)),
      block_nanoseconds_(BlockLayout::Nanoseconds(forest_, channels_)) {}

double Margins::nanoseconds() const {
  return std::min(row_nanoseconds_, block_nanoseconds_ / BlockLayout::kMostRows);
}

void Margins::Compute(Context& context, const Features& features, int64_t rows) const {
  const auto worth_a_block = [&](int64_t count) {
    return static_cast<double>(count) * row_nanoseconds_ > block_nanoseconds_;
  };
  int64_t in_blocks = 0;
  if (worth_a_block(rows) && worth_a_block(BlockLayout::Rows())) {
    const int64_t left_over = rows % BlockLayout::Rows();
    in_blocks = worth_a_block(left_over) ? rows : rows - left_over;
  }
  forest_.base().Visit([&]<typename V>(const V* /*base*/) {
    V* out = context.Allocate<V>(0, {rows, forest_.output_count()}).data();
    if (in_blocks > 0) ComputeBlocks(context, features, in_blocks, out);
    std::visit(
        [&](const auto& layout) {
          ComputeRows(context, layout, features, in_blocks, rows - in_blocks, out);
        },
        row_layout_);
  });
}

template <typename V>
void Margins::ComputeBlocks(const RunContext& context, const Features& features, int64_t rows,
                            V* out) const {
  std::call_once(block_layout_made_,
                 [&] { block_layout_ = std::make_unique<BlockLayout>(forest_, channels_); });
  const BlockLayout& layout = *block_layout_;
  const int64_t size = BlockLayout::Rows();
  const int64_t words = size / 64;
  const int64_t outputs = forest_.output_count();
  const int64_t task_size = size * RunContext::BlockSize(block_nanoseconds_);
  const bool several = rows > task_size;
  const WorkerScratch<uint64_t> conditions(context, several, layout.condition_count * words);
  const WorkerScratch<uint64_t> masks(context, several, layout.mask_count * words);
  const WorkerScratch<V> all_sums(context, several, outputs * size);
  context.ForEachBlock(rows, task_size, [&](Block task) {
    V* sums = all_sums[task];
    const BlockScratch scratch = {conditions[task], masks[task], sums};
    for (int64_t first = task.begin; first < task.end; first += size) {
      const int64_t count = std::min(size, task.end - first);
      FindConditions(channels_, layout, features, first, count, scratch);
      for (int64_t i = 0; i < outputs; ++i)
        std::fill_n(sums + i * size, size, forest_.base().data<V>()[i]);
      AddTrees(layout, scratch);
      for (int64_t i = 0; i < outputs; ++i) {
        for (int64_t row = 0; row < count; ++row)
          out[(first + row) * outputs + i] = sums[i * size + row];
      }
    }
  });
}

template <typename Layout, typename V>
void Margins::ComputeRows(const RunContext& context, const Layout& layout, const Features& features,
                          int64_t first_row, int64_t rows, V* out) const {
  const int64_t task_size = RunContext::BlockSize(row_nanoseconds_);
  const WorkerScratch<uint8_t> bytes(context, rows > task_size, channels_.row_bytes());
  const WorkerScratch<uint8_t> scratch(context, rows > task_size, layout.scratch_bytes());
  context.ForEachBlock(rows, task_size, [&](Block task) {
    for (int64_t row = first_row + task.begin; row < first_row + task.end; ++row) {
      V* outputs = out + row * forest_.output_count();
      std::copy_n(forest_.base().data<V>(), forest_.output_count(), outputs);
      QuantizeRow(channels_, features, row, bytes[task]);
      layout.AddLeaves(bytes[task], scratch[task], outputs);
    }
  });
}

}  // namespace coppice::forests
