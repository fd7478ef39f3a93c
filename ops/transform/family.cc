#include "coppice/families.h"

namespace coppice {

void RegisterTransformOps(Registry& registry) { registry.BeginFamily("transform"); }

}  // namespace coppice
