#pragma once

#include <span>
#include <string_view>

#include "coppice/kernel.h"
#include "ops/common/text_blocks.h"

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

/// `WriteBlocks` for one string at a time: `measure(i)` bounds the size of `results[i]`, and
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
