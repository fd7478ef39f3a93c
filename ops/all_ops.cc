#include "coppice/families.h"

namespace coppice {

const Registry& AllOps() {
  static const Registry all = [] {
    Registry registry;
    RegisterArrayOps(registry);
    RegisterControlOps(registry);
    RegisterDateOps(registry);
    RegisterLookupOps(registry);
    RegisterMathOps(registry);
    RegisterParsingOps(registry);
    RegisterSparseOps(registry);
    RegisterStringOps(registry);
    RegisterTransformOps(registry);
    RegisterTreeOps(registry);
    registry.BeginFamily("custom");
    return registry;
  }();
  return all;
}

}  // namespace coppice
