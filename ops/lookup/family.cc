#include "coppice/families.h"

namespace coppice {

void RegisterLookupOps(Registry& registry) { registry.BeginFamily("lookup"); }

}  // namespace coppice
