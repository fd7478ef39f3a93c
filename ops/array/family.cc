#include "coppice/families.h"

namespace coppice {

void RegisterArrayOps(Registry& registry) { registry.BeginFamily("array"); }

}  // namespace coppice
