#include "coppice/families.h"

namespace coppice {

void RegisterCalendar(Registry& registry);
void RegisterParseDate(Registry& registry);

void RegisterDateOps(Registry& registry) {
  registry.BeginFamily("dates");
  RegisterCalendar(registry);
  RegisterParseDate(registry);
}

}  // namespace coppice
