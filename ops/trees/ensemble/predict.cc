#include <algorithm>

#include "coppice/op.h"
#include "ops/trees/ensemble/walk.h"
#include "runtime/run/resource.h"

namespace coppice {
namespace {

/// For each bucket of the input, as the ensemble's size is not known in advance.
constexpr double kCost = 100;

int64_t RowsPerBlock(const Ensemble& ensemble) {
  constexpr double kNanosecondsPerTree = 25;
  // A block's rows take each tree in turn, and there must be enough to pay for loading it.
  constexpr int64_t kLeastRows = 128;
  const auto trees = static_cast<double>(ensemble.trees.size() + 1);
  return std::max(kLeastRows, Context::BlockSize(kNanosecondsPerTree * trees));
}

void Predict(Context& context, int64_t width) {
  const auto ensemble = ResourceOf(context.input(0)).Read<Ensemble>();
  const BucketizedFeatures features(context, 1);
  const auto logits = context.Allocate<float>(0, {features.rows(), width});
  std::ranges::fill(logits, 0.F);
  context.ForEachBlock(features.rows(), RowsPerBlock(*ensemble), [&](Block block) {
    for (int64_t tree = 0; tree < std::ssize(ensemble->trees); ++tree) {
      const TreeWalk walk(*ensemble, tree, features);
      const float weight = ensemble->weight(tree);
      for (int64_t row = block.begin; row < block.end; ++row) {
        float* sum = &logits[row * width];
        for (const float logit : walk.Logits(walk.Descend(row), width)) *sum++ += weight * logit;
      }
    }
  });
}

void FindLeaves(Context& context) {
  const auto ensemble = ResourceOf(context.input(0)).Read<Ensemble>();
  const BucketizedFeatures features(context, 1);
  const int64_t trees = std::ssize(ensemble->trees);
  const auto leaves = context.Allocate<int32_t>(0, {features.rows(), trees});
  if (leaves.empty()) return;
  context.ForEachBlock(features.rows(), RowsPerBlock(*ensemble), [&](Block block) {
    for (int64_t tree = 0; tree < trees; ++tree) {
      const TreeWalk walk(*ensemble, tree, features);
      for (int64_t row = block.begin; row < block.end; ++row)
        leaves[row * trees + tree] = walk.Descend(row);
    }
  });
}

/// The node at which a row that was cached at `id` goes on. `offset` gets what pruning has added
/// to the row's logits since, less that node's value.
int32_t Resume(const TreeWalk& walk, const TreeGrowth& growth, int32_t id,
               std::span<float> offset) {
  if (growth.finalized && !growth.pruned_nodes.empty()) {
    Require(id < std::ssize(growth.pruned_nodes), "the tree had no node {} before it was pruned",
            id);
    const TreeGrowth::PrunedNode& pruned = growth.pruned_nodes[id];
    Require(pruned.logit_change.size() == offset.size(),
            "expected {} logits in the logit_change of node {}, got {}", offset.size(), id,
            pruned.logit_change.size());
    std::ranges::copy(pruned.logit_change, offset.begin());
    id = pruned.new_id;
  }
  if (walk.node(id).value().empty()) return id;
  const auto value = walk.Logits(id, std::ssize(offset));
  for (size_t i = 0; i < offset.size(); ++i) offset[i] -= value[i];
  return id;
}

/// Takes a row from its cached place to a leaf of the last tree, and returns that leaf. `change`
/// starts as zeros.
int32_t CatchUp(const Ensemble& ensemble, const BucketizedFeatures& features, int64_t row,
                int64_t tree, int32_t id, std::span<float> change) {
  const int64_t width = std::ssize(change);
  const TreeWalk first(ensemble, tree, features);
  id = first.Descend(row, id < 0 ? 0 : Resume(first, ensemble.growth_of(tree), id, change));
  const auto leaf = first.Logits(id, width);
  const float first_weight = ensemble.weight(tree);
  for (int64_t i = 0; i < width; ++i) change[i] = first_weight * (change[i] + leaf[i]);
  while (++tree < std::ssize(ensemble.trees)) {
    const TreeWalk walk(ensemble, tree, features);
    const float weight = ensemble.weight(tree);
    id = walk.Descend(row);
    float* sum = change.data();
    for (const float logit : walk.Logits(id, width)) *sum++ += weight * logit;
  }
  return id;
}

void TrainingPredict(Context& context, int64_t width) {
  const auto ensemble = ResourceOf(context.input(0)).Read<Ensemble>();
  const BucketizedFeatures features(context, 3);
  const Shape rows = {features.rows()};
  Require(context.input(1).shape() == rows && context.input(2).shape() == rows,
          "the cached ids must have the shape {}, got {} and {}", rows, context.input(1).shape(),
          context.input(2).shape());
  const auto cached_trees = context.input(1).values<int32_t>();
  const auto cached_nodes = context.input(2).values<int32_t>();
  const auto changes = context.Allocate<float>(0, {features.rows(), width});
  const auto trees = context.Allocate<int32_t>(1, rows);
  const auto nodes = context.Allocate<int32_t>(2, rows);
  std::ranges::fill(changes, 0.F);
  if (ensemble->trees.empty()) {
    std::ranges::copy(cached_trees, trees.begin());
    std::ranges::fill(nodes, 0);
    return;
  }
  std::ranges::fill(trees, static_cast<int32_t>(ensemble->trees.size() - 1));
  context.ForEachBlock(features.rows(), RowsPerBlock(*ensemble), [&](Block block) {
    for (int64_t row = block.begin; row < block.end; ++row) {
      nodes[row] = CatchUp(*ensemble, features, row, cached_trees[row], cached_nodes[row],
                           changes.subspan(row * width, width));
    }
  });
}

template <void (*Run)(Context&, int64_t)>
Kernel WithLogitsDimension(const NodeInfo& node) {
  return
      [width = node.attr<int64_t>("logits_dimension")](Context& context) { Run(context, width); };
}

void LogitsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const int64_t rows = KnownRowCount(node);
  for (ValueType& output : outputs) output.shape = {rows};
  outputs[0].shape.push_back(node.attr<int64_t>("logits_dimension"));
}

void LeavesShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = {KnownRowCount(node), Shape::kUnknown};
}

}  // namespace

void RegisterEnsemblePredictions(Registry& registry) {
  constexpr std::string_view kInputs =
      "tree_ensemble_handle: resource, bucketized_features: num_bucketized_features * int32";
  constexpr std::string_view kAttrs =
      "num_bucketized_features: int >= 1, logits_dimension: int >= 1";
  registry.Add({
      .name = "BoostedTreesPredict",
      .summary = "The weighted sum of the leaves that each row reaches in an ensemble's trees.",
      .inputs = kInputs,
      .outputs = "logits: float32",
      .attrs = kAttrs,
      .traits = kReadsResource,
      .cost = kCost,
      .shape = LogitsShape,
      .rows = RowsAfterHandle,
      .kernel = WithLogitsDimension<Predict>,
  });
  registry.Add({
      .name = "BoostedTreesLeaves",
      .summary = "The id of the leaf that each row reaches in each of an ensemble's trees.",
      .inputs = kInputs,
      .outputs = "leaves: int32",
      .attrs = "num_bucketized_features: int >= 1",
      .traits = kReadsResource,
      .cost = kCost,
      .shape = LeavesShape,
      .rows = RowsAfterHandle,
      .run = FindLeaves,
  });
  registry.Add({
      .name = "BoostedTreesTrainingPredict",
      .summary = "How far each row's logits have moved since it was at a cached node, and the "
                 "leaf that it reaches in the last tree.",
      .inputs = "tree_ensemble_handle: resource, cached_tree_ids: int32, cached_node_ids: int32, "
                "bucketized_features: num_bucketized_features * int32",
      .outputs = "partial_logits: float32, tree_ids: int32, node_ids: int32",
      .attrs = kAttrs,
      .traits = kReadsResource,
      .cost = 5,
      .shape = LogitsShape,
      .rows = RowsAfterHandle,
      .kernel = WithLogitsDimension<TrainingPredict>,
  });
}

}  // namespace coppice
