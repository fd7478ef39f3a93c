#include "coppice/families.h"

namespace coppice {

void RegisterSparseOps(Registry& registry) { registry.BeginFamily("sparse"); }

}  // namespace coppice
