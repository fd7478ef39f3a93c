#include "coppice/families.h"

namespace coppice {

void RegisterReduceJoin(Registry& registry);

void RegisterStringOps(Registry& registry) {
  registry.BeginFamily("strings");
  RegisterReduceJoin(registry);
}

}  // namespace coppice
