#include "coppice/families.h"

namespace coppice {

void RegisterTreeOps(Registry& registry) { registry.BeginFamily("trees"); }

}  // namespace coppice
