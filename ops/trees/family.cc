#include "coppice/families.h"

namespace coppice {

void RegisterForestOps(Registry& registry);

void RegisterTreeOps(Registry& registry) {
  registry.BeginFamily("trees");
  RegisterForestOps(registry);
}

}  // namespace coppice
