#include "coppice/families.h"

namespace coppice {

void RegisterFillEmptyRows(Registry& registry);
void RegisterSortedSegments(Registry& registry);
void RegisterSparseReshape(Registry& registry);
void RegisterSparseToDense(Registry& registry);
void RegisterUnsortedSegments(Registry& registry);

void RegisterSparseOps(Registry& registry) {
  registry.BeginFamily("sparse");
  RegisterFillEmptyRows(registry);
  RegisterSortedSegments(registry);
  RegisterSparseReshape(registry);
  RegisterSparseToDense(registry);
  RegisterUnsortedSegments(registry);
}

}  // namespace coppice
