// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// Counts the boundaries that are not above each value, in one rising list or in a list for each element of the values' last dimensions.
struct AssignBuckets : NodeBuilder {
  AssignBuckets(const Scope& scope, const Input& x, const Input& boundaries)
      : NodeBuilder(scope, "AssignBuckets", {InputList{x}, InputList{boundaries}}, {}), buckets(NextOutput()) {}
  operator Output() const { return buckets; }
  Output buckets;
};

/// Maps the finite, rising boundaries evenly onto 0 to 1, and values linearly between them.
struct InterpolateBuckets : NodeBuilder {
  InterpolateBuckets(const Scope& scope, const Input& x, const Input& boundaries)
      : NodeBuilder(scope, "InterpolateBuckets", {InputList{x}, InputList{boundaries}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Repeats each row's value for every item of that row of a ragged tensor.
struct RepeatRows : NodeBuilder {
  RepeatRows(const Scope& scope, const Input& values, const Input& row_splits)
      : NodeBuilder(scope, "RepeatRows", {InputList{values}, InputList{row_splits}}, {}), repeated(NextOutput()) {}
  operator Output() const { return repeated; }
  Output repeated;
};

/// The n-grams of each row of a sparse matrix of tokens, all or only distinct ones.
struct SparseNGrams : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Distinct(bool value) const { Attrs copy = *this; copy.distinct_ = value; return copy; }
    bool distinct_ = false;
  };
  SparseNGrams(const Scope& scope, const Input& indices, const Input& tokens, const Input& dense_shape, const std::vector<int64_t>& ngram_range, const std::string& separator) : SparseNGrams(scope, indices, tokens, dense_shape, ngram_range, separator, Attrs()) {}
  SparseNGrams(const Scope& scope, const Input& indices, const Input& tokens, const Input& dense_shape, const std::vector<int64_t>& ngram_range, const std::string& separator, const Attrs& attrs)
      : NodeBuilder(scope, "SparseNGrams", {InputList{indices}, InputList{tokens}, InputList{dense_shape}}, {{"ngram_range", ngram_range}, {"separator", separator}, {"distinct", attrs.distinct_}}), output_indices(NextOutput()), ngrams(NextOutput()), output_shape(NextOutput()) {}
  Output output_indices;
  Output ngrams;
  Output output_shape;
};

/// The distinct ids of each row of a sparse matrix, modulo `vocab_size` and in ascending order, with the share of the row that each makes up.
struct TermFrequencies : NodeBuilder {
  TermFrequencies(const Scope& scope, const Input& indices, const Input& ids, const Input& dense_shape, int64_t vocab_size)
      : NodeBuilder(scope, "TermFrequencies", {InputList{indices}, InputList{ids}, InputList{dense_shape}}, {{"vocab_size", vocab_size}}), output_indices(NextOutput()), terms(NextOutput()), shares(NextOutput()), output_shape(NextOutput()) {}
  Output output_indices;
  Output terms;
  Output shares;
  Output output_shape;
};

}  // namespace coppice::ops

namespace coppice::tft {

/// How many of the boundaries are at most each value; NaN goes to the last bucket.
struct ApplyBuckets : NodeBuilder {
  ApplyBuckets(const Scope& scope, const Input& x, const Input& bucket_boundaries)
      : NodeBuilder(scope, "tft.apply_buckets", {InputList{x}, InputList{bucket_boundaries}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Each value's place among the boundaries, from 0 at the first to 1 at the last.
struct ApplyBucketsWithInterpolation : NodeBuilder {
  ApplyBucketsWithInterpolation(const Scope& scope, const Input& x, const Input& bucket_boundaries)
      : NodeBuilder(scope, "tft.apply_buckets_with_interpolation", {InputList{x}, InputList{bucket_boundaries}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Each term's position in a vocabulary; others get a default or a hashed bucket.
struct ApplyVocabulary : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs NumOovBuckets(int64_t value) const { Attrs copy = *this; copy.num_oov_buckets_ = value; return copy; }
    [[nodiscard]] Attrs DefaultValue(int64_t value) const { Attrs copy = *this; copy.default_value_ = value; return copy; }
    int64_t num_oov_buckets_ = 0;
    int64_t default_value_ = -1;
  };
  ApplyVocabulary(const Scope& scope, const Input& x, const Input& vocabulary) : ApplyVocabulary(scope, x, vocabulary, Attrs()) {}
  ApplyVocabulary(const Scope& scope, const Input& x, const Input& vocabulary, const Attrs& attrs)
      : NodeBuilder(scope, "tft.apply_vocabulary", {InputList{x}, InputList{vocabulary}}, {{"num_oov_buckets", attrs.num_oov_buckets_}, {"default_value", attrs.default_value_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The distinct n-grams of each row of sparse tokens, in order of appearance.
struct BagOfWords : NodeBuilder {
  BagOfWords(const Scope& scope, const Input& tokens, const std::vector<int64_t>& ngram_range, const std::string& separator)
      : NodeBuilder(scope, "tft.bag_of_words", {InputList{tokens}}, {{"ngram_range", ngram_range}, {"separator", separator}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Each value's bucket among the dataset's quantiles.
struct Bucketize : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Epsilon(double value) const { Attrs copy = *this; copy.epsilon_ = value; return copy; }
    [[nodiscard]] Attrs Elementwise(bool value) const { Attrs copy = *this; copy.elementwise_ = value; return copy; }
    std::optional<double> epsilon_;
    bool elementwise_ = false;
  };
  Bucketize(const Scope& scope, const Input& x, int64_t num_buckets) : Bucketize(scope, x, num_buckets, Attrs()) {}
  Bucketize(const Scope& scope, const Input& x, int64_t num_buckets, const Attrs& attrs)
      : NodeBuilder(scope, "tft.bucketize", {InputList{x}}, {{"num_buckets", num_buckets}, {"epsilon", attrs.epsilon_}, {"elementwise", attrs.elementwise_}}), y(NextOutput()) {}
  Bucketize(const Scope& scope, const Input& x, const Input& weights, int64_t num_buckets) : Bucketize(scope, x, weights, num_buckets, Attrs()) {}
  Bucketize(const Scope& scope, const Input& x, const Input& weights, int64_t num_buckets, const Attrs& attrs)
      : NodeBuilder(scope, "tft.bucketize", {InputList{x}, InputList{weights}}, {{"num_buckets", num_buckets}, {"epsilon", attrs.epsilon_}, {"elementwise", attrs.elementwise_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Each value's bucket among the quantiles of its key, or -1 for an unseen key.
struct BucketizePerKey : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Epsilon(double value) const { Attrs copy = *this; copy.epsilon_ = value; return copy; }
    std::optional<double> epsilon_;
  };
  BucketizePerKey(const Scope& scope, const Input& x, const Input& key, int64_t num_buckets) : BucketizePerKey(scope, x, key, num_buckets, Attrs()) {}
  BucketizePerKey(const Scope& scope, const Input& x, const Input& key, int64_t num_buckets, const Attrs& attrs)
      : NodeBuilder(scope, "tft.bucketize_per_key", {InputList{x}, InputList{key}}, {{"num_buckets", num_buckets}, {"epsilon", attrs.epsilon_}}), y(NextOutput()) {}
  BucketizePerKey(const Scope& scope, const Input& x, const Input& key, const Input& weights, int64_t num_buckets) : BucketizePerKey(scope, x, key, weights, num_buckets, Attrs()) {}
  BucketizePerKey(const Scope& scope, const Input& x, const Input& key, const Input& weights, int64_t num_buckets, const Attrs& attrs)
      : NodeBuilder(scope, "tft.bucketize_per_key", {InputList{x}, InputList{key}, InputList{weights}}, {{"num_buckets", num_buckets}, {"epsilon", attrs.epsilon_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Each term's position in the dataset's vocabulary; others get a default or a hashed bucket.
struct ComputeAndApplyVocabulary : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs TopK(int64_t value) const { Attrs copy = *this; copy.top_k_ = value; return copy; }
    [[nodiscard]] Attrs FrequencyThreshold(double value) const { Attrs copy = *this; copy.frequency_threshold_ = value; return copy; }
    [[nodiscard]] Attrs NumOovBuckets(int64_t value) const { Attrs copy = *this; copy.num_oov_buckets_ = value; return copy; }
    [[nodiscard]] Attrs DefaultValue(int64_t value) const { Attrs copy = *this; copy.default_value_ = value; return copy; }
    std::optional<int64_t> top_k_;
    std::optional<double> frequency_threshold_;
    int64_t num_oov_buckets_ = 0;
    int64_t default_value_ = -1;
  };
  ComputeAndApplyVocabulary(const Scope& scope, const Input& x) : ComputeAndApplyVocabulary(scope, x, Attrs()) {}
  ComputeAndApplyVocabulary(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.compute_and_apply_vocabulary", {InputList{x}}, {{"top_k", attrs.top_k_}, {"frequency_threshold", attrs.frequency_threshold_}, {"num_oov_buckets", attrs.num_oov_buckets_}, {"default_value", attrs.default_value_}}), y(NextOutput()) {}
  ComputeAndApplyVocabulary(const Scope& scope, const Input& x, const Input& weights) : ComputeAndApplyVocabulary(scope, x, weights, Attrs()) {}
  ComputeAndApplyVocabulary(const Scope& scope, const Input& x, const Input& weights, const Attrs& attrs)
      : NodeBuilder(scope, "tft.compute_and_apply_vocabulary", {InputList{x}, InputList{weights}}, {{"top_k", attrs.top_k_}, {"frequency_threshold", attrs.frequency_threshold_}, {"num_oov_buckets", attrs.num_oov_buckets_}, {"default_value", attrs.default_value_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The dataset's keys in ascending order of their text, and how often each occurs.
struct CountPerKey : NodeBuilder {
  CountPerKey(const Scope& scope, const Input& key)
      : NodeBuilder(scope, "tft.count_per_key", {InputList{key}}, {}), keys(NextOutput()), counts(NextOutput()) {}
  Output keys;
  Output counts;
};

/// The population covariance of each pair of the dataset's columns.
struct Covariance : NodeBuilder {
  Covariance(const Scope& scope, const Input& x, DType dtype)
      : NodeBuilder(scope, "tft.covariance", {InputList{x}}, {{"dtype", dtype}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Hashes strings into buckets, with SipHash if there is a key.
struct HashStrings : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Key(const std::vector<int64_t>& value) const { Attrs copy = *this; copy.key_ = value; return copy; }
    std::optional<std::vector<int64_t>> key_;
  };
  HashStrings(const Scope& scope, const Input& strings, int64_t hash_buckets) : HashStrings(scope, strings, hash_buckets, Attrs()) {}
  HashStrings(const Scope& scope, const Input& strings, int64_t hash_buckets, const Attrs& attrs)
      : NodeBuilder(scope, "tft.hash_strings", {InputList{strings}}, {{"hash_buckets", hash_buckets}, {"key", attrs.key_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Counts the dataset's values between given or evenly spaced edges, or by category.
struct Histogram : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Boundaries(int64_t value) const { Attrs copy = *this; copy.boundaries_ = value; return copy; }
    [[nodiscard]] Attrs Categorical(bool value) const { Attrs copy = *this; copy.categorical_ = value; return copy; }
    std::optional<int64_t> boundaries_;
    bool categorical_ = false;
  };
  Histogram(const Scope& scope, const Input& x) : Histogram(scope, x, Attrs()) {}
  Histogram(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.histogram", {InputList{x}}, {{"boundaries", attrs.boundaries_}, {"categorical", attrs.categorical_}}), counts(NextOutput()), boundaries(NextOutput()) {}
  Histogram(const Scope& scope, const Input& x, const Input& edges) : Histogram(scope, x, edges, Attrs()) {}
  Histogram(const Scope& scope, const Input& x, const Input& edges, const Attrs& attrs)
      : NodeBuilder(scope, "tft.histogram", {InputList{x}, InputList{edges}}, {{"boundaries", attrs.boundaries_}, {"categorical", attrs.categorical_}}), counts(NextOutput()), boundaries(NextOutput()) {}
  Output counts;
  Output boundaries;
};

/// The dataset's greatest value, or NaN if it holds one.
struct Max : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    bool reduce_instance_dims_ = true;
  };
  Max(const Scope& scope, const Input& x) : Max(scope, x, Attrs()) {}
  Max(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.max", {InputList{x}}, {{"reduce_instance_dims", attrs.reduce_instance_dims_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The mean of the dataset's finite values, over all or for each column.
struct Mean : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    [[nodiscard]] Attrs OutputDtype(DType value) const { Attrs copy = *this; copy.output_dtype_ = value; return copy; }
    bool reduce_instance_dims_ = true;
    std::optional<DType> output_dtype_;
  };
  Mean(const Scope& scope, const Input& x) : Mean(scope, x, Attrs()) {}
  Mean(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.mean", {InputList{x}}, {{"reduce_instance_dims", attrs.reduce_instance_dims_}, {"output_dtype", attrs.output_dtype_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The results of `tft.mean` and `tft.var`, for the price of one.
struct MeanAndVar : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    [[nodiscard]] Attrs OutputDtype(DType value) const { Attrs copy = *this; copy.output_dtype_ = value; return copy; }
    bool reduce_instance_dims_ = true;
    std::optional<DType> output_dtype_;
  };
  MeanAndVar(const Scope& scope, const Input& x) : MeanAndVar(scope, x, Attrs()) {}
  MeanAndVar(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.mean_and_var", {InputList{x}}, {{"reduce_instance_dims", attrs.reduce_instance_dims_}, {"output_dtype", attrs.output_dtype_}}), mean(NextOutput()), var(NextOutput()) {}
  Output mean;
  Output var;
};

/// The dataset's keys in ascending order, with the mean and variance of each.
struct MeanAndVarPerKey : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    [[nodiscard]] Attrs OutputDtype(DType value) const { Attrs copy = *this; copy.output_dtype_ = value; return copy; }
    bool reduce_instance_dims_ = true;
    std::optional<DType> output_dtype_;
  };
  MeanAndVarPerKey(const Scope& scope, const Input& x, const Input& key) : MeanAndVarPerKey(scope, x, key, Attrs()) {}
  MeanAndVarPerKey(const Scope& scope, const Input& x, const Input& key, const Attrs& attrs)
      : NodeBuilder(scope, "tft.mean_and_var_per_key", {InputList{x}, InputList{key}}, {{"reduce_instance_dims", attrs.reduce_instance_dims_}, {"output_dtype", attrs.output_dtype_}}), keys(NextOutput()), mean(NextOutput()), var(NextOutput()) {}
  Output keys;
  Output mean;
  Output var;
};

/// The dataset's least value, or NaN if it holds one.
struct Min : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    bool reduce_instance_dims_ = true;
  };
  Min(const Scope& scope, const Input& x) : Min(scope, x, Attrs()) {}
  Min(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.min", {InputList{x}}, {{"reduce_instance_dims", attrs.reduce_instance_dims_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The results of `tft.min` and `tft.max`, for the price of one.
struct MinAndMax : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    bool reduce_instance_dims_ = true;
  };
  MinAndMax(const Scope& scope, const Input& x) : MinAndMax(scope, x, Attrs()) {}
  MinAndMax(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.min_and_max", {InputList{x}}, {{"reduce_instance_dims", attrs.reduce_instance_dims_}}), min(NextOutput()), max(NextOutput()) {}
  Output min;
  Output max;
};

/// The dataset's keys in ascending order, with the least and greatest value of each.
struct MinAndMaxPerKey : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    bool reduce_instance_dims_ = true;
  };
  MinAndMaxPerKey(const Scope& scope, const Input& x, const Input& key) : MinAndMaxPerKey(scope, x, key, Attrs()) {}
  MinAndMaxPerKey(const Scope& scope, const Input& x, const Input& key, const Attrs& attrs)
      : NodeBuilder(scope, "tft.min_and_max_per_key", {InputList{x}, InputList{key}}, {{"reduce_instance_dims", attrs.reduce_instance_dims_}}), keys(NextOutput()), min(NextOutput()), max(NextOutput()) {}
  Output keys;
  Output min;
  Output max;
};

/// The n-grams of each row of sparse tokens, by starting token and then by length.
struct Ngrams : NodeBuilder {
  Ngrams(const Scope& scope, const Input& tokens, const std::vector<int64_t>& ngram_range, const std::string& separator)
      : NodeBuilder(scope, "tft.ngrams", {InputList{tokens}}, {{"ngram_range", ngram_range}, {"separator", separator}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The boundaries that cut the dataset into buckets of equal weight, each within `epsilon` of its true rank.
struct Quantiles : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    bool reduce_instance_dims_ = true;
  };
  Quantiles(const Scope& scope, const Input& x, int64_t num_buckets, double epsilon) : Quantiles(scope, x, num_buckets, epsilon, Attrs()) {}
  Quantiles(const Scope& scope, const Input& x, int64_t num_buckets, double epsilon, const Attrs& attrs)
      : NodeBuilder(scope, "tft.quantiles", {InputList{x}}, {{"num_buckets", num_buckets}, {"epsilon", epsilon}, {"reduce_instance_dims", attrs.reduce_instance_dims_}}), y(NextOutput()) {}
  Quantiles(const Scope& scope, const Input& x, const Input& weights, int64_t num_buckets, double epsilon) : Quantiles(scope, x, weights, num_buckets, epsilon, Attrs()) {}
  Quantiles(const Scope& scope, const Input& x, const Input& weights, int64_t num_buckets, double epsilon, const Attrs& attrs)
      : NodeBuilder(scope, "tft.quantiles", {InputList{x}, InputList{weights}}, {{"num_buckets", num_buckets}, {"epsilon", epsilon}, {"reduce_instance_dims", attrs.reduce_instance_dims_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The dataset's keys in ascending order, with the quantiles of each.
struct QuantilesPerKey : NodeBuilder {
  QuantilesPerKey(const Scope& scope, const Input& x, const Input& key, int64_t num_buckets, double epsilon)
      : NodeBuilder(scope, "tft.quantiles_per_key", {InputList{x}, InputList{key}}, {{"num_buckets", num_buckets}, {"epsilon", epsilon}}), keys(NextOutput()), boundaries(NextOutput()) {}
  QuantilesPerKey(const Scope& scope, const Input& x, const Input& key, const Input& weights, int64_t num_buckets, double epsilon)
      : NodeBuilder(scope, "tft.quantiles_per_key", {InputList{x}, InputList{key}, InputList{weights}}, {{"num_buckets", num_buckets}, {"epsilon", epsilon}}), keys(NextOutput()), boundaries(NextOutput()) {}
  Output keys;
  Output boundaries;
};

/// Maps the dataset's range onto the given one, by a sigmoid if it has none.
struct ScaleByMinMax : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutputMin(double value) const { Attrs copy = *this; copy.output_min_ = value; return copy; }
    [[nodiscard]] Attrs OutputMax(double value) const { Attrs copy = *this; copy.output_max_ = value; return copy; }
    [[nodiscard]] Attrs Elementwise(bool value) const { Attrs copy = *this; copy.elementwise_ = value; return copy; }
    double output_min_ = 0;
    double output_max_ = 1;
    bool elementwise_ = false;
  };
  ScaleByMinMax(const Scope& scope, const Input& x) : ScaleByMinMax(scope, x, Attrs()) {}
  ScaleByMinMax(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.scale_by_min_max", {InputList{x}}, {{"output_min", attrs.output_min_}, {"output_max", attrs.output_max_}, {"elementwise", attrs.elementwise_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Maps the range of each key's values onto the given one, by a sigmoid if it has none.
struct ScaleByMinMaxPerKey : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutputMin(double value) const { Attrs copy = *this; copy.output_min_ = value; return copy; }
    [[nodiscard]] Attrs OutputMax(double value) const { Attrs copy = *this; copy.output_max_ = value; return copy; }
    [[nodiscard]] Attrs Elementwise(bool value) const { Attrs copy = *this; copy.elementwise_ = value; return copy; }
    double output_min_ = 0;
    double output_max_ = 1;
    bool elementwise_ = false;
  };
  ScaleByMinMaxPerKey(const Scope& scope, const Input& x, const Input& key) : ScaleByMinMaxPerKey(scope, x, key, Attrs()) {}
  ScaleByMinMaxPerKey(const Scope& scope, const Input& x, const Input& key, const Attrs& attrs)
      : NodeBuilder(scope, "tft.scale_by_min_max_per_key", {InputList{x}, InputList{key}}, {{"output_min", attrs.output_min_}, {"output_max", attrs.output_max_}, {"elementwise", attrs.elementwise_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Maps the dataset's range onto 0 to 1, by a sigmoid if it has none.
struct ScaleTo01 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Elementwise(bool value) const { Attrs copy = *this; copy.elementwise_ = value; return copy; }
    bool elementwise_ = false;
  };
  ScaleTo01(const Scope& scope, const Input& x) : ScaleTo01(scope, x, Attrs()) {}
  ScaleTo01(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.scale_to_0_1", {InputList{x}}, {{"elementwise", attrs.elementwise_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Maps the range of each key's values onto 0 to 1, by a sigmoid if it has none.
struct ScaleTo01PerKey : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Elementwise(bool value) const { Attrs copy = *this; copy.elementwise_ = value; return copy; }
    bool elementwise_ = false;
  };
  ScaleTo01PerKey(const Scope& scope, const Input& x, const Input& key) : ScaleTo01PerKey(scope, x, key, Attrs()) {}
  ScaleTo01PerKey(const Scope& scope, const Input& x, const Input& key, const Attrs& attrs)
      : NodeBuilder(scope, "tft.scale_to_0_1_per_key", {InputList{x}, InputList{key}}, {{"elementwise", attrs.elementwise_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Subtracts the dataset's mean, and divides by its standard deviation if that is not 0.
struct ScaleToZScore : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Elementwise(bool value) const { Attrs copy = *this; copy.elementwise_ = value; return copy; }
    [[nodiscard]] Attrs OutputDtype(DType value) const { Attrs copy = *this; copy.output_dtype_ = value; return copy; }
    bool elementwise_ = false;
    std::optional<DType> output_dtype_;
  };
  ScaleToZScore(const Scope& scope, const Input& x) : ScaleToZScore(scope, x, Attrs()) {}
  ScaleToZScore(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.scale_to_z_score", {InputList{x}}, {{"elementwise", attrs.elementwise_}, {"output_dtype", attrs.output_dtype_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The z-score among the values of the same key; an unseen key leaves a value as it is.
struct ScaleToZScorePerKey : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Elementwise(bool value) const { Attrs copy = *this; copy.elementwise_ = value; return copy; }
    [[nodiscard]] Attrs OutputDtype(DType value) const { Attrs copy = *this; copy.output_dtype_ = value; return copy; }
    bool elementwise_ = false;
    std::optional<DType> output_dtype_;
  };
  ScaleToZScorePerKey(const Scope& scope, const Input& x, const Input& key) : ScaleToZScorePerKey(scope, x, key, Attrs()) {}
  ScaleToZScorePerKey(const Scope& scope, const Input& x, const Input& key, const Attrs& attrs)
      : NodeBuilder(scope, "tft.scale_to_z_score_per_key", {InputList{x}, InputList{key}}, {{"elementwise", attrs.elementwise_}, {"output_dtype", attrs.output_dtype_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// How many values the dataset stores, NaN included.
struct Size : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    bool reduce_instance_dims_ = true;
  };
  Size(const Scope& scope, const Input& x) : Size(scope, x, Attrs()) {}
  Size(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.size", {InputList{x}}, {{"reduce_instance_dims", attrs.reduce_instance_dims_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Makes a sparse tensor dense, in a shape where -1 stands for its own size.
struct SparseTensorToDenseWithShape : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs DefaultValue(const Attribute& value) const { Attrs copy = *this; copy.default_value_ = value; return copy; }
    std::optional<Attribute> default_value_;
  };
  SparseTensorToDenseWithShape(const Scope& scope, const Input& x, const std::vector<int64_t>& shape) : SparseTensorToDenseWithShape(scope, x, shape, Attrs()) {}
  SparseTensorToDenseWithShape(const Scope& scope, const Input& x, const std::vector<int64_t>& shape, const Attrs& attrs)
      : NodeBuilder(scope, "tft.sparse_tensor_to_dense_with_shape", {InputList{x}}, {{"shape", shape}, {"default_value", attrs.default_value_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The sum of the dataset's values, which is exact and of 64 bits for integers.
struct Sum : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    bool reduce_instance_dims_ = true;
  };
  Sum(const Scope& scope, const Input& x) : Sum(scope, x, Attrs()) {}
  Sum(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.sum", {InputList{x}}, {{"reduce_instance_dims", attrs.reduce_instance_dims_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The distinct ids of each sparse row, weighted by their share of the row and their rarity in the dataset.
struct Tfidf : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Smooth(bool value) const { Attrs copy = *this; copy.smooth_ = value; return copy; }
    bool smooth_ = true;
  };
  Tfidf(const Scope& scope, const Input& x, int64_t vocab_size) : Tfidf(scope, x, vocab_size, Attrs()) {}
  Tfidf(const Scope& scope, const Input& x, int64_t vocab_size, const Attrs& attrs)
      : NodeBuilder(scope, "tft.tfidf", {InputList{x}}, {{"vocab_size", vocab_size}, {"smooth", attrs.smooth_}}), terms(NextOutput()), weights(NextOutput()) {}
  Output terms;
  Output weights;
};

/// The population variance of the dataset's finite values.
struct Var : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReduceInstanceDims(bool value) const { Attrs copy = *this; copy.reduce_instance_dims_ = value; return copy; }
    [[nodiscard]] Attrs OutputDtype(DType value) const { Attrs copy = *this; copy.output_dtype_ = value; return copy; }
    bool reduce_instance_dims_ = true;
    std::optional<DType> output_dtype_;
  };
  Var(const Scope& scope, const Input& x) : Var(scope, x, Attrs()) {}
  Var(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.var", {InputList{x}}, {{"reduce_instance_dims", attrs.reduce_instance_dims_}, {"output_dtype", attrs.output_dtype_}}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// The dataset's distinct terms, the most frequent first.
struct Vocabulary : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs TopK(int64_t value) const { Attrs copy = *this; copy.top_k_ = value; return copy; }
    [[nodiscard]] Attrs FrequencyThreshold(double value) const { Attrs copy = *this; copy.frequency_threshold_ = value; return copy; }
    std::optional<int64_t> top_k_;
    std::optional<double> frequency_threshold_;
  };
  Vocabulary(const Scope& scope, const Input& x) : Vocabulary(scope, x, Attrs()) {}
  Vocabulary(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "tft.vocabulary", {InputList{x}}, {{"top_k", attrs.top_k_}, {"frequency_threshold", attrs.frequency_threshold_}}), terms(NextOutput()) {}
  Vocabulary(const Scope& scope, const Input& x, const Input& weights) : Vocabulary(scope, x, weights, Attrs()) {}
  Vocabulary(const Scope& scope, const Input& x, const Input& weights, const Attrs& attrs)
      : NodeBuilder(scope, "tft.vocabulary", {InputList{x}, InputList{weights}}, {{"top_k", attrs.top_k_}, {"frequency_threshold", attrs.frequency_threshold_}}), terms(NextOutput()) {}
  operator Output() const { return terms; }
  Output terms;
};

/// How many values each row of a sparse or ragged tensor holds.
struct WordCount : NodeBuilder {
  WordCount(const Scope& scope, const Input& tokens)
      : NodeBuilder(scope, "tft.word_count", {InputList{tokens}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

}  // namespace coppice::tft
