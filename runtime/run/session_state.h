#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "coppice/session.h"
#include "runtime/parallel/fork.h"
#include "runtime/run/engine.h"
#include "runtime/run/resource.h"

namespace coppice {

struct SessionState {
  SessionState(Graph graph, SessionOptions options, Registry registry);

  /// Plans the given outputs from a signature's inputs.
  std::shared_ptr<const Entry> MakeEntry(std::span<const SignatureInput> inputs,
                                         std::span<const SignatureOutput> outputs,
                                         std::span<const int> effects = {});
  /// The same by name, planned only once.
  std::shared_ptr<const Entry> FindEntry(const Signature& signature,
                                         const std::vector<std::string>& outputs);

  std::unique_ptr<Engine> MakeEngine(std::shared_ptr<const Entry> entry) const;

  Planning MakePlanning(bool optimize) {
    return {graph, registry, options.limits, &resources, optimize};
  }

  const Graph graph;
  const SessionOptions options;
  const Registry registry;
  const std::shared_ptr<ThreadPool> pool;
  Resources resources;
  /// Whether a run can change what later runs give.
  bool has_mutable_state = false;

  BriefMutex mutex;
  std::map<std::pair<const Signature*, std::vector<std::string>>, std::shared_ptr<const Entry>>
      entries;
  /// Warm engines for `Session::Run`.
  std::multimap<const Entry*, std::unique_ptr<Engine>> idle_engines;
};

inline const std::shared_ptr<SessionState>& StateOf(const Session& session) {
  return session.state_;
}

}  // namespace coppice
