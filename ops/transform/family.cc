#include "coppice/families.h"

namespace coppice {
namespace transform {

void RegisterExtremes(Registry& registry);
void RegisterMoments(Registry& registry);
void RegisterTotals(Registry& registry);

}  // namespace transform

void RegisterTransformOps(Registry& registry) {
  registry.BeginFamily("transform");
  transform::RegisterExtremes(registry);
  transform::RegisterMoments(registry);
  transform::RegisterTotals(registry);
}

}  // namespace coppice
