#pragma once

// A graph may hold a few rows and the answers that it gave for them. Composing it, or keeping only
// some of its signatures or outputs, drops them.

#include <string_view>

#include "coppice/session.h"

namespace coppice {

/// The session's graph, holding the first 16 rows of `columns` and what `Predict` gives for them,
/// in place of any earlier sample. Columns that it does not need are left out.
COPPICE_API Graph WithSample(const Session& session, const NamedValues& columns,
                             std::string_view signature = {});

COPPICE_API bool HasSample(const Graph& graph);

/// Runs the graph's sample, which also plans and warms what `Predict` needs. It throws if there is
/// none, or if an answer has changed by more than rounding explains.
COPPICE_API void Verify(const Session& session, const RunOptions& options = {});

}  // namespace coppice
