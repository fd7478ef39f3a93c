#pragma once

#include <cstdint>

#include "coppice/kernel.h"
#include "runtime/values/memory.h"

namespace coppice::forests {

/// Scratch memory for each worker of one `ForEachBlock`, on cache lines of its own.
template <typename T>
class WorkerScratch {
 public:
  WorkerScratch(const RunContext& context, bool several_blocks, int64_t count)
      : stride_(RunContext::BlockCount(count, kLine) * kLine),
        data_(context.Scratch<T>(stride_ * (several_blocks ? context.workers() : 1)).data()) {}

  T* operator[](const Block& block) const { return data_ + block.worker * stride_; }

 private:
  static constexpr int64_t kLine = kAlignment / sizeof(T);

  int64_t stride_;
  T* data_;
};

}  // namespace coppice::forests
