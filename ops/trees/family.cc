#include "coppice/families.h"

namespace coppice {

void RegisterForestOps(Registry& registry);
void RegisterEnsembleResource(Registry& registry);
void RegisterEnsemblePredictions(Registry& registry);
void RegisterQuantileStreams(Registry& registry);
void RegisterMakeQuantileSummaries(Registry& registry);
void RegisterBoostedTreesBucketize(Registry& registry);

void RegisterTreeOps(Registry& registry) {
  registry.BeginFamily("trees");
  RegisterForestOps(registry);
  RegisterEnsembleResource(registry);
  RegisterEnsemblePredictions(registry);
  RegisterQuantileStreams(registry);
  RegisterMakeQuantileSummaries(registry);
  RegisterBoostedTreesBucketize(registry);
}

}  // namespace coppice
