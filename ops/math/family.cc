#include "coppice/families.h"

namespace coppice {

void RegisterActivations(Registry& registry);
void RegisterAddition(Registry& registry);
void RegisterArithmetic(Registry& registry);
void RegisterBatchNorm(Registry& registry);
void RegisterCast(Registry& registry);
void RegisterColumnSteps(Registry& registry);
void RegisterComparison(Registry& registry);
void RegisterDense(Registry& registry);
void RegisterDivision(Registry& registry);
void RegisterEinsum(Registry& registry);
void RegisterFunctions(Registry& registry);
void RegisterGuards(Registry& registry);
void RegisterHistogram(Registry& registry);
void RegisterLogic(Registry& registry);
void RegisterMatMul(Registry& registry);
void RegisterPairwiseCoupling(Registry& registry);
void RegisterRanking(Registry& registry);
void RegisterReduce(Registry& registry);
void RegisterRounding(Registry& registry);
void RegisterScan(Registry& registry);
void RegisterSearch(Registry& registry);
void RegisterSoftmax(Registry& registry);

void RegisterMathOps(Registry& registry) {
  registry.BeginFamily("math");
  RegisterActivations(registry);
  RegisterAddition(registry);
  RegisterArithmetic(registry);
  RegisterBatchNorm(registry);
  RegisterCast(registry);
  RegisterColumnSteps(registry);
  RegisterComparison(registry);
  RegisterDense(registry);
  RegisterDivision(registry);
  RegisterEinsum(registry);
  RegisterFunctions(registry);
  RegisterGuards(registry);
  RegisterHistogram(registry);
  RegisterLogic(registry);
  RegisterMatMul(registry);
  RegisterPairwiseCoupling(registry);
  RegisterRanking(registry);
  RegisterReduce(registry);
  RegisterRounding(registry);
  RegisterScan(registry);
  RegisterSearch(registry);
  RegisterSoftmax(registry);
}

}  // namespace coppice
