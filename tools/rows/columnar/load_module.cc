#include "tools/rows/columnar/load_module.h"

#include <dlfcn.h>

#include "runtime/fail.h"

namespace coppice {

const ArrowModule& LoadArrowModule() {
  static const ArrowModule* const module = [] {
    void* const library = dlopen("libcoppice_arrow.so", RTLD_LAZY | RTLD_LOCAL);
    const void* const found = library != nullptr ? dlsym(library, kArrowModuleSymbol) : nullptr;
    if (found == nullptr) {
      Fail(ErrorCode::kUnsupported,
           "Parquet and Arrow files need Coppice's Parquet module, in lib/coppice beside the "
           "command's bin: the archive that ends in -parquet.tar.gz has it, and in a checkout "
           "`./dev build` builds it if it finds micromamba or Apache Arrow ({})",
           dlerror());
    }
    return static_cast<const ArrowModule*>(found);
  }();
  return *module;
}

}  // namespace coppice
