#pragma once

#include <string>
#include <vector>

#include "coppice/session.h"

namespace coppice {

struct ReasonOptions {
  int count = 0;
  /// What pushed the score down, in place of up.
  bool down = false;
  std::string signature = {};
};

/// Such as "reason_1", "reason_1_value" and "reason_1_contribution".
std::vector<std::string> ReasonOutputs(int count);

/// The session's graph, with those outputs in place of any that it had.
Graph WithReasons(const Session& session, const ReasonOptions& options);

}  // namespace coppice
