// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// The sums of gradients and of hessians by node, dimension and bucket, with a last bucket for missing values.
struct BoostedTreesAggregateStats : NodeBuilder {
  BoostedTreesAggregateStats(const Scope& scope, const Input& node_ids, const Input& gradients, const Input& hessians, const Input& feature, int64_t max_splits, int64_t num_buckets)
      : NodeBuilder(scope, "BoostedTreesAggregateStats", {InputList{node_ids}, InputList{gradients}, InputList{hessians}, InputList{feature}}, {{"max_splits", max_splits}, {"num_buckets", num_buckets}}), stats_summary(NextOutput()) {}
  operator Output() const { return stats_summary; }
  Output stats_summary;
};

/// For each value, the index of its feature's first boundary that is not below it, or else of the last.
struct BoostedTreesBucketize : NodeBuilder {
  BoostedTreesBucketize(const Scope& scope, const InputList& float_values, const InputList& bucket_boundaries)
      : NodeBuilder(scope, "BoostedTreesBucketize", {float_values, bucket_boundaries}, {{"num_features", std::ssize(float_values)}}), buckets(NextOutputs(std::ssize(float_values))) {}
  std::vector<Output> buckets;
};

/// The best split among one feature's dimensions for each node in a range.
struct BoostedTreesCalculateBestFeatureSplit : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs SplitType(const std::string& value) const { Attrs copy = *this; copy.split_type_ = value; return copy; }
    std::string split_type_ = "inequality";
  };
  BoostedTreesCalculateBestFeatureSplit(const Scope& scope, const Input& node_id_range, const Input& stats_summary, const Input& l1, const Input& l2, const Input& tree_complexity, const Input& min_node_weight, int64_t logits_dimension) : BoostedTreesCalculateBestFeatureSplit(scope, node_id_range, stats_summary, l1, l2, tree_complexity, min_node_weight, logits_dimension, Attrs()) {}
  BoostedTreesCalculateBestFeatureSplit(const Scope& scope, const Input& node_id_range, const Input& stats_summary, const Input& l1, const Input& l2, const Input& tree_complexity, const Input& min_node_weight, int64_t logits_dimension, const Attrs& attrs)
      : NodeBuilder(scope, "BoostedTreesCalculateBestFeatureSplit", {InputList{node_id_range}, InputList{stats_summary}, InputList{l1}, InputList{l2}, InputList{tree_complexity}, InputList{min_node_weight}}, {{"logits_dimension", logits_dimension}, {"split_type", attrs.split_type_}}), node_ids(NextOutput()), gains(NextOutput()), feature_dimensions(NextOutput()), thresholds(NextOutput()), left_node_contribs(NextOutput()), right_node_contribs(NextOutput()), split_with_default_directions(NextOutput()) {}
  Output node_ids;
  Output gains;
  Output feature_dimensions;
  Output thresholds;
  Output left_node_contribs;
  Output right_node_contribs;
  Output split_with_default_directions;
};

/// The best split among several features for each node in a range.
struct BoostedTreesCalculateBestFeatureSplitV2 : NodeBuilder {
  BoostedTreesCalculateBestFeatureSplitV2(const Scope& scope, const Input& node_id_range, const InputList& stats_summaries_list, const Input& split_types, const Input& candidate_feature_ids, const Input& l1, const Input& l2, const Input& tree_complexity, const Input& min_node_weight, int64_t logits_dimension)
      : NodeBuilder(scope, "BoostedTreesCalculateBestFeatureSplitV2", {InputList{node_id_range}, stats_summaries_list, InputList{split_types}, InputList{candidate_feature_ids}, InputList{l1}, InputList{l2}, InputList{tree_complexity}, InputList{min_node_weight}}, {{"num_features", std::ssize(stats_summaries_list)}, {"logits_dimension", logits_dimension}}), node_ids(NextOutput()), gains(NextOutput()), feature_ids(NextOutput()), feature_dimensions(NextOutput()), thresholds(NextOutput()), left_node_contribs(NextOutput()), right_node_contribs(NextOutput()), split_with_default_directions(NextOutput()) {}
  Output node_ids;
  Output gains;
  Output feature_ids;
  Output feature_dimensions;
  Output thresholds;
  Output left_node_contribs;
  Output right_node_contribs;
  Output split_with_default_directions;
};

/// The best threshold of each feature for each node in a range.
struct BoostedTreesCalculateBestGainsPerFeature : NodeBuilder {
  BoostedTreesCalculateBestGainsPerFeature(const Scope& scope, const Input& node_id_range, const InputList& stats_summary_list, const Input& l1, const Input& l2, const Input& tree_complexity, const Input& min_node_weight, int64_t max_splits)
      : NodeBuilder(scope, "BoostedTreesCalculateBestGainsPerFeature", {InputList{node_id_range}, stats_summary_list, InputList{l1}, InputList{l2}, InputList{tree_complexity}, InputList{min_node_weight}}, {{"num_features", std::ssize(stats_summary_list)}, {"max_splits", max_splits}}), node_ids_list(NextOutputs(std::ssize(stats_summary_list))), gains_list(NextOutputs(std::ssize(stats_summary_list))), thresholds_list(NextOutputs(std::ssize(stats_summary_list))), left_node_contribs_list(NextOutputs(std::ssize(stats_summary_list))), right_node_contribs_list(NextOutputs(std::ssize(stats_summary_list))) {}
  std::vector<Output> node_ids_list;
  std::vector<Output> gains_list;
  std::vector<Output> thresholds_list;
  std::vector<Output> left_node_contribs_list;
  std::vector<Output> right_node_contribs_list;
};

/// Moves an ensemble's bias by one Newton step, and says whether to take another.
struct BoostedTreesCenterBias : NodeBuilder {
  BoostedTreesCenterBias(const Scope& scope, const Input& tree_ensemble_handle, const Input& mean_gradients, const Input& mean_hessians, const Input& l1, const Input& l2)
      : NodeBuilder(scope, "BoostedTreesCenterBias", {InputList{tree_ensemble_handle}, InputList{mean_gradients}, InputList{mean_hessians}, InputList{l1}, InputList{l2}}, {}), continue_centering(NextOutput()) {}
  operator Output() const { return continue_centering; }
  Output continue_centering;
};

/// Creates an ensemble from a TreeEnsemble message, unless it exists.
struct BoostedTreesCreateEnsemble : NodeBuilder {
  BoostedTreesCreateEnsemble(const Scope& scope, const Input& tree_ensemble_handle, const Input& stamp_token, const Input& tree_ensemble_serialized)
      : NodeBuilder(scope, "BoostedTreesCreateEnsemble", {InputList{tree_ensemble_handle}, InputList{stamp_token}, InputList{tree_ensemble_serialized}}, {}) {}
};

/// Creates a set of empty quantile streams, unless it exists.
struct BoostedTreesCreateQuantileStreamResource : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs MaxElements(int64_t value) const { Attrs copy = *this; copy.max_elements_ = value; return copy; }
    int64_t max_elements_ = 1099511627776;
  };
  BoostedTreesCreateQuantileStreamResource(const Scope& scope, const Input& quantile_stream_resource_handle, const Input& epsilon, const Input& num_streams) : BoostedTreesCreateQuantileStreamResource(scope, quantile_stream_resource_handle, epsilon, num_streams, Attrs()) {}
  BoostedTreesCreateQuantileStreamResource(const Scope& scope, const Input& quantile_stream_resource_handle, const Input& epsilon, const Input& num_streams, const Attrs& attrs)
      : NodeBuilder(scope, "BoostedTreesCreateQuantileStreamResource", {InputList{quantile_stream_resource_handle}, InputList{epsilon}, InputList{num_streams}}, {{"max_elements", attrs.max_elements_}}) {}
};

/// Replaces the trees and the stamp of an ensemble.
struct BoostedTreesDeserializeEnsemble : NodeBuilder {
  BoostedTreesDeserializeEnsemble(const Scope& scope, const Input& tree_ensemble_handle, const Input& stamp_token, const Input& tree_ensemble_serialized)
      : NodeBuilder(scope, "BoostedTreesDeserializeEnsemble", {InputList{tree_ensemble_handle}, InputList{stamp_token}, InputList{tree_ensemble_serialized}}, {}) {}
};

/// Names an ensemble of trees.
struct BoostedTreesEnsembleResourceHandleOp : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Container(const std::string& value) const { Attrs copy = *this; copy.container_ = value; return copy; }
    [[nodiscard]] Attrs SharedName(const std::string& value) const { Attrs copy = *this; copy.shared_name_ = value; return copy; }
    std::string container_ = "";
    std::string shared_name_ = "";
  };
  explicit BoostedTreesEnsembleResourceHandleOp(const Scope& scope) : BoostedTreesEnsembleResourceHandleOp(scope, Attrs()) {}
  BoostedTreesEnsembleResourceHandleOp(const Scope& scope, const Attrs& attrs)
      : NodeBuilder(scope, "BoostedTreesEnsembleResourceHandleOp", {}, {{"container", attrs.container_}, {"shared_name", attrs.shared_name_}}), resource(NextOutput()) {}
  operator Output() const { return resource; }
  Output resource;
};

/// For each row, a DebugOutput message with the splits that it passes and its logit after each.
struct BoostedTreesExampleDebugOutputs : NodeBuilder {
  BoostedTreesExampleDebugOutputs(const Scope& scope, const Input& tree_ensemble_handle, const InputList& bucketized_features, int64_t logits_dimension)
      : NodeBuilder(scope, "BoostedTreesExampleDebugOutputs", {InputList{tree_ensemble_handle}, bucketized_features}, {{"num_bucketized_features", std::ssize(bucketized_features)}, {"logits_dimension", logits_dimension}}), examples_debug_outputs_serialized(NextOutput()) {}
  operator Output() const { return examples_debug_outputs_serialized; }
  Output examples_debug_outputs_serialized;
};

/// The summary of each quantile stream, which is then emptied.
struct BoostedTreesFlushQuantileSummaries : NodeBuilder {
  BoostedTreesFlushQuantileSummaries(const Scope& scope, const Input& quantile_stream_resource_handle, int64_t num_features)
      : NodeBuilder(scope, "BoostedTreesFlushQuantileSummaries", {InputList{quantile_stream_resource_handle}}, {{"num_features", num_features}}), summaries(NextOutputs(num_features)) {}
  std::vector<Output> summaries;
};

/// An ensemble's stamp, and how far it has grown.
struct BoostedTreesGetEnsembleStates : NodeBuilder {
  BoostedTreesGetEnsembleStates(const Scope& scope, const Input& tree_ensemble_handle)
      : NodeBuilder(scope, "BoostedTreesGetEnsembleStates", {InputList{tree_ensemble_handle}}, {}), stamp_token(NextOutput()), num_trees(NextOutput()), num_finalized_trees(NextOutput()), num_attempted_layers(NextOutput()), last_layer_nodes_range(NextOutput()) {}
  Output stamp_token;
  Output num_trees;
  Output num_finalized_trees;
  Output num_attempted_layers;
  Output last_layer_nodes_range;
};

/// The id of the leaf that each row reaches in each of an ensemble's trees.
struct BoostedTreesLeaves : NodeBuilder {
  BoostedTreesLeaves(const Scope& scope, const Input& tree_ensemble_handle, const InputList& bucketized_features)
      : NodeBuilder(scope, "BoostedTreesLeaves", {InputList{tree_ensemble_handle}, bucketized_features}, {{"num_bucketized_features", std::ssize(bucketized_features)}}), leaves(NextOutput()) {}
  operator Output() const { return leaves; }
  Output leaves;
};

/// For each feature, some of its weighted values with bounds on their ranks.
struct BoostedTreesMakeQuantileSummaries : NodeBuilder {
  BoostedTreesMakeQuantileSummaries(const Scope& scope, const InputList& float_values, const Input& example_weights, const Input& epsilon)
      : NodeBuilder(scope, "BoostedTreesMakeQuantileSummaries", {float_values, InputList{example_weights}, InputList{epsilon}}, {{"num_features", std::ssize(float_values)}}), summaries(NextOutputs(std::ssize(float_values))) {}
  std::vector<Output> summaries;
};

/// The sums of gradients and of hessians by feature, node and bucket.
struct BoostedTreesMakeStatsSummary : NodeBuilder {
  BoostedTreesMakeStatsSummary(const Scope& scope, const Input& node_ids, const Input& gradients, const Input& hessians, const InputList& bucketized_features_list, int64_t max_splits, int64_t num_buckets)
      : NodeBuilder(scope, "BoostedTreesMakeStatsSummary", {InputList{node_ids}, InputList{gradients}, InputList{hessians}, bucketized_features_list}, {{"num_features", std::ssize(bucketized_features_list)}, {"max_splits", max_splits}, {"num_buckets", num_buckets}}), stats_summary(NextOutput()) {}
  operator Output() const { return stats_summary; }
  Output stats_summary;
};

/// The weighted sum of the leaves that each row reaches in an ensemble's trees.
struct BoostedTreesPredict : NodeBuilder {
  BoostedTreesPredict(const Scope& scope, const Input& tree_ensemble_handle, const InputList& bucketized_features, int64_t logits_dimension)
      : NodeBuilder(scope, "BoostedTreesPredict", {InputList{tree_ensemble_handle}, bucketized_features}, {{"num_bucketized_features", std::ssize(bucketized_features)}, {"logits_dimension", logits_dimension}}), logits(NextOutput()) {}
  operator Output() const { return logits; }
  Output logits;
};

/// Adds a summary to each quantile stream.
struct BoostedTreesQuantileStreamResourceAddSummaries : NodeBuilder {
  BoostedTreesQuantileStreamResourceAddSummaries(const Scope& scope, const Input& quantile_stream_resource_handle, const InputList& summaries)
      : NodeBuilder(scope, "BoostedTreesQuantileStreamResourceAddSummaries", {InputList{quantile_stream_resource_handle}, summaries}, {{"num_features", std::ssize(summaries)}}) {}
};

/// Sets the boundaries of the first quantile streams.
struct BoostedTreesQuantileStreamResourceDeserialize : NodeBuilder {
  BoostedTreesQuantileStreamResourceDeserialize(const Scope& scope, const Input& quantile_stream_resource_handle, const InputList& bucket_boundaries)
      : NodeBuilder(scope, "BoostedTreesQuantileStreamResourceDeserialize", {InputList{quantile_stream_resource_handle}, bucket_boundaries}, {{"num_streams", std::ssize(bucket_boundaries)}}) {}
};

/// Turns what each quantile stream holds into its boundaries, and empties it.
struct BoostedTreesQuantileStreamResourceFlush : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs GenerateQuantiles(bool value) const { Attrs copy = *this; copy.generate_quantiles_ = value; return copy; }
    bool generate_quantiles_ = false;
  };
  BoostedTreesQuantileStreamResourceFlush(const Scope& scope, const Input& quantile_stream_resource_handle, const Input& num_buckets) : BoostedTreesQuantileStreamResourceFlush(scope, quantile_stream_resource_handle, num_buckets, Attrs()) {}
  BoostedTreesQuantileStreamResourceFlush(const Scope& scope, const Input& quantile_stream_resource_handle, const Input& num_buckets, const Attrs& attrs)
      : NodeBuilder(scope, "BoostedTreesQuantileStreamResourceFlush", {InputList{quantile_stream_resource_handle}, InputList{num_buckets}}, {{"generate_quantiles", attrs.generate_quantiles_}}) {}
};

/// The boundaries of each quantile stream.
struct BoostedTreesQuantileStreamResourceGetBucketBoundaries : NodeBuilder {
  BoostedTreesQuantileStreamResourceGetBucketBoundaries(const Scope& scope, const Input& quantile_stream_resource_handle, int64_t num_features)
      : NodeBuilder(scope, "BoostedTreesQuantileStreamResourceGetBucketBoundaries", {InputList{quantile_stream_resource_handle}}, {{"num_features", num_features}}), bucket_boundaries(NextOutputs(num_features)) {}
  std::vector<Output> bucket_boundaries;
};

/// Names a set of quantile streams.
struct BoostedTreesQuantileStreamResourceHandleOp : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Container(const std::string& value) const { Attrs copy = *this; copy.container_ = value; return copy; }
    [[nodiscard]] Attrs SharedName(const std::string& value) const { Attrs copy = *this; copy.shared_name_ = value; return copy; }
    std::string container_ = "";
    std::string shared_name_ = "";
  };
  explicit BoostedTreesQuantileStreamResourceHandleOp(const Scope& scope) : BoostedTreesQuantileStreamResourceHandleOp(scope, Attrs()) {}
  BoostedTreesQuantileStreamResourceHandleOp(const Scope& scope, const Attrs& attrs)
      : NodeBuilder(scope, "BoostedTreesQuantileStreamResourceHandleOp", {}, {{"container", attrs.container_}, {"shared_name", attrs.shared_name_}}), resource(NextOutput()) {}
  operator Output() const { return resource; }
  Output resource;
};

/// An ensemble's stamp, and its trees as a TreeEnsemble message.
struct BoostedTreesSerializeEnsemble : NodeBuilder {
  BoostedTreesSerializeEnsemble(const Scope& scope, const Input& tree_ensemble_handle)
      : NodeBuilder(scope, "BoostedTreesSerializeEnsemble", {InputList{tree_ensemble_handle}}, {}), stamp_token(NextOutput()), tree_ensemble_serialized(NextOutput()) {}
  Output stamp_token;
  Output tree_ensemble_serialized;
};

/// As BoostedTreesAggregateStats, from a sparse feature to a sparse summary.
struct BoostedTreesSparseAggregateStats : NodeBuilder {
  BoostedTreesSparseAggregateStats(const Scope& scope, const Input& node_ids, const Input& gradients, const Input& hessians, const Input& feature_indices, const Input& feature_values, const Input& feature_shape, int64_t max_splits, int64_t num_buckets)
      : NodeBuilder(scope, "BoostedTreesSparseAggregateStats", {InputList{node_ids}, InputList{gradients}, InputList{hessians}, InputList{feature_indices}, InputList{feature_values}, InputList{feature_shape}}, {{"max_splits", max_splits}, {"num_buckets", num_buckets}}), stats_summary_indices(NextOutput()), stats_summary_values(NextOutput()), stats_summary_shape(NextOutput()) {}
  Output stats_summary_indices;
  Output stats_summary_values;
  Output stats_summary_shape;
};

/// The best split for each node that a sparse summary of one logit has entries for.
struct BoostedTreesSparseCalculateBestFeatureSplit : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs SplitType(const std::string& value) const { Attrs copy = *this; copy.split_type_ = value; return copy; }
    std::string split_type_ = "inequality";
  };
  BoostedTreesSparseCalculateBestFeatureSplit(const Scope& scope, const Input& node_id_range, const Input& stats_summary_indices, const Input& stats_summary_values, const Input& stats_summary_shape, const Input& l1, const Input& l2, const Input& tree_complexity, const Input& min_node_weight, int64_t logits_dimension) : BoostedTreesSparseCalculateBestFeatureSplit(scope, node_id_range, stats_summary_indices, stats_summary_values, stats_summary_shape, l1, l2, tree_complexity, min_node_weight, logits_dimension, Attrs()) {}
  BoostedTreesSparseCalculateBestFeatureSplit(const Scope& scope, const Input& node_id_range, const Input& stats_summary_indices, const Input& stats_summary_values, const Input& stats_summary_shape, const Input& l1, const Input& l2, const Input& tree_complexity, const Input& min_node_weight, int64_t logits_dimension, const Attrs& attrs)
      : NodeBuilder(scope, "BoostedTreesSparseCalculateBestFeatureSplit", {InputList{node_id_range}, InputList{stats_summary_indices}, InputList{stats_summary_values}, InputList{stats_summary_shape}, InputList{l1}, InputList{l2}, InputList{tree_complexity}, InputList{min_node_weight}}, {{"logits_dimension", logits_dimension}, {"split_type", attrs.split_type_}}), node_ids(NextOutput()), gains(NextOutput()), feature_dimensions(NextOutput()), thresholds(NextOutput()), left_node_contribs(NextOutput()), right_node_contribs(NextOutput()), split_with_default_directions(NextOutput()) {}
  Output node_ids;
  Output gains;
  Output feature_dimensions;
  Output thresholds;
  Output left_node_contribs;
  Output right_node_contribs;
  Output split_with_default_directions;
};

/// How far each row's logits have moved since it was at a cached node, and the leaf that it reaches in the last tree.
struct BoostedTreesTrainingPredict : NodeBuilder {
  BoostedTreesTrainingPredict(const Scope& scope, const Input& tree_ensemble_handle, const Input& cached_tree_ids, const Input& cached_node_ids, const InputList& bucketized_features, int64_t logits_dimension)
      : NodeBuilder(scope, "BoostedTreesTrainingPredict", {InputList{tree_ensemble_handle}, InputList{cached_tree_ids}, InputList{cached_node_ids}, bucketized_features}, {{"num_bucketized_features", std::ssize(bucketized_features)}, {"logits_dimension", logits_dimension}}), partial_logits(NextOutput()), tree_ids(NextOutput()), node_ids(NextOutput()) {}
  Output partial_logits;
  Output tree_ids;
  Output node_ids;
};

/// Adds a layer to an ensemble's last tree, from each feature's best thresholds.
struct BoostedTreesUpdateEnsemble : NodeBuilder {
  BoostedTreesUpdateEnsemble(const Scope& scope, const Input& tree_ensemble_handle, const Input& feature_ids, const InputList& node_ids, const InputList& gains, const InputList& thresholds, const InputList& left_node_contribs, const InputList& right_node_contribs, const Input& max_depth, const Input& learning_rate, int64_t pruning_mode)
      : NodeBuilder(scope, "BoostedTreesUpdateEnsemble", {InputList{tree_ensemble_handle}, InputList{feature_ids}, node_ids, gains, thresholds, left_node_contribs, right_node_contribs, InputList{max_depth}, InputList{learning_rate}}, {{"num_features", std::ssize(node_ids)}, {"pruning_mode", pruning_mode}}) {}
};

/// Adds a layer to an ensemble's last tree, from candidate splits of any kind.
struct BoostedTreesUpdateEnsembleV2 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs LogitsDimension(int64_t value) const { Attrs copy = *this; copy.logits_dimension_ = value; return copy; }
    int64_t logits_dimension_ = 1;
  };
  BoostedTreesUpdateEnsembleV2(const Scope& scope, const Input& tree_ensemble_handle, const InputList& feature_ids, const InputList& dimension_ids, const InputList& node_ids, const InputList& gains, const InputList& thresholds, const InputList& left_node_contribs, const InputList& right_node_contribs, const InputList& split_types, const Input& max_depth, const Input& learning_rate, const Input& pruning_mode) : BoostedTreesUpdateEnsembleV2(scope, tree_ensemble_handle, feature_ids, dimension_ids, node_ids, gains, thresholds, left_node_contribs, right_node_contribs, split_types, max_depth, learning_rate, pruning_mode, Attrs()) {}
  BoostedTreesUpdateEnsembleV2(const Scope& scope, const Input& tree_ensemble_handle, const InputList& feature_ids, const InputList& dimension_ids, const InputList& node_ids, const InputList& gains, const InputList& thresholds, const InputList& left_node_contribs, const InputList& right_node_contribs, const InputList& split_types, const Input& max_depth, const Input& learning_rate, const Input& pruning_mode, const Attrs& attrs)
      : NodeBuilder(scope, "BoostedTreesUpdateEnsembleV2", {InputList{tree_ensemble_handle}, feature_ids, dimension_ids, node_ids, gains, thresholds, left_node_contribs, right_node_contribs, split_types, InputList{max_depth}, InputList{learning_rate}, InputList{pruning_mode}}, {{"num_groups", std::ssize(feature_ids)}, {"num_features", std::ssize(dimension_ids)}, {"logits_dimension", attrs.logits_dimension_}}) {}
};

/// Divides each row's margin in a constant forest into the features' exact SHAP values and, last, a bias; the last features may be derived from sets of the others, which then get their credit.
struct ForestContributions : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs DerivedSizes(const std::vector<int64_t>& value) const { Attrs copy = *this; copy.derived_sizes_ = value; return copy; }
    [[nodiscard]] Attrs DerivedFrom(const std::vector<int64_t>& value) const { Attrs copy = *this; copy.derived_from_ = value; return copy; }
    [[nodiscard]] Attrs EmptyShare(double value) const { Attrs copy = *this; copy.empty_share_ = value; return copy; }
    std::vector<int64_t> derived_sizes_ = {};
    std::vector<int64_t> derived_from_ = {};
    double empty_share_ = 0.5;
  };
  ForestContributions(const Scope& scope, const Input& features, const Input& feature_count, const Input& base, const Input& tree_splits, const Input& tree_outputs, const Input& split_features, const Input& split_tests, const Input& split_thresholds, const Input& split_children, const Input& split_covers, const Input& set_sizes, const Input& set_members, const Input& leaf_values, const Input& leaf_numbers, const Input& leaf_covers) : ForestContributions(scope, features, feature_count, base, tree_splits, tree_outputs, split_features, split_tests, split_thresholds, split_children, split_covers, set_sizes, set_members, leaf_values, leaf_numbers, leaf_covers, Attrs()) {}
  ForestContributions(const Scope& scope, const Input& features, const Input& feature_count, const Input& base, const Input& tree_splits, const Input& tree_outputs, const Input& split_features, const Input& split_tests, const Input& split_thresholds, const Input& split_children, const Input& split_covers, const Input& set_sizes, const Input& set_members, const Input& leaf_values, const Input& leaf_numbers, const Input& leaf_covers, const Attrs& attrs)
      : NodeBuilder(scope, "ForestContributions", {InputList{features}, InputList{feature_count}, InputList{base}, InputList{tree_splits}, InputList{tree_outputs}, InputList{split_features}, InputList{split_tests}, InputList{split_thresholds}, InputList{split_children}, InputList{split_covers}, InputList{set_sizes}, InputList{set_members}, InputList{leaf_values}, InputList{leaf_numbers}, InputList{leaf_covers}}, {{"derived_sizes", attrs.derived_sizes_}, {"derived_from", attrs.derived_from_}, {"empty_share", attrs.empty_share_}}), contributions(NextOutput()) {}
  operator Output() const { return contributions; }
  Output contributions;
};

/// Gives the number of the leaf that each row reaches in each tree of a constant forest.
struct ForestLeaves : NodeBuilder {
  ForestLeaves(const Scope& scope, const Input& features, const Input& feature_count, const Input& base, const Input& tree_splits, const Input& tree_outputs, const Input& split_features, const Input& split_tests, const Input& split_thresholds, const Input& split_children, const Input& split_covers, const Input& set_sizes, const Input& set_members, const Input& leaf_values, const Input& leaf_numbers, const Input& leaf_covers)
      : NodeBuilder(scope, "ForestLeaves", {InputList{features}, InputList{feature_count}, InputList{base}, InputList{tree_splits}, InputList{tree_outputs}, InputList{split_features}, InputList{split_tests}, InputList{split_thresholds}, InputList{split_children}, InputList{split_covers}, InputList{set_sizes}, InputList{set_members}, InputList{leaf_values}, InputList{leaf_numbers}, InputList{leaf_covers}}, {}), leaves(NextOutput()) {}
  operator Output() const { return leaves; }
  Output leaves;
};

/// Adds to a base the leaves that each row reaches in a constant forest.
struct ForestMargin : NodeBuilder {
  ForestMargin(const Scope& scope, const Input& features, const Input& feature_count, const Input& base, const Input& tree_splits, const Input& tree_outputs, const Input& split_features, const Input& split_tests, const Input& split_thresholds, const Input& split_children, const Input& split_covers, const Input& set_sizes, const Input& set_members, const Input& leaf_values, const Input& leaf_numbers, const Input& leaf_covers)
      : NodeBuilder(scope, "ForestMargin", {InputList{features}, InputList{feature_count}, InputList{base}, InputList{tree_splits}, InputList{tree_outputs}, InputList{split_features}, InputList{split_tests}, InputList{split_thresholds}, InputList{split_children}, InputList{split_covers}, InputList{set_sizes}, InputList{set_members}, InputList{leaf_values}, InputList{leaf_numbers}, InputList{leaf_covers}}, {}), margin(NextOutput()) {}
  operator Output() const { return margin; }
  Output margin;
};

/// Whether an ensemble has been created.
struct IsBoostedTreesEnsembleInitialized : NodeBuilder {
  IsBoostedTreesEnsembleInitialized(const Scope& scope, const Input& tree_ensemble_handle)
      : NodeBuilder(scope, "IsBoostedTreesEnsembleInitialized", {InputList{tree_ensemble_handle}}, {}), is_initialized(NextOutput()) {}
  operator Output() const { return is_initialized; }
  Output is_initialized;
};

/// Whether a set of quantile streams has been created.
struct IsBoostedTreesQuantileStreamResourceInitialized : NodeBuilder {
  IsBoostedTreesQuantileStreamResourceInitialized(const Scope& scope, const Input& quantile_stream_resource_handle)
      : NodeBuilder(scope, "IsBoostedTreesQuantileStreamResourceInitialized", {InputList{quantile_stream_resource_handle}}, {}), is_initialized(NextOutput()) {}
  operator Output() const { return is_initialized; }
  Output is_initialized;
};

/// Gives each row's N named groups of features that pushed its margin up most, or down, with their values as text; `sources` lists a group, a column and an element for each value.
struct LargestContributions : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Down(bool value) const { Attrs copy = *this; copy.down_ = value; return copy; }
    bool down_ = false;
  };
  LargestContributions(const Scope& scope, const Input& contributions, const Input& margins, const InputList& columns, int64_t n, const std::vector<int64_t>& groups, const std::vector<std::string>& names, const std::vector<int64_t>& sources) : LargestContributions(scope, contributions, margins, columns, n, groups, names, sources, Attrs()) {}
  LargestContributions(const Scope& scope, const Input& contributions, const Input& margins, const InputList& columns, int64_t n, const std::vector<int64_t>& groups, const std::vector<std::string>& names, const std::vector<int64_t>& sources, const Attrs& attrs)
      : NodeBuilder(scope, "LargestContributions", {InputList{contributions}, InputList{margins}, columns}, {{"N", n}, {"groups", groups}, {"names", names}, {"sources", sources}, {"down", attrs.down_}}), reasons(NextOutputs(n)), values(NextOutputs(n)), sums(NextOutputs(n)) {}
  std::vector<Output> reasons;
  std::vector<Output> values;
  std::vector<Output> sums;
};

}  // namespace coppice::ops
