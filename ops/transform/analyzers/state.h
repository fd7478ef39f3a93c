#pragma once

#include <memory>

#include "coppice/fit.h"
#include "coppice/op.h"
#include "runtime/fail.h"
#include "runtime/passes/program.h"

namespace coppice::transform {

/// For `Op::accumulator`.
template <typename T>
std::unique_ptr<Accumulator> Make(const NodeInfo& node) {
  return std::make_unique<T>(node);
}

/// Call it before an accumulator grows to `count` items of `item_size` bytes.
inline void CheckStateSize(int64_t count, size_t item_size, const Limits& limits) {
  if (count > limits.max_run_bytes / static_cast<int64_t>(item_size))
    FailLimit("the analyzer's state", "max_run_bytes", limits.max_run_bytes);
}

/// For what must hold of anything that `Accumulator::Save` returned.
inline void RequireIntact(bool condition) { Require(condition, "the saved state is damaged"); }

}  // namespace coppice::transform
