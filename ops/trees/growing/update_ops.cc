#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <vector>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/trees/growing/grow.h"
#include "runtime/run/resource.h"

namespace coppice {
namespace {

/// Has `change` work on a copy of the ensemble, which then takes its place.
void Change(const Context& context, FunctionRef<void(Ensemble&)> change) {
  Resource& resource = ResourceOf(context.input(0));
  resource.Update<Ensemble>([&] {
    auto ensemble = std::make_shared<Ensemble>(*resource.Read<Ensemble>());
    change(*ensemble);
    return ensemble;
  });
}

void CenterBias(Context& context) {
  const Tensor& gradients = context.input(1);
  const Tensor& hessians = context.input(2);
  Require(gradients.shape() == Shape{1, 1} && hessians.shape() == Shape{1, 1},
          "the means must have the shape [1, 1], got {} and {}", gradients.shape(),
          hessians.shape());
  const float step =
      FitLeaf<float>({gradients.item<float>(), hessians.item<float>()},
                     {ScalarFloat(context.input(3), "l1"), ScalarFloat(context.input(4), "l2")})
          .weight;
  bool& goes_on = context.Allocate<bool>(0, {})[0];
  Change(context, [&](Ensemble& ensemble) { goes_on = MoveBias(step, ensemble); });
}

/// Chooses for each node among the candidates that an update op is given.
class Selection {
 public:
  Selection(const Context& context, int64_t logits)
      : context_(context), logits_(logits), best_(context.scratch()) {}

  /// Takes the candidates of one tensor from each of the five lists that both ops have, `node_ids`
  /// to `right_node_contribs`. `describe(i, split)` fills in the rest.
  void Add(int node_ids, int list_length, FunctionRef<void(int64_t, Candidate&)> describe) {
    const int64_t count = context_.input(node_ids).size();
    const auto list = [&](int index, const Shape& shape, std::string_view what) -> const Tensor& {
      return Input(node_ids + index * list_length, shape, what);
    };
    const auto nodes = list(0, {count}, "node_ids").values<int32_t>();
    const auto gains = list(1, {count}, "gains").values<float>();
    const auto thresholds = list(2, {count}, "thresholds").values<int32_t>();
    const auto left = list(3, {count, logits_}, "left_node_contribs").values<float>();
    const auto right = list(4, {count, logits_}, "right_node_contribs").values<float>();
    for (int64_t i = 0; i < count; ++i) {
      Proposal proposal{{.node = nodes[i], .gain = gains[i], .bucket = thresholds[i]},
                        left.subspan(i * logits_, logits_),
                        right.subspan(i * logits_, logits_)};
      describe(i, proposal.split);
      Proposal& best = best_.try_emplace(nodes[i], proposal).first->second;
      if (Outranks(proposal.split, best.split)) best = proposal;
    }
  }

  /// Grows the ensemble, given where the inputs `max_depth` and `learning_rate` start.
  void Apply(int max_depth, int64_t pruning_mode) const {
    Require(0 <= pruning_mode && pruning_mode <= static_cast<int>(Pruning::kAfter),
            "pruning_mode must be 0, 1 or 2, got {}", pruning_mode);
    const LayerSettings settings{logits_, ScalarIndex(context_.input(max_depth), "max_depth"),
                                 ScalarFloat(context_.input(max_depth + 1), "learning_rate"),
                                 static_cast<Pruning>(pruning_mode)};
    std::pmr::vector<Proposal> chosen(context_.scratch());
    for (const auto& [node, proposal] : best_) chosen.push_back(proposal);
    Change(context_, [&](Ensemble& ensemble) { GrowLayer(context_, chosen, settings, ensemble); });
  }

  const Tensor& Input(int index, const Shape& shape, std::string_view what) const {
    const Tensor& input = context_.input(index);
    Require(input.shape() == shape, "{} must have the shape {}, got {}", what, shape,
            input.shape());
    return input;
  }

 private:
  static bool Outranks(const Candidate& a, const Candidate& b) {
    return std::abs(a.gain - b.gain) < kNegligible ? a.feature < b.feature
                                                   : IsBetter(a.gain, b.gain);
  }

  const Context& context_;
  int64_t logits_;
  std::pmr::map<int32_t, Proposal> best_;
};

Kernel MakeUpdate(const NodeInfo& node) {
  return [count = static_cast<int>(node.attr<int64_t>("num_features")),
          pruning_mode = node.attr<int64_t>("pruning_mode")](Context& context) {
    Selection selection(context, 1);
    const auto features = selection.Input(1, {count}, "feature_ids").values<int32_t>();
    for (int i = 0; i < count; ++i)
      selection.Add(2 + i, count, [&](int64_t, Candidate& split) { split.feature = features[i]; });
    selection.Apply(context.input_count() - 2, pruning_mode);
  };
}

SplitKind ParseSplitKind(std::string_view name) {
  const auto* found = std::ranges::find(kSplitKindNames, name);
  if (found == kSplitKindNames.end())
    Fail("a split type must be one of {}, got {}", QuoteNames(kSplitKindNames), Quote(name));
  return static_cast<SplitKind>(found - kSplitKindNames.begin());
}

Kernel MakeUpdateV2(const NodeInfo& node) {
  const auto groups = static_cast<int>(node.attr<int64_t>("num_groups"));
  const auto length = static_cast<int>(node.attr<int64_t>("num_features"));
  Require(groups <= length, "num_groups is {}, but num_features only {}", groups, length);
  return
      [groups, length, logits = node.attr<int64_t>("logits_dimension"),
       dimension_ids = node.first_input("dimension_ids"), node_ids = node.first_input("node_ids"),
       split_types = node.first_input("split_types")](Context& context) {
        Selection selection(context, logits);
        for (int group = 0; group < groups; ++group) {
          const Shape shape = {context.input(node_ids + group).size()};
          const Tensor& features = selection.Input(1 + group, shape, "feature_ids");
          const Tensor& dimensions = selection.Input(dimension_ids + group, shape, "dimension_ids");
          const Tensor& kinds = selection.Input(split_types + group, shape, "split_types");
          selection.Add(node_ids + group, length, [&](int64_t i, Candidate& split) {
            split.feature = features.values<int32_t>()[i];
            split.dimension = dimensions.values<int32_t>()[i];
            split.kind = ParseSplitKind(kinds.values<std::string_view>()[i]);
          });
        }
        const int last = context.input_count() - 1;
        selection.Apply(last - 2, ScalarIndex(context.input(last), "pruning_mode"));
      };
}

}  // namespace

void RegisterEnsembleUpdates(Registry& registry) {
  registry.Add({
      .name = "BoostedTreesCenterBias",
      .summary = "Moves an ensemble's bias by one Newton step, and says whether to take another.",
      .inputs = "tree_ensemble_handle: resource, mean_gradients: float32, mean_hessians: float32, "
                "l1: float32, l2: float32",
      .outputs = "continue_centering: bool",
      .traits = kWritesResource,
      .shape = ScalarShape,
      .run = CenterBias,
  });
  registry.Add({
      .name = "BoostedTreesUpdateEnsemble",
      .summary = "Adds a layer to an ensemble's last tree, from each feature's best thresholds.",
      .inputs = "tree_ensemble_handle: resource, feature_ids: int32, "
                "node_ids: num_features * int32, gains: num_features * float32, "
                "thresholds: num_features * int32, left_node_contribs: num_features * float32, "
                "right_node_contribs: num_features * float32, max_depth: int32, "
                "learning_rate: float32",
      .attrs = "pruning_mode: int >= 0, num_features: int >= 0",
      .traits = kWritesResource,
      .cost = 10,
      .kernel = MakeUpdate,
  });
  registry.Add({
      .name = "BoostedTreesUpdateEnsembleV2",
      .summary = "Adds a layer to an ensemble's last tree, from candidate splits of any kind.",
      .inputs = "tree_ensemble_handle: resource, feature_ids: num_groups * int32, "
                "dimension_ids: num_features * int32, node_ids: num_features * int32, "
                "gains: num_features * float32, thresholds: num_features * int32, "
                "left_node_contribs: num_features * float32, "
                "right_node_contribs: num_features * float32, split_types: num_features * string, "
                "max_depth: int32, learning_rate: float32, pruning_mode: int32",
      .attrs = "num_features: int >= 0, logits_dimension: int >= 1 = 1, num_groups: int >= 1 = 1",
      .traits = kWritesResource,
      .cost = 10,
      .kernel = MakeUpdateV2,
  });
}

}  // namespace coppice
