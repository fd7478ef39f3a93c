#pragma once

#include "coppice/arrow.h"
#include "runtime/table/typed_table.h"

namespace coppice {

/// `RunStream` for any table.
void StreamResults(const Session& session, TypedTable table, ArrowArrayStream* results,
                   const TableOptions& options);

}  // namespace coppice
