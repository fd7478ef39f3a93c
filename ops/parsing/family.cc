#include "coppice/families.h"

namespace coppice {

void RegisterDecodeCsv(Registry& registry);
void RegisterDecodeRaw(Registry& registry);
void RegisterParseExample(Registry& registry);

void RegisterParsingOps(Registry& registry) {
  registry.BeginFamily("parsing");
  RegisterDecodeCsv(registry);
  RegisterDecodeRaw(registry);
  RegisterParseExample(registry);
}

}  // namespace coppice
