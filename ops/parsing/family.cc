#include "coppice/families.h"

namespace coppice {

void RegisterParsingOps(Registry& registry) { registry.BeginFamily("parsing"); }

}  // namespace coppice
