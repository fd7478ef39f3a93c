#pragma once

#include <span>
#include <string_view>

#include "coppice/kernel.h"

namespace coppice {

/// Makes output 0 `map(text)` for each string of input 0, at about `cost` nanoseconds each.
template <typename Map>
void MapStrings(Context& context, double cost, const Map& map) {
  const Tensor& input = context.input(0);
  const std::string_view* texts = input.values<std::string_view>().data();
  auto* results = context.Allocate<decltype(map(*texts))>(0, input.shape()).data();
  context.ForEachBlock(input.size(), Context::BlockSize(cost), [&](Block block) {
    for (int64_t i = block.begin; i < block.end; ++i) results[i] = map(texts[i]);
  });
}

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
  for (size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
  char* text = allocate(starts.back());
  context.ForEachBlock(count, block_size,
                       [&](Block block) { write(block, text + starts[block.index]); });
}

/// The same for one string at a time: `measure(i)` bounds the size of `results[i]`, and
/// `write(i, char*)` returns its end.
template <typename Measure, typename Write>
void WriteStrings(const RunContext& context, std::span<std::string_view> results, double cost,
                  const Measure& measure, const Write& write) {
  WriteBlocks(
      context, std::ssize(results), cost,
      [&](Block block) {
        size_t size = 0;
        for (int64_t i = block.begin; i < block.end; ++i) size += measure(i);
        return size;
      },
      [&](Block block, char* out) {
        for (int64_t i = block.begin; i < block.end; ++i) {
          const char* start = out;
          out = write(i, out);
          results[i] = {start, out};
        }
      });
}

}  // namespace coppice
