#include "coppice/families.h"

namespace coppice {

void RegisterBincount(Registry& registry);
void RegisterCrosses(Registry& registry);
void RegisterEmbeddingBag(Registry& registry);
void RegisterFillEmptyRows(Registry& registry);
void RegisterMaskedRoundTrip(Registry& registry);
void RegisterRaggedGather(Registry& registry);
void RegisterRaggedRange(Registry& registry);
void RegisterRaggedToDense(Registry& registry);
void RegisterRaggedToSparse(Registry& registry);
void RegisterRearrange(Registry& registry);
void RegisterSortedSegments(Registry& registry);
void RegisterSparseCounts(Registry& registry);
void RegisterSparseDense(Registry& registry);
void RegisterSparseReduce(Registry& registry);
void RegisterSparseReshape(Registry& registry);
void RegisterSparseToDense(Registry& registry);
void RegisterUnsortedSegments(Registry& registry);

void RegisterSparseOps(Registry& registry) {
  registry.BeginFamily("sparse");
  RegisterBincount(registry);
  RegisterCrosses(registry);
  RegisterEmbeddingBag(registry);
  RegisterFillEmptyRows(registry);
  RegisterMaskedRoundTrip(registry);
  RegisterRaggedGather(registry);
  RegisterRaggedRange(registry);
  RegisterRaggedToDense(registry);
  RegisterRaggedToSparse(registry);
  RegisterRearrange(registry);
  RegisterSortedSegments(registry);
  RegisterSparseCounts(registry);
  RegisterSparseDense(registry);
  RegisterSparseReduce(registry);
  RegisterSparseReshape(registry);
  RegisterSparseToDense(registry);
  RegisterUnsortedSegments(registry);
}

}  // namespace coppice
