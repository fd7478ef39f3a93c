#pragma once

#include "tools/import/importer.h"

namespace coppice {

bool IsOnnx(const ModelFile& file);

/// The graph has one signature, with the model's own names for inputs and outputs.
Graph ImportOnnx(const ModelFile& file, const ImportOptions& options);

}  // namespace coppice
