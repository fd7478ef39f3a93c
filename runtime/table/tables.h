#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "coppice/fit.h"
#include "runtime/table/typed_table.h"

namespace coppice {

// What is done with tables in memory, or with the parts of one.

/// Runs all the rows as one batch, and gives the outputs in order. No `outputs` means the default
/// ones.
std::vector<std::pair<std::string, Value>> RunTables(const Session& session,
                                                     std::string_view signature,
                                                     std::vector<TypedTable> parts,
                                                     const std::vector<std::string>& outputs,
                                                     const RunOptions& options);

/// A dataset that calls `open` for each pass, and reads the parts in turn.
std::unique_ptr<Dataset> DatasetOfTables(const Session& session, std::string signature,
                                         std::function<std::vector<TypedTable>()> open);

}  // namespace coppice
