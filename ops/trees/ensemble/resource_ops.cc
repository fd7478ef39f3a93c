#include <algorithm>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/trees/ensemble/ensemble.h"
#include "runtime/run/resource.h"

namespace coppice {
namespace {

Replacement ResolveEnsemble(Rewriter& rewriter, const NodeInfo& node) {
  return ResolveHandle(rewriter, node, Ensemble::kKind, node.attr<std::string>("shared_name"));
}

void IsInitialized(Context& context) {
  context.Allocate<bool>(0, {})[0] = ResourceOf(context.input(0)).Find<Ensemble>() != nullptr;
}

std::shared_ptr<const Ensemble> ParseInputs(const Context& context) {
  const int64_t stamp = ScalarIndex(context.input(1), "stamp_token");
  RequireRank(context.input(2).shape(), 0, "tree_ensemble_serialized");
  Ensemble ensemble = ParseEnsemble(context.input(2).item<std::string_view>(), context.limits());
  ensemble.stamp = stamp;
  return std::make_shared<const Ensemble>(std::move(ensemble));
}

void Create(Context& context) {
  const auto parsed = ParseInputs(context);
  Resource& resource = ResourceOf(context.input(0));
  resource.Update<Ensemble>([&] {
    const auto existing = resource.Find<Ensemble>();
    return existing != nullptr ? existing : parsed;
  });
}

void Deserialize(Context& context) {
  Resource& resource = ResourceOf(context.input(0));
  resource.Update<Ensemble>([&] {
    resource.Read<Ensemble>();
    return ParseInputs(context);
  });
}

void Serialize(Context& context) {
  const auto ensemble = ResourceOf(context.input(0)).Read<Ensemble>();
  context.Allocate<int64_t>(0, {})[0] = ensemble->stamp;
  context.Allocate<std::string_view>(1, {})[0] = context.CopyText(SerializeEnsemble(*ensemble));
}

void GetStates(Context& context) {
  const auto ensemble = ResourceOf(context.input(0)).Read<Ensemble>();
  const auto trees = static_cast<int32_t>(ensemble->trees.size());
  const bool growing = trees > 0 && !ensemble->growth_of(trees - 1).finalized;
  const EnsembleGrowth growth = ensemble->growth.value_or(EnsembleGrowth());
  context.Allocate<int64_t>(0, {})[0] = ensemble->stamp;
  context.Allocate<int32_t>(1, {})[0] = trees;
  context.Allocate<int32_t>(2, {})[0] = growing ? trees - 1 : trees;
  context.Allocate<int32_t>(3, {})[0] = static_cast<int32_t>(growth.layers_attempted);
  const auto range = context.Allocate<int32_t>(4, {2});
  range[0] = growth.last_layer_begin;
  range[1] = std::max(1, growth.last_layer_end);
}

void StatesShape(const NodeInfo& node, std::span<ValueType> outputs) {
  ScalarShape(node, outputs);
  outputs.back().shape = {2};
}

}  // namespace

void RegisterEnsembleResource(Registry& registry) {
  constexpr std::string_view kHandleAndContents =
      "tree_ensemble_handle: resource, stamp_token: int64, tree_ensemble_serialized: string";
  registry.Add({
      .name = "BoostedTreesEnsembleResourceHandleOp",
      .summary = "Names an ensemble of trees.",
      .outputs = "resource: resource",
      .attrs = "container: string = '', shared_name: string = ''",
      .shape = ScalarShape,
      .expand = ResolveEnsemble,
  });
  registry.Add({
      .name = "IsBoostedTreesEnsembleInitialized",
      .summary = "Whether an ensemble has been created.",
      .inputs = "tree_ensemble_handle: resource",
      .outputs = "is_initialized: bool",
      .traits = kReadsResource,
      .shape = ScalarShape,
      .run = IsInitialized,
  });
  registry.Add({
      .name = "BoostedTreesCreateEnsemble",
      .summary = "Creates an ensemble from a TreeEnsemble message, unless it exists.",
      .inputs = kHandleAndContents,
      .traits = kWritesResource,
      .run = Create,
  });
  registry.Add({
      .name = "BoostedTreesDeserializeEnsemble",
      .summary = "Replaces the trees and the stamp of an ensemble.",
      .inputs = kHandleAndContents,
      .traits = kWritesResource,
      .run = Deserialize,
  });
  registry.Add({
      .name = "BoostedTreesSerializeEnsemble",
      .summary = "An ensemble's stamp, and its trees as a TreeEnsemble message.",
      .inputs = "tree_ensemble_handle: resource",
      .outputs = "stamp_token: int64, tree_ensemble_serialized: string",
      .traits = kReadsResource,
      .shape = ScalarShape,
      .run = Serialize,
  });
  registry.Add({
      .name = "BoostedTreesGetEnsembleStates",
      .summary = "An ensemble's stamp, and how far it has grown.",
      .inputs = "tree_ensemble_handle: resource",
      .outputs = "stamp_token: int64, num_trees: int32, num_finalized_trees: int32, "
                 "num_attempted_layers: int32, last_layer_nodes_range: int32",
      .traits = kReadsResource,
      .shape = StatesShape,
      .run = GetStates,
  });
}

}  // namespace coppice
