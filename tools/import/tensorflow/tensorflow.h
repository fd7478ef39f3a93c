#pragma once

#include <string>
#include <string_view>

#include "tools/import/import.h"

namespace coppice {

/// A GraphDef's Placeholders become its inputs, and `options.fetch` its outputs.
Graph ImportGraphDef(std::string_view bytes, bool is_text, const ImportOptions& options);

/// Variables, tables and ensembles move into the graph's initializer.
Graph ImportSavedModel(const std::string& folder, const ImportOptions& options);

}  // namespace coppice
