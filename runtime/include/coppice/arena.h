#pragma once

#include <oneapi/tbb/task_arena.h>

#include <memory>

#include "coppice/export.h"

namespace coppice {

class ThreadPool;

/// For `SessionOptions::pool`: work runs in the host's arena, which must outlive the sessions.
COPPICE_API std::shared_ptr<ThreadPool> UseArena(tbb::task_arena& arena);

}  // namespace coppice
