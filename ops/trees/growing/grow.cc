#include "ops/trees/growing/grow.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/fail.h"

namespace coppice {
namespace {

using Kind = EnsembleNode::Kind;
using Form = EnsembleLeaf::Form;

/// Counters come from a file and may stand anywhere, so they wrap around.
template <typename Int>
void Increment(Int& counter) {
  counter = static_cast<Int>(static_cast<uint64_t>(counter) + 1);
}

bool IsPlainZero(const EnsembleLeaf& leaf) {
  return leaf.form == Form::kScalar && leaf.scalar == 0;
}

/// One of a leaf's `width` logits. A leaf that says nothing stands for zeros of any width.
float Logit(const EnsembleLeaf& leaf, int64_t index, int64_t width) {
  if (IsPlainZero(leaf)) return 0;
  Require(std::ssize(leaf.logits()) == width, "expected {} logits in a leaf, got {}", width,
          leaf.logits().size());
  return leaf.logits()[index];
}

EnsembleNode MakeLeaf(std::vector<float> logits) {
  if (logits.size() == 1) return {.kind = Kind::kLeaf, .leaf = {.scalar = logits[0]}};
  return {.kind = Kind::kLeaf, .leaf = {.form = Form::kVector, .values = std::move(logits)}};
}

void AddTree(Ensemble& ensemble, std::vector<float> logits) {
  ensemble.trees.push_back(std::make_shared<EnsembleTree>(1, MakeLeaf(std::move(logits))));
  ensemble.weights.push_back(1);
  ensemble.tree_growth.push_back(std::make_shared<TreeGrowth>());
}

void CountAttempt(Ensemble& ensemble) {
  if (!ensemble.growth) ensemble.growth.emplace();
  Increment(ensemble.growth->layers_attempted);
  const int64_t last = std::ssize(ensemble.trees) - 1;
  if (last < 0 ||
      (ensemble.tree(last).size() == 1 && (last == 0 || ensemble.growth_of(last - 1).finalized))) {
    Increment(ensemble.growth->trees_attempted);
  }
}

void SplitLeaf(EnsembleTree& tree, const Proposal& proposal, const LayerSettings& settings) {
  const Candidate& split = proposal.split;
  EnsembleNode& node = tree[split.node];
  Require(node.is_leaf(), "node {} cannot be split, as it is not a leaf", split.node);
  const EnsembleLeaf leaf = std::exchange(node.leaf, {});
  const auto left = static_cast<int32_t>(tree.size());
  node.kind = split.kind == SplitKind::kEquality ? Kind::kEquality : Kind::kInequality;
  node.split = {.feature = split.feature,
                .dimension = split.dimension,
                .threshold = split.bucket,
                .left = left,
                .right = left + 1,
                .default_direction = split.kind == SplitKind::kDefaultRight ? 1 : 0};
  node.metadata = {.gain = split.gain};
  if (split.node != 0 || !IsPlainZero(leaf)) node.metadata->original_leaf = leaf;
  for (const std::span<const float> change : {proposal.left, proposal.right}) {
    std::vector<float> logits(settings.logits);
    for (int64_t i = 0; i < settings.logits; ++i)
      logits[i] = Logit(leaf, i, settings.logits) + settings.learning_rate * change[i];
    tree.push_back(MakeLeaf(std::move(logits)));
  }
}

constexpr int32_t kKept = -1;

/// Turns back into leaves, from the bottom up, the splits that lose. Returns for each node
/// `kKept`, or the parent that no longer has it.
std::vector<int32_t> UndoLosingSplits(EnsembleTree& tree) {
  std::vector<int32_t> cut_from(tree.size(), kKept);
  const std::vector<int32_t> order = BreadthFirst(tree);
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    EnsembleNode& node = tree[*id];
    if (node.is_leaf() || !node.metadata || !(node.metadata->gain < 0)) continue;
    if (!tree[node.split.left].is_leaf() || !tree[node.split.right].is_leaf()) continue;
    cut_from[node.split.left] = cut_from[node.split.right] = *id;
    node = {.kind = Kind::kLeaf, .leaf = node.metadata->original_leaf.value_or(EnsembleLeaf())};
  }
  return cut_from;
}

void PostPrune(const RunContext& context, int64_t logits, EnsembleTree& tree, TreeGrowth& growth) {
  const std::vector<int32_t> cut_from = UndoLosingSplits(tree);
  const int64_t size = std::ssize(tree);
  if (std::ranges::count(cut_from, kKept) == size) return;
  std::vector<int32_t> new_ids(size);
  for (int32_t id = 0, next = 0; id < size; ++id) {
    if (cut_from[id] == kKept) new_ids[id] = next++;
  }
  growth.pruned_nodes.clear();
  for (int32_t id = 0; id < size; ++id) {
    context.CheckInterrupt();
    std::vector<float> change(logits);
    int32_t at = id;
    for (; cut_from[at] != kKept; at = cut_from[at]) {
      for (int64_t i = 0; i < logits; ++i)
        change[i] += Logit(tree[cut_from[at]].leaf, i, logits) - Logit(tree[at].leaf, i, logits);
    }
    growth.pruned_nodes.push_back({new_ids[at], std::move(change)});
  }
  EnsembleTree kept;
  for (int32_t id = 0; id < size; ++id) {
    if (cut_from[id] != kKept) continue;
    EnsembleNode& node = kept.emplace_back(std::move(tree[id]));
    if (!node.is_split()) continue;
    for (int32_t* child : {&node.split.left, &node.split.right}) {
      Require(0 <= *child && *child < size, "there is no node {} among {}", *child, size);
      *child = new_ids[*child];
    }
  }
  tree = std::move(kept);
}

/// Checks that the ensemble could take every proposal and then a new tree.
void RequireRoom(const Ensemble& ensemble, int64_t proposals, int64_t logits, int64_t limit) {
  int64_t nodes = 2 * proposals + 1;
  for (const auto& tree : ensemble.trees) nodes += std::ssize(*tree);
  for (const auto& growth : ensemble.tree_growth) nodes += std::ssize(growth->pruned_nodes);
  const int64_t room_for_logits = limit / nodes - int64_t{sizeof(EnsembleNode)};
  if (logits > room_for_logits / int64_t{sizeof(float)} || nodes > INT32_MAX) {
    FailLimit(fmt::format("an ensemble of {} nodes and {} logits", nodes, logits), "max_run_bytes",
              limit);
  }
}

}  // namespace

void GrowLayer(const RunContext& context, std::span<const Proposal> proposals,
               const LayerSettings& settings, Ensemble& ensemble) {
  RequireRoom(ensemble, std::ssize(proposals), settings.logits, context.limits().max_run_bytes);
  Increment(ensemble.stamp);
  CountAttempt(ensemble);
  if (ensemble.trees.empty()) AddTree(ensemble, std::vector<float>(settings.logits));
  const int64_t last = std::ssize(ensemble.trees) - 1;
  EnsembleTree tree = ensemble.tree(last);
  const auto old_size = static_cast<int32_t>(tree.size());
  for (const Proposal& proposal : proposals) {
    if (settings.pruning == Pruning::kBefore && proposal.split.gain < 0) continue;
    Require(0 <= proposal.split.node && proposal.split.node < old_size,
            "the last tree has no node {} among its {}", proposal.split.node, old_size);
    SplitLeaf(tree, proposal, settings);
  }
  if (std::ssize(tree) == old_size) return;

  TreeGrowth growth = ensemble.growth_of(last);
  Increment(growth.layers);
  const bool complete = growth.layers >= settings.max_depth;
  ensemble.growth->last_layer_begin = complete ? 0 : old_size;
  ensemble.growth->last_layer_end = complete ? 1 : static_cast<int32_t>(tree.size());
  if (complete) {
    growth.finalized = true;
    if (settings.pruning == Pruning::kAfter) PostPrune(context, settings.logits, tree, growth);
    AddTree(ensemble, std::vector<float>(settings.logits));
  }
  ensemble.trees[last] = std::make_shared<EnsembleTree>(std::move(tree));
  ensemble.tree_growth[last] = std::make_shared<TreeGrowth>(std::move(growth));
}

bool MoveBias(float step, Ensemble& ensemble) {
  constexpr float kSettled = 0.01F;
  Increment(ensemble.stamp);
  if (ensemble.trees.empty()) {
    AddTree(ensemble, {step});
    return true;
  }
  auto tree = std::make_shared<EnsembleTree>(ensemble.tree(0));
  Require(!tree->empty() && tree->front().is_leaf() && tree->front().leaf.form == Form::kScalar,
          "the root of the first tree must be a leaf of one logit");
  float& bias = tree->front().leaf.scalar;
  const bool worth_another = std::abs(step / bias) > kSettled;
  bias += step;
  ensemble.trees[0] = std::move(tree);
  return worth_another;
}

}  // namespace coppice
