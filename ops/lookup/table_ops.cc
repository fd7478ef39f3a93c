#include <memory>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/lookup/table.h"
#include "runtime/passes/rewriter.h"
#include "runtime/run/resource.h"

namespace coppice {
namespace {

enum class Stage : uint8_t { kUninitialized, kInitialized, kMutable };

struct TableState {
  static constexpr std::string_view kKind = "table";

  const Table& Readable(DType key_type, DType value_type) const {
    table.RequireTypes(key_type, value_type);
    Require(stage != Stage::kUninitialized, "the table has not been initialized");
    return table;
  }

  Stage stage;
  Table table;
};

/// A table has a state from the moment that it is named, which records its kind and its types.
template <Stage FirstStage>
Replacement ResolveTable(Rewriter& rewriter, const NodeInfo& node) {
  const auto& name = node.attr<std::string>("shared_name");
  const DType key_type = node.attr<DType>("key_dtype");
  const DType value_type = node.attr<DType>("value_dtype");
  Replacement handle =
      ResolveHandle(rewriter, node, TableState::kKind, name.empty() ? node.name() : name);
  Resource& resource = ResourceOf(*rewriter.constant(handle->front()));
  if (resource.Find<TableState>() == nullptr) {
    resource.Update<TableState>([&] {
      const auto made_meanwhile = resource.Find<TableState>();
      return made_meanwhile ? made_meanwhile
                            : std::make_shared<const TableState>(
                                  TableState{FirstStage, Table(key_type, value_type)});
    });
  }
  resource.Read<TableState>()->table.RequireTypes(key_type, value_type);
  return handle;
}

void Import(Context& context) {
  Resource& resource = ResourceOf(context.input(0));
  resource.Update<TableState>([&] {
    const auto old = resource.Read<TableState>();
    const bool is_mutable = old->stage == Stage::kMutable;
    Require(is_mutable || context.input(1).size() > 0, "expected at least one key, got none");
    Table table(old->table.key_type(), old->table.value_type());
    table.InsertCopies(context.input(1), context.input(2),
                       is_mutable ? Table::OnConflict::kReplace : Table::OnConflict::kFail,
                       context.limits());
    Require(old->stage != Stage::kInitialized || old->table == table,
            "the table has already been initialized with other contents");
    return std::make_shared<TableState>(
        TableState{is_mutable ? Stage::kMutable : Stage::kInitialized, std::move(table)});
  });
}

void Initialize(Context& context) {
  Require(ResourceOf(context.input(0)).Read<TableState>()->stage != Stage::kMutable,
          "expected a HashTableV2, got a mutable table");
  RequireRank(context.input(1).shape(), 1, "the keys");
  Import(context);
}

void Insert(Context& context) {
  Resource& resource = ResourceOf(context.input(0));
  resource.Update<TableState>([&] {
    auto state = std::make_shared<TableState>(*resource.Read<TableState>());
    Require(state->stage == Stage::kMutable, "expected a mutable table, got a HashTableV2");
    state->table.InsertCopies(context.input(1), context.input(2), Table::OnConflict::kReplace,
                              context.limits());
    return state;
  });
}

Tensor& FindIn(Context& context, const TableState& state) {
  const Tensor& keys = context.input(1);
  const Tensor& fallback = context.input(2);
  const Table& table = state.Readable(keys.dtype(), fallback.dtype());
  if (fallback.rank() == 0) return table.Find(context, keys, fallback);
  Require(fallback.shape() == keys.shape(),
          "the default must be a scalar or have the keys' shape {}, got {}", keys.shape(),
          fallback.shape());
  if (state.stage == Stage::kMutable) return table.Find(context, keys, fallback);
  // TensorFlow's immutable table takes the first default for all keys.
  return table.Find(context, keys, Tensor::Borrow(fallback.dtype(), {}, fallback.data()));
}

Kernel MakeFind(const NodeInfo& node) {
  if (const Resource* frozen = FrozenResource(node)) {
    return [state = frozen->Read<TableState>()](Context& context) { FindIn(context, *state); };
  }
  return [](Context& context) {
    const auto state = ResourceOf(context.input(0)).Read<TableState>();
    Tensor& found = FindIn(context, *state);
    if (found.dtype() != DType::kString) return;
    for (std::string_view& text : found.mutable_values<std::string_view>())
      text = context.CopyText(text);
  };
}

void FindShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = node.input(1).shape;
}

bool FindsByRow(const NodeInfo& node) { return node.by_row(1) && node.input(2).shape.rank() == 0; }

void Size(Context& context) {
  context.Allocate<int64_t>(0, {})[0] =
      ResourceOf(context.input(0)).Read<TableState>()->table.size();
}

Kernel MakeExport(const NodeInfo& node) {
  return [key_type = node.output(0).dtype, value_type = node.output(1).dtype](Context& context) {
    ResourceOf(context.input(0)).Read<TableState>()->Readable(key_type, value_type).Export(context);
  };
}

void ExportShape(const NodeInfo& /*node*/, std::span<ValueType> outputs) {
  for (ValueType& output : outputs) output.shape = {Shape::kUnknown};
}

}  // namespace

void RegisterTableOps(Registry& registry) {
  constexpr std::string_view kHandleAttrs =
      "container: string = '', shared_name: string = '', use_node_name_sharing: bool = false, "
      "key_dtype: string | index, value_dtype: type";
  registry.Add({
      .name = "HashTableV2",
      .summary = "Names a table that is filled once, by `shared_name` or else by the node's name.",
      .outputs = "table_handle: resource",
      .attrs = kHandleAttrs,
      .shape = ScalarShape,
      .expand = ResolveTable<Stage::kUninitialized>,
  });
  registry.Add({
      .name = "MutableHashTableV2",
      .summary = "Names a table that starts empty and may change.",
      .outputs = "table_handle: resource",
      .attrs = kHandleAttrs,
      .shape = ScalarShape,
      .expand = ResolveTable<Stage::kMutable>,
  });
  registry.Add({
      .name = "InitializeTableV2",
      .summary = "Fills a HashTableV2 from a vector of keys and one of values.",
      .inputs = "table_handle: resource, keys: Tkey, values: Tval",
      .attrs = "Tkey: string | index, Tval: type",
      .traits = kWritesResource,
      .run = Initialize,
  });
  registry.Add({
      .name = "LookupTableImportV2",
      .summary = "Fills a HashTableV2, or replaces the contents of a mutable table.",
      .inputs = "table_handle: resource, keys: Tin, values: Tout",
      .attrs = "Tin: string | index, Tout: type",
      .traits = kWritesResource,
      .run = Import,
  });
  registry.Add({
      .name = "LookupTableInsertV2",
      .summary = "Sets the values of keys in a mutable table, at the cost of copying the table.",
      .inputs = "table_handle: resource, keys: Tin, values: Tout",
      .attrs = "Tin: string | index, Tout: type",
      .traits = kWritesResource,
      .run = Insert,
  });
  registry.Add({
      .name = "LookupTableFindV2",
      .summary = "The value that a table has for each key, or else the default.",
      .inputs = "table_handle: resource, keys: Tin, default_value: Tout",
      .outputs = "values: Tout",
      .attrs = "Tin: string | index, Tout: type",
      .traits = kReadsResource,
      .cost = Table::kCost,
      .shape = FindShape,
      .rows = FindsByRow,
      .kernel = MakeFind,
  });
  registry.Add({
      .name = "LookupTableSizeV2",
      .summary = "The number of keys in a table.",
      .inputs = "table_handle: resource",
      .outputs = "size: int64",
      .traits = kReadsResource,
      .shape = ScalarShape,
      .run = Size,
  });
  registry.Add({
      .name = "LookupTableExportV2",
      .summary = "A table's keys and values, in the order in which the keys were first added.",
      .inputs = "table_handle: resource",
      .outputs = "keys: Tkeys, values: Tvalues",
      .attrs = "Tkeys: string | index, Tvalues: type",
      .traits = kReadsResource,
      .shape = ExportShape,
      .kernel = MakeExport,
  });
}

}  // namespace coppice
