#include "runtime/run/session_parts.h"

#include "runtime/run/session_state.h"

namespace coppice {

std::shared_ptr<const Entry> EntryOf(const Session& session, const Signature& signature,
                                     const std::vector<std::string>& outputs) {
  return StateOf(session)->FindEntry(signature, outputs);
}

Planning PlanningOf(const Session& session) { return StateOf(session)->MakePlanning(true); }

const std::shared_ptr<ThreadPool>& PoolOf(const Session& session) { return StateOf(session)->pool; }

bool HasMutableState(const Session& session) { return StateOf(session)->has_mutable_state; }

}  // namespace coppice
