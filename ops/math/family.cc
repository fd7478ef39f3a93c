#include "coppice/families.h"

namespace coppice {

void RegisterHistogram(Registry& registry);

void RegisterMathOps(Registry& registry) {
  registry.BeginFamily("math");
  RegisterHistogram(registry);
}

}  // namespace coppice
