#pragma once

#include <optional>
#include <span>
#include <vector>

#include "coppice/session.h"
#include "runtime/table/row_reader.h"

namespace coppice {

/// Runs a batch on `inputs`. If an op refuses it and the batch knows its rows' origins, the rows
/// that cause that are moved from `inputs` and `batch.kept` to `batch.rejected`, and the rest are
/// run; otherwise the error names the first. Returns nothing if no row is left. If the runner's
/// graph changes state, the batch must know neither origins nor places.
std::optional<std::span<const Value>> RunSifting(Runner& runner, std::vector<Value>& inputs,
                                                 Batch& batch, const RunOptions& options);

}  // namespace coppice
