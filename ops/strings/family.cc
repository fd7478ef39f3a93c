#include "coppice/families.h"

namespace coppice {

void RegisterAsString(Registry& registry);
void RegisterCityHash(Registry& registry);
void RegisterHashBuckets(Registry& registry);
void RegisterJoins(Registry& registry);
void RegisterLetterCase(Registry& registry);
void RegisterNGrams(Registry& registry);
void RegisterReduceJoin(Registry& registry);
void RegisterRegexes(Registry& registry);
void RegisterSplits(Registry& registry);
void RegisterSubstrings(Registry& registry);
void RegisterTokenize(Registry& registry);
void RegisterToNumber(Registry& registry);
void RegisterUnicode(Registry& registry);

void RegisterStringOps(Registry& registry) {
  registry.BeginFamily("strings");
  RegisterAsString(registry);
  RegisterCityHash(registry);
  RegisterHashBuckets(registry);
  RegisterJoins(registry);
  RegisterLetterCase(registry);
  RegisterNGrams(registry);
  RegisterReduceJoin(registry);
  RegisterRegexes(registry);
  RegisterSplits(registry);
  RegisterSubstrings(registry);
  RegisterTokenize(registry);
  RegisterToNumber(registry);
  RegisterUnicode(registry);
}

}  // namespace coppice
