#pragma once

#include <optional>
#include <span>

#include "coppice/function_ref.h"
#include "runtime/run/session_parts.h"

namespace coppice {

/// A batch with fewer rows shows nothing.
inline constexpr int64_t kLeastTrialRows = 4;

/// Runs a batch of rows whole and then in two parts, and finds an output that changes by more than
/// rounding. Finding none does not prove that rows are independent. Each output of `run` needs to
/// last only until the next call.
std::optional<size_t> FindDependentOutput(
    std::span<const Value> inputs, int64_t rows,
    FunctionRef<std::span<const Value>(std::span<const Value>)> run);

/// Whether such a trial is called for: the plan does not vouch for its rows, and running it changes
/// no state.
bool NeedsRowTrial(const Session& session, const Entry& entry);

}  // namespace coppice
