#include <algorithm>
#include <memory>
#include <utility>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/lookup/table.h"
#include "ops/lookup/term_index.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

enum Input : uint8_t { kKeys, kTableKeys, kTableValues, kDefault };

constexpr double kFindTermCost = 30;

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

Kernel MakeFindTerms(const NodeInfo& node) {
  return [index = std::make_shared<const TermIndex>(*FusedDataOf<Tensor>(node))](Context& context) {
    RequireRank(context.input(1).shape(), 0, "the default");
    const auto texts = context.input(0).values<std::string_view>();
    const auto otherwise = context.input(1).item<int64_t>();
    const auto positions = context.Allocate<int64_t>(0, context.input(0).shape());
    context.ForEachBlock(std::ssize(texts), Context::BlockSize(kFindTermCost), [&](Block block) {
      const auto own = positions.subspan(block.begin, block.end - block.begin);
      index->FindAll(texts.subspan(block.begin, own.size()), own.data());
      std::ranges::replace(own, TermIndex::kAbsent, otherwise);
    });
  };
}

/// The values of a large vocabulary are its terms' positions, which need no table. This cannot wait
/// for the fusions, as by then folding has made one.
Replacement SkipPositions(Rewriter& rewriter, const NodeInfo& node) {
  constexpr int64_t kFewestTerms = 1 << 18;
  const Tensor* terms = node.constant(kTableKeys);
  if (!rewriter.planning().optimize || terms == nullptr || terms->dtype() != DType::kString ||
      terms->rank() != 1 || terms->size() < kFewestTerms ||
      !std::in_range<int32_t>(terms->size()) || node.output(0).dtype != DType::kInt64)
    return std::nullopt;
  const std::vector<Output>& inputs = InputsOf(node);
  const auto range = rewriter.Producer(inputs[kTableValues], "Range");
  if (!range) return std::nullopt;
  const auto size = rewriter.Producer(InputsOf(*range)[1], "Size");
  const auto holds = [&](int input, int64_t value) {
    return range->constant(input) != nullptr && range->constant(input)->item<int64_t>() == value;
  };
  if (!size || InputsOf(*size)[0] != inputs[kTableKeys] || !holds(0, 0) || !holds(2, 1))
    return std::nullopt;
  return rewriter.AddAll("FindTerms", {inputs[kKeys], inputs[kDefault]}, {},
                         {std::make_shared<const Tensor>(*terms)});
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
      .expand = SkipPositions,
  });
  registry.Add({
      .name = "FindTerms",
      .summary = "Each string's position in a large constant vocabulary, or else the default.",
      .inputs = "keys: string, default_value: int64",
      .outputs = "positions: int64",
      .traits = kFused,
      .cost = kFindTermCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeFindTerms,
  });
}

}  // namespace coppice
