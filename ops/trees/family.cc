#include "coppice/families.h"

namespace coppice {

void RegisterForestOps(Registry& registry);
void RegisterReasons(Registry& registry);
void RegisterEnsembleResource(Registry& registry);
void RegisterEnsemblePredictions(Registry& registry);
void RegisterQuantileStreams(Registry& registry);
void RegisterMakeQuantileSummaries(Registry& registry);
void RegisterBoostedTreesBucketize(Registry& registry);
void RegisterDebugOutputs(Registry& registry);
void RegisterStatsSummary(Registry& registry);
void RegisterAggregateStats(Registry& registry);
void RegisterBestSplits(Registry& registry);
void RegisterSparseSplits(Registry& registry);
void RegisterEnsembleUpdates(Registry& registry);

void RegisterTreeOps(Registry& registry) {
  registry.BeginFamily("trees");
  RegisterForestOps(registry);
  RegisterReasons(registry);
  RegisterEnsembleResource(registry);
  RegisterEnsemblePredictions(registry);
  RegisterQuantileStreams(registry);
  RegisterMakeQuantileSummaries(registry);
  RegisterBoostedTreesBucketize(registry);
  RegisterDebugOutputs(registry);
  RegisterStatsSummary(registry);
  RegisterAggregateStats(registry);
  RegisterBestSplits(registry);
  RegisterSparseSplits(registry);
  RegisterEnsembleUpdates(registry);
}

}  // namespace coppice
