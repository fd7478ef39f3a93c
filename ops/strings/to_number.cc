#include "coppice/op.h"
#include "ops/common/parse_number.h"
#include "ops/common/rules.h"
#include "ops/strings/loops.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

constexpr double kToNumberCost = 15;

Kernel MakeToNumber(const NodeInfo& node) {
  using Types = Floats::And<int32_t, int64_t, uint32_t, uint64_t>;
  return Dispatch(Types(), node.output(0).dtype, []<typename T>() {
    return +[](Context& context) { MapStrings(context, kToNumberCost, ParseNumber<T>); };
  });
}

}  // namespace

void RegisterToNumber(Registry& registry) {
  registry.Add({
      .name = "StringToNumber",
      .summary = "Reads each string as a number, and fails if it is not one.",
      .inputs = "string_tensor: string",
      .outputs = "output: out_type",
      .attrs = "out_type: float32 | float64 | index | uint32 | uint64 = float32",
      .cost = kToNumberCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeToNumber,
  });
}

}  // namespace coppice
