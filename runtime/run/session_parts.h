#pragma once

#include <memory>
#include <string>
#include <vector>

#include "coppice/session.h"
#include "runtime/passes/program.h"
#include "runtime/run/engine.h"

namespace coppice {

// What the tools and the bindings may know of a session, beyond its public face.

/// The plan for some outputs of one of its signatures; none means all. It is made only once.
std::shared_ptr<const Entry> EntryOf(const Session& session, const Signature& signature,
                                     const std::vector<std::string>& outputs = {});

/// For lowering parts of its graph as it would itself, with its frozen resources.
Planning PlanningOf(const Session& session);

const std::shared_ptr<ThreadPool>& PoolOf(const Session& session);

/// Whether a run can change what later runs give.
bool HasMutableState(const Session& session);

}  // namespace coppice
