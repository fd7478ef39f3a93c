#pragma once

#include <new>

#include "runtime/fail.h"

namespace coppice {

/// Calls `work`, and turns a failure to allocate into an `Error`.
template <typename Work>
auto WithinMemory(const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    Fail(ErrorCode::kLimit, "out of memory");
  }
}

}  // namespace coppice
