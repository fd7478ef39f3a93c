#include <memory>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/lookup/table.h"
#include "runtime/passes/program.h"

namespace coppice {
namespace {

enum Input : uint8_t { kKeys, kTableKeys, kTableValues, kDefault };

void FindInTable(Context& context, const Table& table) {
  RequireRank(context.input(kDefault).shape(), 0, "the default");
  table.Find(context, context.input(kKeys), context.input(kDefault));
}

void BuildAndFind(Context& context) {
  const Tensor& keys = context.input(kTableKeys);
  const Tensor& values = context.input(kTableValues);
  Table table(keys.dtype(), values.dtype(), context.scratch());
  table.Insert(keys, values, Table::OnConflict::kFail);
  FindInTable(context, table);
}

Kernel MakeStaticLookup(const NodeInfo& node) {
  const Tensor* keys = node.constant(kTableKeys);
  const Tensor* values = node.constant(kTableValues);
  if (keys == nullptr || values == nullptr) return BuildAndFind;
  auto table = std::make_shared<Table>(keys->dtype(), values->dtype());
  table->InsertCopies(*keys, *values, Table::OnConflict::kFail, LimitsOf(node));
  return [table = std::move(table)](Context& context) { FindInTable(context, *table); };
}

}  // namespace

void RegisterStaticLookup(Registry& registry) {
  registry.Add({
      .name = "StaticLookup",
      .summary =
          "The value that goes with each key in a table of two tensors, or else the default.",
      .inputs = "keys: Tin, table_keys: Tin, table_values: Tout, default_value: Tout",
      .outputs = "values: Tout",
      .attrs = "Tin: string | index, Tout: type",
      .cost = Table::kCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeStaticLookup,
  });
}

}  // namespace coppice
