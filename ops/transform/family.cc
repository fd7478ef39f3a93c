#include "coppice/families.h"

namespace coppice {
namespace transform {

void RegisterCovariance(Registry& registry);
void RegisterExtremes(Registry& registry);
void RegisterMoments(Registry& registry);
void RegisterQuantiles(Registry& registry);
void RegisterTerms(Registry& registry);
void RegisterTotals(Registry& registry);
void RegisterBucketMappers(Registry& registry);
void RegisterLayoutMappers(Registry& registry);
void RegisterScaling(Registry& registry);
void RegisterTermMappers(Registry& registry);
void RegisterBucketKernels(Registry& registry);
void RegisterDocumentKernels(Registry& registry);
void RegisterRepeatRows(Registry& registry);

}  // namespace transform

void RegisterTransformOps(Registry& registry) {
  registry.BeginFamily("transform");
  transform::RegisterCovariance(registry);
  transform::RegisterExtremes(registry);
  transform::RegisterMoments(registry);
  transform::RegisterQuantiles(registry);
  transform::RegisterTerms(registry);
  transform::RegisterTotals(registry);
  transform::RegisterBucketMappers(registry);
  transform::RegisterLayoutMappers(registry);
  transform::RegisterScaling(registry);
  transform::RegisterTermMappers(registry);
  transform::RegisterBucketKernels(registry);
  transform::RegisterDocumentKernels(registry);
  transform::RegisterRepeatRows(registry);
}

}  // namespace coppice
