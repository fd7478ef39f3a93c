#pragma once

#include <string>

#include "tools/cli/commands.h"
#include "tools/review/observer.h"
#include "tools/review/report_writer.h"

namespace coppice::cli {

// What `evaluate` and `drift` share.

review::ScoreOptions ScoreOptionsOf(const Flags& flags);

/// Scores a file, and shows its batches to `observer`.
void ObserveFile(const Session& session, const std::string& path, ReadOptions read,
                 review::Observer& observer);

/// Writes the form that the flags ask for, says what a gate found, and returns the exit status.
int Deliver(const review::Report& report, const Flags& flags);

}  // namespace coppice::cli
