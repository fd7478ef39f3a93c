#include "coppice/families.h"

namespace coppice {

void RegisterCombineHashes(Registry& registry);
void RegisterStaticLookup(Registry& registry);
void RegisterTableOps(Registry& registry);

void RegisterLookupOps(Registry& registry) {
  registry.BeginFamily("lookup");
  RegisterCombineHashes(registry);
  RegisterStaticLookup(registry);
  RegisterTableOps(registry);
}

}  // namespace coppice
