#pragma once

#include "coppice/op.h"

namespace coppice {

// A host that passes a `Registry` of its own to `Session` links only the families that it adds.

COPPICE_API void RegisterArrayOps(Registry& registry);
COPPICE_API void RegisterControlOps(Registry& registry);
COPPICE_API void RegisterDateOps(Registry& registry);
COPPICE_API void RegisterLookupOps(Registry& registry);
COPPICE_API void RegisterMathOps(Registry& registry);
COPPICE_API void RegisterParsingOps(Registry& registry);
COPPICE_API void RegisterSparseOps(Registry& registry);
COPPICE_API void RegisterStringOps(Registry& registry);
/// These expand into array, lookup, math, sparse and string ops.
COPPICE_API void RegisterTransformOps(Registry& registry);
COPPICE_API void RegisterTreeOps(Registry& registry);

}  // namespace coppice
