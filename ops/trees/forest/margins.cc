#include "ops/trees/forest/margins.h"

#include <algorithm>
#include <utility>

#include "ops/trees/forest/worker_scratch.h"

namespace coppice::forests {

/// Some rows of a batch, whose outputs hold the base so far.
struct Margins::Rows {
  void* OutputsOf(int64_t row) const { return outputs + (first + row) * row_bytes; }

  const RunContext& context;
  const Features& features;
  int64_t first;
  int64_t count;
  std::byte* outputs;
  int64_t row_bytes;
};

Margins::Margins(FlatForest forest, DType dtype)
    : forest_(std::move(forest)),
      channels_(forest_, dtype),
      costs_{LaneLayout::RowCost(forest_, channels_), StepLayout::RowCost(forest_, channels_),
             StepLayout::TileCost(forest_, channels_), BlockLayout::BlockCost(forest_, channels_)},
      for_one_row_(cost(Method::kLanes)(1) < cost(Method::kSteps)(1) ? Method::kLanes
                                                                     : Method::kSteps) {
  // A service's first request should not wait for this.
  if (for_one_row_ == Method::kLanes) {
    Get(lanes_);
  } else {
    Get(steps_);
  }
}

template <typename Layout>
const Layout& Margins::Get(Lazy<Layout>& lazy) const {
  std::call_once(lazy.made, [&] { lazy.layout = std::make_unique<Layout>(forest_, channels_); });
  return *lazy.layout;
}

Method Margins::Fastest(int64_t rows) const {
  if (rows <= 1) return for_one_row_;
  return std::ranges::min(kMethods, {}, [&](Method method) { return cost(method)(rows); });
}

double Margins::nanoseconds() const {
  constexpr int64_t kRows = 4096;
  return cost(Fastest(kRows))(kRows) / kRows;
}

Margins::Rows Margins::Allocate(Context& context, const Features& features, int64_t rows) const {
  const int64_t width = forest_.output_count();
  return forest_.base().Visit([&]<typename V>(const V* base) -> Rows {
    V* outputs = context.Allocate<V>(0, {rows, width}).data();
    if (width == 1) {
      std::fill_n(outputs, rows, *base);
    } else {
      for (int64_t row = 0; row < rows; ++row) std::copy_n(base, width, outputs + row * width);
    }
    return {context,
            features,
            0,
            rows,
            reinterpret_cast<std::byte*>(outputs),
            width * int64_t{sizeof(V)}};
  });
}

void Margins::Compute(Context& context, const Features& features, int64_t rows) const {
  Rows part = Allocate(context, features, rows);
  Method method = Fastest(rows);
  // The few rows after the last full block may be better off without one.
  if (method == Method::kBlocks) {
    const int64_t rest = rows % cost(method).group;
    if (rest > 0 && Fastest(rest) != method) {
      part.count = rows - rest;
      Add(method, part);
      part.first = std::exchange(part.count, rest);
      method = Fastest(rest);
    }
  }
  Add(method, part);
}

void Margins::Compute(Method method, Context& context, const Features& features,
                      int64_t rows) const {
  Add(method, Allocate(context, features, rows));
}

void Margins::Add(Method method, const Rows& rows) const {
  if (rows.count == 0) return;
  switch (method) {
    case Method::kLanes:
      return AddByLanes(rows);
    case Method::kSteps:
      return AddBySteps(rows);
    case Method::kTiles:
      return AddByTiles(rows);
    case Method::kBlocks:
      return forest_.base().Visit([&]<typename V>(const V* /*base*/) { AddByBlocks<V>(rows); });
  }
}

void Margins::AddByLanes(const Rows& rows) const {
  const LaneLayout& layout = Get(lanes_);
  const int64_t task_size = RunContext::BlockSize(cost(Method::kLanes).per_row);
  const WorkerScratch<uint8_t> bytes(rows.context, rows.count > task_size, channels_.row_bytes());
  const WorkerScratch<uint8_t> scratch(rows.context, rows.count > task_size,
                                       layout.scratch_bytes());
  rows.context.ForEachBlock(rows.count, task_size, [&](Block task) {
    for (int64_t row = task.begin; row < task.end; ++row) {
      QuantizeRow(channels_, rows.features, rows.first + row, bytes[task]);
      layout.AddLeaves(bytes[task], scratch[task], rows.OutputsOf(row));
    }
  });
}

void Margins::AddBySteps(const Rows& rows) const {
  const StepLayout& layout = Get(steps_);
  const int64_t task_size = RunContext::BlockSize(cost(Method::kSteps).per_row);
  const WorkerScratch<uint8_t> scratch(rows.context, rows.count > task_size,
                                       layout.scratch_bytes(1));
  rows.context.ForEachBlock(rows.count, task_size, [&](Block task) {
    for (int64_t row = task.begin; row < task.end; ++row)
      layout.AddRow(rows.features, rows.first + row, row + 1 == task.end, scratch[task],
                    rows.OutputsOf(row));
  });
}

void Margins::AddByTiles(const Rows& rows) const {
  const StepLayout& layout = Get(steps_);
  const Cost& tiles = cost(Method::kTiles);
  // A row's sum does not depend on its tile, so the rows can be shared out among the workers.
  const int64_t share = std::max(RunContext::BlockCount(rows.count, rows.context.workers()),
                                 RunContext::BlockSize(tiles.per_row));
  const int64_t size = std::min({tiles.group, share, rows.count});
  const int64_t task_size = size * RunContext::BlockSize(tiles(size));
  const WorkerScratch<uint8_t> scratch(rows.context, rows.count > task_size,
                                       layout.scratch_bytes(size));
  rows.context.ForEachBlock(rows.count, task_size, [&](Block task) {
    for (int64_t row = task.begin; row < task.end; row += size) {
      layout.AddTiles(rows.features, rows.first + row, std::min(size, task.end - row),
                      scratch[task], rows.OutputsOf(row));
    }
  });
}

template <typename V>
void Margins::AddByBlocks(const Rows& rows) const {
  const BlockLayout& layout = Get(blocks_);
  const int64_t size = BlockLayout::Rows();
  const int64_t words = size / 64;
  const int64_t width = forest_.output_count();
  const int64_t task_size = size * RunContext::BlockSize(cost(Method::kBlocks)(size));
  const bool several = rows.count > task_size;
  const WorkerScratch<uint64_t> conditions(rows.context, several, layout.condition_count * words);
  const WorkerScratch<uint64_t> masks(rows.context, several, layout.mask_count * words);
  const WorkerScratch<V> all_sums(rows.context, several, width * size);
  rows.context.ForEachBlock(rows.count, task_size, [&](Block task) {
    V* sums = all_sums[task];
    for (int64_t first = task.begin; first < task.end; first += size) {
      const int64_t count = std::min(size, task.end - first);
      const BlockScratch scratch = {conditions[task], masks[task], sums,
                                    static_cast<size_t>(count)};
      FindConditions(channels_, layout, rows.features, rows.first + first, scratch);
      for (int64_t i = 0; i < width; ++i)
        std::fill_n(sums + i * size, size, forest_.base().data<V>()[i]);
      AddTrees(layout, scratch);
      V* outputs = static_cast<V*>(rows.OutputsOf(first));
      for (int64_t i = 0; i < width; ++i) {
        for (int64_t row = 0; row < count; ++row) outputs[row * width + i] = sums[i * size + row];
      }
    }
  });
}

}  // namespace coppice::forests
