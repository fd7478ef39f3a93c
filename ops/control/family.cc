#include "coppice/families.h"

namespace coppice {

void RegisterAssert(Registry& registry);
void RegisterCall(Registry& registry);
void RegisterCheckEach(Registry& registry);
void RegisterConditional(Registry& registry);
void RegisterWhile(Registry& registry);
void RegisterVariables(Registry& registry);
void RegisterTensorListBuilders(Registry& registry);
void RegisterTensorListReaders(Registry& registry);

void RegisterControlOps(Registry& registry) {
  registry.BeginFamily("control");
  RegisterAssert(registry);
  RegisterCall(registry);
  RegisterCheckEach(registry);
  RegisterConditional(registry);
  RegisterWhile(registry);
  RegisterVariables(registry);
  RegisterTensorListBuilders(registry);
  RegisterTensorListReaders(registry);
}

}  // namespace coppice
