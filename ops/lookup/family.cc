#include "coppice/families.h"

namespace coppice {

void RegisterStaticLookup(Registry& registry);
void RegisterTableOps(Registry& registry);

void RegisterLookupOps(Registry& registry) {
  registry.BeginFamily("lookup");
  RegisterStaticLookup(registry);
  RegisterTableOps(registry);
}

}  // namespace coppice
