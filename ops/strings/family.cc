#include "coppice/families.h"

namespace coppice {

void RegisterAsString(Registry& registry);
void RegisterHashBuckets(Registry& registry);
void RegisterReduceJoin(Registry& registry);

void RegisterStringOps(Registry& registry) {
  registry.BeginFamily("strings");
  RegisterAsString(registry);
  RegisterHashBuckets(registry);
  RegisterReduceJoin(registry);
}

}  // namespace coppice
