// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// How often each number below `size` occurs, or the sum of its weights.
struct Bincount : NodeBuilder {
  Bincount(const Scope& scope, const Input& arr, const Input& size, const Input& weights)
      : NodeBuilder(scope, "Bincount", {InputList{arr}, InputList{size}, InputList{weights}}, {}), bins(NextOutput()) {}
  operator Output() const { return bins; }
  Output bins;
};

/// Bincount of a vector or of each row of a matrix.
struct DenseBincount : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BinaryOutput(bool value) const { Attrs copy = *this; copy.binary_output_ = value; return copy; }
    bool binary_output_ = false;
  };
  DenseBincount(const Scope& scope, const Input& input, const Input& size, const Input& weights) : DenseBincount(scope, input, size, weights, Attrs()) {}
  DenseBincount(const Scope& scope, const Input& input, const Input& size, const Input& weights, const Attrs& attrs)
      : NodeBuilder(scope, "DenseBincount", {InputList{input}, InputList{size}, InputList{weights}}, {{"binary_output", attrs.binary_output_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// DenseBincount, with a sparse result.
struct DenseCountSparseOutput : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Minlength(int64_t value) const { Attrs copy = *this; copy.minlength_ = value; return copy; }
    [[nodiscard]] Attrs Maxlength(int64_t value) const { Attrs copy = *this; copy.maxlength_ = value; return copy; }
    int64_t minlength_ = -1;
    int64_t maxlength_ = -1;
  };
  DenseCountSparseOutput(const Scope& scope, const Input& values, const Input& weights, bool binary_output) : DenseCountSparseOutput(scope, values, weights, binary_output, Attrs()) {}
  DenseCountSparseOutput(const Scope& scope, const Input& values, const Input& weights, bool binary_output, const Attrs& attrs)
      : NodeBuilder(scope, "DenseCountSparseOutput", {InputList{values}, InputList{weights}}, {{"binary_output", binary_output}, {"minlength", attrs.minlength_}, {"maxlength", attrs.maxlength_}}), output_indices(NextOutput()), output_values(NextOutput()), output_dense_shape(NextOutput()) {}
  Output output_indices;
  Output output_values;
  Output output_dense_shape;
};

/// Bincount of each row of a ragged tensor.
struct RaggedBincount : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BinaryOutput(bool value) const { Attrs copy = *this; copy.binary_output_ = value; return copy; }
    bool binary_output_ = false;
  };
  RaggedBincount(const Scope& scope, const Input& splits, const Input& values, const Input& size, const Input& weights) : RaggedBincount(scope, splits, values, size, weights, Attrs()) {}
  RaggedBincount(const Scope& scope, const Input& splits, const Input& values, const Input& size, const Input& weights, const Attrs& attrs)
      : NodeBuilder(scope, "RaggedBincount", {InputList{splits}, InputList{values}, InputList{size}, InputList{weights}}, {{"binary_output", attrs.binary_output_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// RaggedBincount, with a sparse result.
struct RaggedCountSparseOutput : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Minlength(int64_t value) const { Attrs copy = *this; copy.minlength_ = value; return copy; }
    [[nodiscard]] Attrs Maxlength(int64_t value) const { Attrs copy = *this; copy.maxlength_ = value; return copy; }
    int64_t minlength_ = -1;
    int64_t maxlength_ = -1;
  };
  RaggedCountSparseOutput(const Scope& scope, const Input& splits, const Input& values, const Input& weights, bool binary_output) : RaggedCountSparseOutput(scope, splits, values, weights, binary_output, Attrs()) {}
  RaggedCountSparseOutput(const Scope& scope, const Input& splits, const Input& values, const Input& weights, bool binary_output, const Attrs& attrs)
      : NodeBuilder(scope, "RaggedCountSparseOutput", {InputList{splits}, InputList{values}, InputList{weights}}, {{"binary_output", binary_output}, {"minlength", attrs.minlength_}, {"maxlength", attrs.maxlength_}}), output_indices(NextOutput()), output_values(NextOutput()), output_dense_shape(NextOutput()) {}
  Output output_indices;
  Output output_values;
  Output output_dense_shape;
};

/// Crosses ragged, sparse and dense features, in `input_order`, into ragged rows.
struct RaggedCross : NodeBuilder {
  RaggedCross(const Scope& scope, const InputList& ragged_values, const InputList& ragged_row_splits, const InputList& sparse_indices, const InputList& sparse_values, const InputList& sparse_shape, const InputList& dense_inputs, const std::string& input_order, bool hashed_output, int64_t num_buckets, int64_t hash_key, const std::vector<DType>& ragged_values_types, const std::vector<DType>& ragged_splits_types, const std::vector<DType>& sparse_values_types, const std::vector<DType>& dense_types, DType out_values_type, DType out_row_splits_type)
      : NodeBuilder(scope, "RaggedCross", {ragged_values, ragged_row_splits, sparse_indices, sparse_values, sparse_shape, dense_inputs}, {{"Nsparse", std::ssize(sparse_indices)}, {"input_order", input_order}, {"hashed_output", hashed_output}, {"num_buckets", num_buckets}, {"hash_key", hash_key}, {"ragged_values_types", ragged_values_types}, {"ragged_splits_types", ragged_splits_types}, {"sparse_values_types", sparse_values_types}, {"dense_types", dense_types}, {"out_values_type", out_values_type}, {"out_row_splits_type", out_row_splits_type}}), output_values(NextOutput()), output_row_splits(NextOutput()) {}
  Output output_values;
  Output output_row_splits;
};

/// The rows of a ragged tensor at the given indices.
struct RaggedGather : NodeBuilder {
  RaggedGather(const Scope& scope, const InputList& params_nested_splits, const Input& params_dense_values, const Input& indices, int64_t o_u_t_p_u_t_r_a_g_g_e_d_r_a_n_k)
      : NodeBuilder(scope, "RaggedGather", {params_nested_splits, InputList{params_dense_values}, InputList{indices}}, {{"PARAMS_RAGGED_RANK", std::ssize(params_nested_splits)}, {"OUTPUT_RAGGED_RANK", o_u_t_p_u_t_r_a_g_g_e_d_r_a_n_k}}), output_nested_splits(NextOutputs(o_u_t_p_u_t_r_a_g_g_e_d_r_a_n_k)), output_dense_values(NextOutput()) {}
  std::vector<Output> output_nested_splits;
  Output output_dense_values;
};

/// A ragged tensor whose rows count from `starts` up to `limits` by `deltas`.
struct RaggedRange : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Tsplits(DType value) const { Attrs copy = *this; copy.tsplits_ = value; return copy; }
    DType tsplits_ = DType::kInt64;
  };
  RaggedRange(const Scope& scope, const Input& starts, const Input& limits, const Input& deltas) : RaggedRange(scope, starts, limits, deltas, Attrs()) {}
  RaggedRange(const Scope& scope, const Input& starts, const Input& limits, const Input& deltas, const Attrs& attrs)
      : NodeBuilder(scope, "RaggedRange", {InputList{starts}, InputList{limits}, InputList{deltas}}, {{"Tsplits", attrs.tsplits_}}), rt_nested_splits(NextOutput()), rt_dense_values(NextOutput()) {}
  Output rt_nested_splits;
  Output rt_dense_values;
};

/// A ragged tensor as a sparse one, whose dense shape just holds the longest rows.
struct RaggedTensorToSparse : NodeBuilder {
  RaggedTensorToSparse(const Scope& scope, const InputList& rt_nested_splits, const Input& rt_dense_values)
      : NodeBuilder(scope, "RaggedTensorToSparse", {rt_nested_splits, InputList{rt_dense_values}}, {{"RAGGED_RANK", std::ssize(rt_nested_splits)}}), sparse_indices(NextOutput()), sparse_values(NextOutput()), sparse_dense_shape(NextOutput()) {}
  Output sparse_indices;
  Output sparse_values;
  Output sparse_dense_shape;
};

/// Pads or cuts a ragged tensor to `shape`, where -1 stands for the longest row.
struct RaggedTensorToTensor : NodeBuilder {
  RaggedTensorToTensor(const Scope& scope, const Input& shape, const Input& values, const Input& default_value, const InputList& row_partition_tensors, const std::vector<std::string>& row_partition_types)
      : NodeBuilder(scope, "RaggedTensorToTensor", {InputList{shape}, InputList{values}, InputList{default_value}, row_partition_tensors}, {{"num_row_partition_tensors", std::ssize(row_partition_tensors)}, {"row_partition_types", row_partition_types}}), result(NextOutput()) {}
  operator Output() const { return result; }
  Output result;
};

/// The maximum of the rows that share a sorted segment id, or 0 if there are none.
struct SegmentMax : NodeBuilder {
  SegmentMax(const Scope& scope, const Input& data, const Input& segment_ids)
      : NodeBuilder(scope, "SegmentMax", {InputList{data}, InputList{segment_ids}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Averages the rows that share a sorted segment id.
struct SegmentMean : NodeBuilder {
  SegmentMean(const Scope& scope, const Input& data, const Input& segment_ids)
      : NodeBuilder(scope, "SegmentMean", {InputList{data}, InputList{segment_ids}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The minimum of the rows that share a sorted segment id, or 0 if there are none.
struct SegmentMin : NodeBuilder {
  SegmentMin(const Scope& scope, const Input& data, const Input& segment_ids)
      : NodeBuilder(scope, "SegmentMin", {InputList{data}, InputList{segment_ids}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Multiplies the rows that share a sorted segment id.
struct SegmentProd : NodeBuilder {
  SegmentProd(const Scope& scope, const Input& data, const Input& segment_ids)
      : NodeBuilder(scope, "SegmentProd", {InputList{data}, InputList{segment_ids}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Sums the rows that share a sorted segment id.
struct SegmentSum : NodeBuilder {
  SegmentSum(const Scope& scope, const Input& data, const Input& segment_ids)
      : NodeBuilder(scope, "SegmentSum", {InputList{data}, InputList{segment_ids}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Bincount of a sparse vector or of each row of a sparse matrix.
struct SparseBincount : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BinaryOutput(bool value) const { Attrs copy = *this; copy.binary_output_ = value; return copy; }
    bool binary_output_ = false;
  };
  SparseBincount(const Scope& scope, const Input& indices, const Input& values, const Input& dense_shape, const Input& size, const Input& weights) : SparseBincount(scope, indices, values, dense_shape, size, weights, Attrs()) {}
  SparseBincount(const Scope& scope, const Input& indices, const Input& values, const Input& dense_shape, const Input& size, const Input& weights, const Attrs& attrs)
      : NodeBuilder(scope, "SparseBincount", {InputList{indices}, InputList{values}, InputList{dense_shape}, InputList{size}, InputList{weights}}, {{"binary_output", attrs.binary_output_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Joins sparse tensors along an axis, with the entries in row-major order.
struct SparseConcat : NodeBuilder {
  SparseConcat(const Scope& scope, const InputList& indices, const InputList& values, const InputList& shapes, int64_t concat_dim)
      : NodeBuilder(scope, "SparseConcat", {indices, values, shapes}, {{"N", std::ssize(indices)}, {"concat_dim", concat_dim}}), output_indices(NextOutput()), output_values(NextOutput()), output_shape(NextOutput()) {}
  Output output_indices;
  Output output_values;
  Output output_shape;
};

/// SparseBincount, with a sparse result.
struct SparseCountSparseOutput : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Minlength(int64_t value) const { Attrs copy = *this; copy.minlength_ = value; return copy; }
    [[nodiscard]] Attrs Maxlength(int64_t value) const { Attrs copy = *this; copy.maxlength_ = value; return copy; }
    int64_t minlength_ = -1;
    int64_t maxlength_ = -1;
  };
  SparseCountSparseOutput(const Scope& scope, const Input& indices, const Input& values, const Input& dense_shape, const Input& weights, bool binary_output) : SparseCountSparseOutput(scope, indices, values, dense_shape, weights, binary_output, Attrs()) {}
  SparseCountSparseOutput(const Scope& scope, const Input& indices, const Input& values, const Input& dense_shape, const Input& weights, bool binary_output, const Attrs& attrs)
      : NodeBuilder(scope, "SparseCountSparseOutput", {InputList{indices}, InputList{values}, InputList{dense_shape}, InputList{weights}}, {{"binary_output", binary_output}, {"minlength", attrs.minlength_}, {"maxlength", attrs.maxlength_}}), output_indices(NextOutput()), output_values(NextOutput()), output_dense_shape(NextOutput()) {}
  Output output_indices;
  Output output_values;
  Output output_dense_shape;
};

/// Crosses the features of each row, as strings joined by "_X_" or as hashes.
struct SparseCross : NodeBuilder {
  SparseCross(const Scope& scope, const InputList& indices, const InputList& values, const InputList& shapes, const InputList& dense_inputs, bool hashed_output, int64_t num_buckets, int64_t hash_key, const std::vector<DType>& sparse_types, const std::vector<DType>& dense_types, DType out_type, DType internal_type)
      : NodeBuilder(scope, "SparseCross", {indices, values, shapes, dense_inputs}, {{"N", std::ssize(indices)}, {"hashed_output", hashed_output}, {"num_buckets", num_buckets}, {"hash_key", hash_key}, {"sparse_types", sparse_types}, {"dense_types", dense_types}, {"out_type", out_type}, {"internal_type", internal_type}}), output_indices(NextOutput()), output_values(NextOutput()), output_shape(NextOutput()) {}
  Output output_indices;
  Output output_values;
  Output output_shape;
};

/// Crosses the features of each row into buckets, by FarmHash or a salted SipHash.
struct SparseCrossHashed : NodeBuilder {
  SparseCrossHashed(const Scope& scope, const InputList& indices, const InputList& values, const InputList& shapes, const InputList& dense_inputs, const Input& num_buckets, const Input& strong_hash, const Input& salt, const std::vector<DType>& sparse_types, const std::vector<DType>& dense_types)
      : NodeBuilder(scope, "SparseCrossHashed", {indices, values, shapes, dense_inputs, InputList{num_buckets}, InputList{strong_hash}, InputList{salt}}, {{"N", std::ssize(indices)}, {"sparse_types", sparse_types}, {"dense_types", dense_types}}), output_indices(NextOutput()), output_values(NextOutput()), output_shape(NextOutput()) {}
  Output output_indices;
  Output output_values;
  Output output_shape;
};

/// Crosses the features of each row, as strings joined by `sep`.
struct SparseCrossV2 : NodeBuilder {
  SparseCrossV2(const Scope& scope, const InputList& indices, const InputList& values, const InputList& shapes, const InputList& dense_inputs, const Input& sep, const std::vector<DType>& sparse_types, const std::vector<DType>& dense_types)
      : NodeBuilder(scope, "SparseCrossV2", {indices, values, shapes, dense_inputs, InputList{sep}}, {{"N", std::ssize(indices)}, {"sparse_types", sparse_types}, {"dense_types", dense_types}}), output_indices(NextOutput()), output_values(NextOutput()), output_shape(NextOutput()) {}
  Output output_indices;
  Output output_values;
  Output output_shape;
};

/// Adds a broadcast dense tensor to the stored values of a sparse one.
struct SparseDenseCwiseAdd : NodeBuilder {
  SparseDenseCwiseAdd(const Scope& scope, const Input& sp_indices, const Input& sp_values, const Input& sp_shape, const Input& dense)
      : NodeBuilder(scope, "SparseDenseCwiseAdd", {InputList{sp_indices}, InputList{sp_values}, InputList{sp_shape}, InputList{dense}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Divides the stored values of a sparse tensor by a broadcast dense one.
struct SparseDenseCwiseDiv : NodeBuilder {
  SparseDenseCwiseDiv(const Scope& scope, const Input& sp_indices, const Input& sp_values, const Input& sp_shape, const Input& dense)
      : NodeBuilder(scope, "SparseDenseCwiseDiv", {InputList{sp_indices}, InputList{sp_values}, InputList{sp_shape}, InputList{dense}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Multiplies the stored values of a sparse tensor by a broadcast dense one.
struct SparseDenseCwiseMul : NodeBuilder {
  SparseDenseCwiseMul(const Scope& scope, const Input& sp_indices, const Input& sp_values, const Input& sp_shape, const Input& dense)
      : NodeBuilder(scope, "SparseDenseCwiseMul", {InputList{sp_indices}, InputList{sp_values}, InputList{sp_shape}, InputList{dense}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives each empty row of a sparse tensor `default_value` in its first column.
struct SparseFillEmptyRows : NodeBuilder {
  SparseFillEmptyRows(const Scope& scope, const Input& indices, const Input& values, const Input& dense_shape, const Input& default_value)
      : NodeBuilder(scope, "SparseFillEmptyRows", {InputList{indices}, InputList{values}, InputList{dense_shape}, InputList{default_value}}, {}), output_indices(NextOutput()), output_values(NextOutput()), empty_row_indicator(NextOutput()), reverse_index_map(NextOutput()) {}
  Output output_indices;
  Output output_values;
  Output empty_row_indicator;
  Output reverse_index_map;
};

/// The largest stored values of a sparse tensor along axes, or 0 where there are none.
struct SparseReduceMax : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs KeepDims(bool value) const { Attrs copy = *this; copy.keep_dims_ = value; return copy; }
    bool keep_dims_ = false;
  };
  SparseReduceMax(const Scope& scope, const Input& input_indices, const Input& input_values, const Input& input_shape, const Input& reduction_axes) : SparseReduceMax(scope, input_indices, input_values, input_shape, reduction_axes, Attrs()) {}
  SparseReduceMax(const Scope& scope, const Input& input_indices, const Input& input_values, const Input& input_shape, const Input& reduction_axes, const Attrs& attrs)
      : NodeBuilder(scope, "SparseReduceMax", {InputList{input_indices}, InputList{input_values}, InputList{input_shape}, InputList{reduction_axes}}, {{"keep_dims", attrs.keep_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Sums a sparse tensor along axes, into a dense one.
struct SparseReduceSum : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs KeepDims(bool value) const { Attrs copy = *this; copy.keep_dims_ = value; return copy; }
    bool keep_dims_ = false;
  };
  SparseReduceSum(const Scope& scope, const Input& input_indices, const Input& input_values, const Input& input_shape, const Input& reduction_axes) : SparseReduceSum(scope, input_indices, input_values, input_shape, reduction_axes, Attrs()) {}
  SparseReduceSum(const Scope& scope, const Input& input_indices, const Input& input_values, const Input& input_shape, const Input& reduction_axes, const Attrs& attrs)
      : NodeBuilder(scope, "SparseReduceSum", {InputList{input_indices}, InputList{input_values}, InputList{input_shape}, InputList{reduction_axes}}, {{"keep_dims", attrs.keep_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Sorts the entries of a sparse tensor into row-major order.
struct SparseReorder : NodeBuilder {
  SparseReorder(const Scope& scope, const Input& input_indices, const Input& input_values, const Input& input_shape)
      : NodeBuilder(scope, "SparseReorder", {InputList{input_indices}, InputList{input_values}, InputList{input_shape}}, {}), output_indices(NextOutput()), output_values(NextOutput()) {}
  Output output_indices;
  Output output_values;
};

/// The indices that a sparse tensor's values have in another shape.
struct SparseReshape : NodeBuilder {
  SparseReshape(const Scope& scope, const Input& input_indices, const Input& input_shape, const Input& new_shape)
      : NodeBuilder(scope, "SparseReshape", {InputList{input_indices}, InputList{input_shape}, InputList{new_shape}}, {}), output_indices(NextOutput()), output_shape(NextOutput()) {}
  Output output_indices;
  Output output_shape;
};

/// Averages the rows at `indices` by sorted segment id.
struct SparseSegmentMean : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs SparseGradient(bool value) const { Attrs copy = *this; copy.sparse_gradient_ = value; return copy; }
    bool sparse_gradient_ = false;
  };
  SparseSegmentMean(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids) : SparseSegmentMean(scope, data, indices, segment_ids, Attrs()) {}
  SparseSegmentMean(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids, const Attrs& attrs)
      : NodeBuilder(scope, "SparseSegmentMean", {InputList{data}, InputList{indices}, InputList{segment_ids}}, {{"sparse_gradient", attrs.sparse_gradient_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// SparseSegmentMean with a given number of segments.
struct SparseSegmentMeanWithNumSegments : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs SparseGradient(bool value) const { Attrs copy = *this; copy.sparse_gradient_ = value; return copy; }
    bool sparse_gradient_ = false;
  };
  SparseSegmentMeanWithNumSegments(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids, const Input& num_segments) : SparseSegmentMeanWithNumSegments(scope, data, indices, segment_ids, num_segments, Attrs()) {}
  SparseSegmentMeanWithNumSegments(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids, const Input& num_segments, const Attrs& attrs)
      : NodeBuilder(scope, "SparseSegmentMeanWithNumSegments", {InputList{data}, InputList{indices}, InputList{segment_ids}, InputList{num_segments}}, {{"sparse_gradient", attrs.sparse_gradient_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Sums the rows at `indices` by sorted segment id, and divides by the root of their number.
struct SparseSegmentSqrtN : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs SparseGradient(bool value) const { Attrs copy = *this; copy.sparse_gradient_ = value; return copy; }
    bool sparse_gradient_ = false;
  };
  SparseSegmentSqrtN(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids) : SparseSegmentSqrtN(scope, data, indices, segment_ids, Attrs()) {}
  SparseSegmentSqrtN(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids, const Attrs& attrs)
      : NodeBuilder(scope, "SparseSegmentSqrtN", {InputList{data}, InputList{indices}, InputList{segment_ids}}, {{"sparse_gradient", attrs.sparse_gradient_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// SparseSegmentSqrtN with a given number of segments.
struct SparseSegmentSqrtNWithNumSegments : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs SparseGradient(bool value) const { Attrs copy = *this; copy.sparse_gradient_ = value; return copy; }
    bool sparse_gradient_ = false;
  };
  SparseSegmentSqrtNWithNumSegments(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids, const Input& num_segments) : SparseSegmentSqrtNWithNumSegments(scope, data, indices, segment_ids, num_segments, Attrs()) {}
  SparseSegmentSqrtNWithNumSegments(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids, const Input& num_segments, const Attrs& attrs)
      : NodeBuilder(scope, "SparseSegmentSqrtNWithNumSegments", {InputList{data}, InputList{indices}, InputList{segment_ids}, InputList{num_segments}}, {{"sparse_gradient", attrs.sparse_gradient_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Sums the rows at `indices` by sorted segment id.
struct SparseSegmentSum : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs SparseGradient(bool value) const { Attrs copy = *this; copy.sparse_gradient_ = value; return copy; }
    bool sparse_gradient_ = false;
  };
  SparseSegmentSum(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids) : SparseSegmentSum(scope, data, indices, segment_ids, Attrs()) {}
  SparseSegmentSum(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids, const Attrs& attrs)
      : NodeBuilder(scope, "SparseSegmentSum", {InputList{data}, InputList{indices}, InputList{segment_ids}}, {{"sparse_gradient", attrs.sparse_gradient_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// SparseSegmentSum with a given number of segments.
struct SparseSegmentSumWithNumSegments : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs SparseGradient(bool value) const { Attrs copy = *this; copy.sparse_gradient_ = value; return copy; }
    bool sparse_gradient_ = false;
  };
  SparseSegmentSumWithNumSegments(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids, const Input& num_segments) : SparseSegmentSumWithNumSegments(scope, data, indices, segment_ids, num_segments, Attrs()) {}
  SparseSegmentSumWithNumSegments(const Scope& scope, const Input& data, const Input& indices, const Input& segment_ids, const Input& num_segments, const Attrs& attrs)
      : NodeBuilder(scope, "SparseSegmentSumWithNumSegments", {InputList{data}, InputList{indices}, InputList{segment_ids}, InputList{num_segments}}, {{"sparse_gradient", attrs.sparse_gradient_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The part of a sparse tensor that begins at `start` and has at most `size`.
struct SparseSlice : NodeBuilder {
  SparseSlice(const Scope& scope, const Input& indices, const Input& values, const Input& shape, const Input& start, const Input& size)
      : NodeBuilder(scope, "SparseSlice", {InputList{indices}, InputList{values}, InputList{shape}, InputList{start}, InputList{size}}, {}), output_indices(NextOutput()), output_values(NextOutput()), output_shape(NextOutput()) {}
  Output output_indices;
  Output output_values;
  Output output_shape;
};

/// The dense sum of a sparse and a dense tensor of one shape.
struct SparseTensorDenseAdd : NodeBuilder {
  SparseTensorDenseAdd(const Scope& scope, const Input& a_indices, const Input& a_values, const Input& a_shape, const Input& b)
      : NodeBuilder(scope, "SparseTensorDenseAdd", {InputList{a_indices}, InputList{a_values}, InputList{a_shape}, InputList{b}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Multiplies a sparse matrix by a dense one, either of them transposed if asked.
struct SparseTensorDenseMatMul : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs AdjointA(bool value) const { Attrs copy = *this; copy.adjoint_a_ = value; return copy; }
    [[nodiscard]] Attrs AdjointB(bool value) const { Attrs copy = *this; copy.adjoint_b_ = value; return copy; }
    bool adjoint_a_ = false;
    bool adjoint_b_ = false;
  };
  SparseTensorDenseMatMul(const Scope& scope, const Input& a_indices, const Input& a_values, const Input& a_shape, const Input& b) : SparseTensorDenseMatMul(scope, a_indices, a_values, a_shape, b, Attrs()) {}
  SparseTensorDenseMatMul(const Scope& scope, const Input& a_indices, const Input& a_values, const Input& a_shape, const Input& b, const Attrs& attrs)
      : NodeBuilder(scope, "SparseTensorDenseMatMul", {InputList{a_indices}, InputList{a_values}, InputList{a_shape}, InputList{b}}, {{"adjoint_a", attrs.adjoint_a_}, {"adjoint_b", attrs.adjoint_b_}}), product(NextOutput()) {}
  operator Output() const { return product; }
  Output product;
};

/// Puts values at the given indices of a tensor that is otherwise `default_value`.
struct SparseToDense : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ValidateIndices(bool value) const { Attrs copy = *this; copy.validate_indices_ = value; return copy; }
    bool validate_indices_ = true;
  };
  SparseToDense(const Scope& scope, const Input& sparse_indices, const Input& output_shape, const Input& sparse_values, const Input& default_value) : SparseToDense(scope, sparse_indices, output_shape, sparse_values, default_value, Attrs()) {}
  SparseToDense(const Scope& scope, const Input& sparse_indices, const Input& output_shape, const Input& sparse_values, const Input& default_value, const Attrs& attrs)
      : NodeBuilder(scope, "SparseToDense", {InputList{sparse_indices}, InputList{output_shape}, InputList{sparse_values}, InputList{default_value}}, {{"validate_indices", attrs.validate_indices_}}), dense(NextOutput()) {}
  operator Output() const { return dense; }
  Output dense;
};

/// The maximum of the rows that share a segment id, or else the type's lowest number.
struct UnsortedSegmentMax : NodeBuilder {
  UnsortedSegmentMax(const Scope& scope, const Input& data, const Input& segment_ids, const Input& num_segments)
      : NodeBuilder(scope, "UnsortedSegmentMax", {InputList{data}, InputList{segment_ids}, InputList{num_segments}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The minimum of the rows that share a segment id, or else the type's highest number.
struct UnsortedSegmentMin : NodeBuilder {
  UnsortedSegmentMin(const Scope& scope, const Input& data, const Input& segment_ids, const Input& num_segments)
      : NodeBuilder(scope, "UnsortedSegmentMin", {InputList{data}, InputList{segment_ids}, InputList{num_segments}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Multiplies the rows that share a segment id, leaving out negative ids.
struct UnsortedSegmentProd : NodeBuilder {
  UnsortedSegmentProd(const Scope& scope, const Input& data, const Input& segment_ids, const Input& num_segments)
      : NodeBuilder(scope, "UnsortedSegmentProd", {InputList{data}, InputList{segment_ids}, InputList{num_segments}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Sums the rows that share a segment id, leaving out negative ids.
struct UnsortedSegmentSum : NodeBuilder {
  UnsortedSegmentSum(const Scope& scope, const Input& data, const Input& segment_ids, const Input& num_segments)
      : NodeBuilder(scope, "UnsortedSegmentSum", {InputList{data}, InputList{segment_ids}, InputList{num_segments}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

}  // namespace coppice::ops
