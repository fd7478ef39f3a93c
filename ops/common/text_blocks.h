#pragma once

#include <algorithm>
#include <cstdint>

#include "coppice/kernel.h"

namespace coppice {

/// Makes new text for `count` items, in parallel blocks: `measure(Block)` gives the most bytes that
/// a block needs, and `write(Block, char*)` gets that many.
template <typename Measure, typename Write>
void WriteBlocks(const RunContext& context, int64_t count, double cost, const Measure& measure,
                 const Write& write) {
  const int64_t block_size = Context::BlockSize(cost);
  const auto allocate = [&](size_t size) {
    return context.AllocateText(static_cast<int64_t>(size));
  };
  if (count <= block_size || context.workers() == 1) {
    // A block is still in the cache when it is written.
    context.ForEachBlock(count, block_size,
                         [&](Block block) { write(block, allocate(measure(block))); });
    return;
  }
  const auto starts = context.Scratch<size_t>(Context::BlockCount(count, block_size) + 1);
  starts[0] = 0;
  context.ForEachBlock(count, block_size,
                       [&](Block block) { starts[block.index + 1] = measure(block); });
  constexpr size_t kTooMany = size_t{1} << 62U;
  for (size_t i = 1; i < starts.size(); ++i)
    starts[i] = std::min(starts[i] + starts[i - 1], kTooMany);
  char* text = allocate(starts.back());
  context.ForEachBlock(count, block_size,
                       [&](Block block) { write(block, text + starts[block.index]); });
}

}  // namespace coppice
