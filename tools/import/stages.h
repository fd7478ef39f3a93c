#pragma once

#include <map>
#include <string>
#include <vector>

#include "coppice/compose.h"
#include "runtime/table/row_reader.h"

namespace coppice {

/// What a stage that follows `earlier` can take, by name.
std::map<std::string, ValueType> OfferedBy(const Graph& earlier);

/// `Compose`, with a note of the columns that pass straight to `next`.
Graph AddStage(const Graph& earlier, const Graph& next, const Note& note);

}  // namespace coppice
