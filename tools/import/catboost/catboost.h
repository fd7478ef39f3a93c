#pragma once

#include "tools/import/importer.h"

namespace coppice {

/// A .cbm file, or the JSON form.
bool IsCatboost(const ModelFile& file);
Graph ImportCatboost(const ModelFile& file, const ImportOptions& options);

}  // namespace coppice
