#include "coppice/families.h"

namespace coppice {

void RegisterBitcast(Registry& registry);
void RegisterColumnArithmetic(Registry& registry);
void RegisterConcat(Registry& registry);
void RegisterCoordinates(Registry& registry);
void RegisterFill(Registry& registry);
void RegisterGather(Registry& registry);
void RegisterJoinRows(Registry& registry);
void RegisterKnownSizes(Registry& registry);
void RegisterOneHot(Registry& registry);
void RegisterPad(Registry& registry);
void RegisterPartition(Registry& registry);
void RegisterPassThrough(Registry& registry);
void RegisterPermute(Registry& registry);
void RegisterReshape(Registry& registry);
void RegisterSelect(Registry& registry);
void RegisterSequence(Registry& registry);
void RegisterShape(Registry& registry);
void RegisterSlice(Registry& registry);
void RegisterSplit(Registry& registry);
void RegisterTile(Registry& registry);
void RegisterUnique(Registry& registry);
void RegisterViews(Registry& registry);
void RegisterWhere(Registry& registry);

void RegisterArrayOps(Registry& registry) {
  registry.BeginFamily("array");
  RegisterBitcast(registry);
  RegisterConcat(registry);
  RegisterCoordinates(registry);
  RegisterFill(registry);
  RegisterGather(registry);
  RegisterOneHot(registry);
  RegisterPad(registry);
  RegisterPartition(registry);
  RegisterPassThrough(registry);
  RegisterPermute(registry);
  RegisterReshape(registry);
  RegisterSelect(registry);
  RegisterSequence(registry);
  RegisterShape(registry);
  RegisterSlice(registry);
  RegisterSplit(registry);
  RegisterTile(registry);
  RegisterUnique(registry);
  RegisterWhere(registry);
  // Fusions, in the order in which they are tried.
  RegisterKnownSizes(registry);
  RegisterViews(registry);
  RegisterColumnArithmetic(registry);
  RegisterJoinRows(registry);
}

}  // namespace coppice
