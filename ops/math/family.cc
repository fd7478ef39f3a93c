#include "coppice/families.h"

namespace coppice {

void RegisterActivations(Registry& registry);
void RegisterAddition(Registry& registry);
void RegisterArithmetic(Registry& registry);
void RegisterCast(Registry& registry);
void RegisterComparison(Registry& registry);
void RegisterDivision(Registry& registry);
void RegisterFunctions(Registry& registry);
void RegisterGuards(Registry& registry);
void RegisterHistogram(Registry& registry);
void RegisterLogic(Registry& registry);
void RegisterRounding(Registry& registry);

void RegisterMathOps(Registry& registry) {
  registry.BeginFamily("math");
  RegisterActivations(registry);
  RegisterAddition(registry);
  RegisterArithmetic(registry);
  RegisterCast(registry);
  RegisterComparison(registry);
  RegisterDivision(registry);
  RegisterFunctions(registry);
  RegisterGuards(registry);
  RegisterHistogram(registry);
  RegisterLogic(registry);
  RegisterRounding(registry);
}

}  // namespace coppice
