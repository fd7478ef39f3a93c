#include "ops/array/join_rows.h"

#include <utility>

#include "ops/array/concat.h"
#include "ops/array/move.h"
#include "ops/array/sizes.h"
#include "ops/array/views.h"
#include "runtime/passes/rewriter.h"

// A model's features come together in a concatenation of reshaped columns and embeddings. JoinRows
// does all that in one step, with each embedding going from its table straight to its place.

namespace coppice {
namespace {

Kernel MakeJoinRows(const NodeInfo& node) {
  return [layout = FusedDataOf<JoinedRows>(node)](Context& context) {
    const int64_t rows = context.input(0).size() / layout->parts[0].count;
    const auto sources = context.Scratch<Columns>(context.input_count());
    for (int i = 0; i < context.input_count(); ++i) {
      const Tensor& input = context.input(i);
      const auto& [count, size, table] = layout->parts[i];
      if (input.size() != MultiplySizes(rows, count))
        Fail("input {} must have {} rows, got {}", i, rows, input.size() / count);
      sources[i] = table
                       ? Columns{table->data(), size, Indices(context, input).data(), table->dim(0)}
                       : Columns{input.data(), size};
    }
    Tensor& output = context.Allocate(0, layout->result.With(0, rows));
    if (rows > 0) JoinColumns(context, sources, rows, output);
  };
}

bool HasRowsOfItsInputs(const NodeInfo& node) {
  const auto layout = FusedDataOf<JoinedRows>(node);
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.by_row(i) || RowWidth(node.input(i).shape) != layout->parts[i].count) return false;
  }
  return true;
}

/// The node that makes `output`, if it picks rows of `count` elements from a constant.
std::optional<NodeInfo> TableLookup(const Rewriter& rewriter, Output output, int64_t count) {
  const auto gather = rewriter.Producer(output, "GatherV2");
  if (!gather || gather->constant(0) == nullptr || RowWidth(gather->input(0).shape) != count)
    return std::nullopt;
  const bool picks_rows = KnownIndex(*gather, 2) == 0 && gather->input(2).shape.rank() == 0 &&
                          gather->attr<int64_t>("batch_dims") == 0;
  return picks_rows ? gather : std::nullopt;
}

Replacement FuseColumns(Rewriter& rewriter, const NodeInfo& node) {
  const auto count = static_cast<int>(node.attr<int64_t>("N"));
  const ValueType& result = node.output(0);
  const auto axis = node.op() == "Pack" ? node.attr<int64_t>("axis") : KnownIndex(node, count);
  if (!axis || RowWidth(result.shape) <= 0 || NormalizeAxis(*axis, result.shape.rank()) != 1)
    return std::nullopt;

  JoinedRows layout{.parts = {}, .result = result.shape.With(0, Shape::kUnknown)};
  std::vector<Output> sources;
  std::vector<Output> lookups;
  for (int i = 0; i < count; ++i) {
    const int64_t elements = RowWidth(node.input(i).shape);
    if (elements <= 0 || node.input(i).shape[0] != Shape::kUnknown) return std::nullopt;
    const int64_t size = MultiplySizes(elements, static_cast<int64_t>(SizeOf(result.dtype)));
    Output source = SkipViews(ProgramOf(node), InputsOf(node)[i]);
    if (const auto lookup = TableLookup(rewriter, source, elements)) {
      layout.parts.push_back({1, size, lookup->constant(0)->Owning()});
      lookups.push_back(source);
      source = SkipViews(ProgramOf(node), InputsOf(*lookup)[1]);
    } else {
      layout.parts.push_back({elements, size, std::nullopt});
    }
    sources.push_back(source);
  }
  // With no step to save, the node stays as other fusions know it.
  if (std::equal(sources.begin(), sources.end(), InputsOf(node).begin())) return std::nullopt;
  auto joined = rewriter.AddAll("JoinRows", std::move(sources), {{"T", result.dtype}},
                                {std::make_shared<const JoinedRows>(std::move(layout))});
  for (const Output lookup : lookups) rewriter.KeepInstead(lookup, joined);
  return joined;
}

}  // namespace

void RegisterJoinRows(Registry& registry) {
  registry.Add({
      .name = "JoinRows",
      .summary = "Makes each row from the inputs' rows, and from the table rows that they pick.",
      .inputs = "parts: Tparts",
      .outputs = "output: T",
      .attrs = "Tparts: types, T: type",
      .traits = kFused,
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            outputs[0].shape = FusedDataOf<JoinedRows>(node)->result;
          },
      .rows = HasRowsOfItsInputs,
      .kernel = MakeJoinRows,
  });
  AddFusion(registry, "ConcatV2", FuseColumns);
  AddFusion(registry, "Pack", FuseColumns);
}

}  // namespace coppice
