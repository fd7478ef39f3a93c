#include <algorithm>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/trees/growing/node_search.h"

namespace coppice {
namespace {

constexpr double kSplitsCost = 2;

/// The one shape of the `count` summaries that follow `node_id_range`.
const Shape& SummaryShape(const Context& context, int64_t count, int rank) {
  const Shape& shape = context.input(1).shape();
  RequireRank(shape, rank, "a summary");
  for (int i = 2; i <= count; ++i) {
    Require(context.input(i).shape() == shape, "every summary must have the shape {}, got {}",
            shape, context.input(i).shape());
  }
  return shape;
}

Kernel MakeGainsPerFeature(const NodeInfo& node) {
  return [features = static_cast<int>(node.attr<int64_t>("num_features")),
          max_splits = node.attr<int64_t>("max_splits")](Context& context) {
    const SplitSettings settings(context);
    const Shape& shape = SummaryShape(context, features, 3);
    Require(shape[0] == max_splits && shape[2] == 2,
            "a summary must have the shape [{}, buckets, 2], got {}", max_splits, shape);
    settings.RequireNodes(max_splits);
    CandidateList list(context, 1);
    for (int feature = 0; feature < features; ++feature) {
      const auto cells = AsPairs(context.input(1 + feature).values<float>());
      list.Clear();
      for (int32_t id = settings.first_node; id < settings.end_node; ++id) {
        if (id % 1024 == 0) context.CheckInterrupt();
        const auto buckets = cells.subspan(id * shape[1], shape[1]);
        const GradientPair<float> total = Sum(buckets);
        if (total.hessian < settings.min_node_weight) continue;
        // This op lists a node even if every score is NaN.
        BestSplit<float> best{.bucket = 0};
        ScanInequalities(buckets, {}, total, settings.penalty, best);
        list.Add({.node = id}, best, total, settings);
      }
      list.Output(context, feature, &Candidate::node);
      list.Output(context, features + feature, &Candidate::gain);
      list.Output(context, 2 * features + feature, &Candidate::bucket);
      list.OutputWeights(context, 3 * features + feature, 4 * features + feature);
    }
  };
}

void GainsPerFeatureShape(const NodeInfo& node, std::span<ValueType> outputs) {
  for (ValueType& output : outputs) output.shape = {Shape::kUnknown};
  for (ValueType& weights : outputs.last(2 * node.attr<int64_t>("num_features")))
    weights.shape.push_back(1);
}

/// What to do with one of the summaries.
struct Feature {
  int32_t id;
  bool equality;
};

template <typename Search>
void SearchNodes(const Context& context, const SplitSettings& settings,
                 std::span<const Feature> features, Search search, CandidateList& list) {
  const Shape& shape = context.input(1).shape();
  const int64_t dimensions = shape[1];
  const int64_t size = shape[2] * shape[3];
  for (int32_t node = settings.first_node; node < settings.end_node; ++node) {
    const auto histogram = [&](int feature, int64_t dimension) {
      const auto summary = context.input(1 + feature).values<float>();
      return summary.subspan((node * dimensions + dimension) * size, size);
    };
    if (!search.Start(histogram(0, 0))) continue;
    Candidate place{.node = node};
    for (int i = 0; i < std::ssize(features); ++i) {
      for (int64_t dimension = 0; dimension < dimensions; ++dimension) {
        if (!search.Scan(histogram(i, dimension), features[i].equality)) continue;
        place.feature = features[i].id;
        place.dimension = static_cast<int32_t>(dimension);
      }
    }
    search.Report(place, list);
  }
}

void FindBestSplits(Context& context, std::span<const Feature> features, int64_t logits) {
  const SplitSettings settings(context);
  const auto [l1, l2, unused] = settings.penalty;
  Require(l1 >= 0 && l2 >= 0, "l1 and l2 cannot be negative, got {} and {}", l1, l2);
  Require(l1 == 0 || logits == 1, "l1 must be 0 for several logits, got {}", l1);
  const Shape& shape = SummaryShape(context, std::ssize(features), 4);
  Require(shape[1] > 0 && shape[2] > 0,
          "a summary must have a dimension and the missing bucket, got the shape {}", shape);
  const int64_t hessians = shape[3] - logits;
  Require(
      hessians == logits || (hessians % logits == 0 && hessians / logits == logits),
      "a summary must end in {} gradients and as many hessians or their square, got the shape {}",
      logits, shape);
  settings.RequireNodes(shape[0]);
  CandidateList list(context, logits);
  if (logits == 1) {
    SearchNodes(context, settings, features, ScalarSearch(settings), list);
  } else {
    SearchNodes(context, settings, features, VectorSearch(context, settings, logits, shape[3]),
                list);
  }
  list.OutputAll(context);
}

Kernel MakeFeatureSplit(const NodeInfo& node) {
  return [feature = Feature{0, node.attr<std::string>("split_type") == "equality"},
          logits = node.attr<int64_t>("logits_dimension")](Context& context) {
    FindBestSplits(context, std::span(&feature, 1), logits);
  };
}

Kernel MakeFeatureSplitV2(const NodeInfo& node) {
  return [count = static_cast<int>(node.attr<int64_t>("num_features")),
          logits = node.attr<int64_t>("logits_dimension")](Context& context) {
    const Tensor& types = context.input(1 + count);
    const Tensor& ids = context.input(2 + count);
    Require(types.shape() == Shape{count} && ids.shape() == Shape{count},
            "split_types and candidate_feature_ids must have the shape [{}], got {} and {}", count,
            types.shape(), ids.shape());
    const auto features = context.Scratch<Feature>(count);
    for (int i = 0; i < count; ++i) {
      const std::string_view type = types.values<std::string_view>()[i];
      if (type != "equality" && type != "inequality")
        Fail("a split type must be 'inequality' or 'equality', got {}", Quote(type));
      features[i] = {ids.values<int32_t>()[i], type == "equality"};
    }
    FindBestSplits(context, features, logits);
  };
}

}  // namespace

void RegisterBestSplits(Registry& registry) {
  registry.Add({
      .name = "BoostedTreesCalculateBestGainsPerFeature",
      .summary = "The best threshold of each feature for each node in a range.",
      .inputs = "node_id_range: int32, stats_summary_list: num_features * float32, l1: float32, "
                "l2: float32, tree_complexity: float32, min_node_weight: float32",
      .outputs = "node_ids_list: num_features * int32, gains_list: num_features * float32, "
                 "thresholds_list: num_features * int32, "
                 "left_node_contribs_list: num_features * float32, "
                 "right_node_contribs_list: num_features * float32",
      .attrs = "max_splits: int >= 1, num_features: int >= 1",
      .cost = kSplitsCost,
      .shape = GainsPerFeatureShape,
      .kernel = MakeGainsPerFeature,
  });
  registry.Add({
      .name = "BoostedTreesCalculateBestFeatureSplit",
      .summary = "The best split among one feature's dimensions for each node in a range.",
      .inputs = "node_id_range: int32, stats_summary: float32, l1: float32, l2: float32, "
                "tree_complexity: float32, min_node_weight: float32",
      .outputs = "node_ids: int32, gains: float32, feature_dimensions: int32, thresholds: int32, "
                 "left_node_contribs: float32, right_node_contribs: float32, "
                 "split_with_default_directions: string",
      .attrs = "logits_dimension: int >= 1, split_type: 'inequality' | 'equality' = 'inequality'",
      .cost = kSplitsCost,
      .shape = CandidateList::Shapes,
      .kernel = MakeFeatureSplit,
  });
  registry.Add({
      .name = "BoostedTreesCalculateBestFeatureSplitV2",
      .summary = "The best split among several features for each node in a range.",
      .inputs = "node_id_range: int32, stats_summaries_list: num_features * float32, "
                "split_types: string, candidate_feature_ids: int32, l1: float32, l2: float32, "
                "tree_complexity: float32, min_node_weight: float32",
      .outputs = "node_ids: int32, gains: float32, feature_ids: int32, feature_dimensions: int32, "
                 "thresholds: int32, left_node_contribs: float32, right_node_contribs: float32, "
                 "split_with_default_directions: string",
      .attrs = "num_features: int >= 1, logits_dimension: int >= 1",
      .cost = kSplitsCost,
      .shape = CandidateList::Shapes,
      .kernel = MakeFeatureSplitV2,
  });
}

}  // namespace coppice
