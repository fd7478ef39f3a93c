// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// Reads the same bytes as numbers of another type.
struct Bitcast : NodeBuilder {
  Bitcast(const Scope& scope, const Input& input, DType type)
      : NodeBuilder(scope, "Bitcast", {InputList{input}}, {{"type", type}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives the shape that two shapes broadcast to.
struct BroadcastArgs : NodeBuilder {
  BroadcastArgs(const Scope& scope, const Input& s0, const Input& s1)
      : NodeBuilder(scope, "BroadcastArgs", {InputList{s0}, InputList{s1}}, {}), r0(NextOutput()) {}
  operator Output() const { return r0; }
  Output r0;
};

/// Repeats a tensor to fill a shape that it broadcasts to.
struct BroadcastTo : NodeBuilder {
  BroadcastTo(const Scope& scope, const Input& input, const Input& shape)
      : NodeBuilder(scope, "BroadcastTo", {InputList{input}, InputList{shape}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Joins tensors along the dimension that is given first.
struct Concat : NodeBuilder {
  Concat(const Scope& scope, const Input& concat_dim, const InputList& values)
      : NodeBuilder(scope, "Concat", {InputList{concat_dim}, values}, {{"N", std::ssize(values)}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Joins tensors along one of their dimensions.
struct ConcatV2 : NodeBuilder {
  ConcatV2(const Scope& scope, const InputList& values, const Input& axis)
      : NodeBuilder(scope, "ConcatV2", {values, InputList{axis}}, {{"N", std::ssize(values)}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Deals the slices of a tensor out to the outputs that their partitions name.
struct DynamicPartition : NodeBuilder {
  DynamicPartition(const Scope& scope, const Input& data, const Input& partitions, int64_t num_partitions)
      : NodeBuilder(scope, "DynamicPartition", {InputList{data}, InputList{partitions}}, {{"num_partitions", num_partitions}}), outputs(NextOutputs(num_partitions)) {}
  std::vector<Output> outputs;
};

/// Puts slices of several tensors in the rows that their indices name; the last wins.
struct DynamicStitch : NodeBuilder {
  DynamicStitch(const Scope& scope, const InputList& indices, const InputList& data)
      : NodeBuilder(scope, "DynamicStitch", {indices, data}, {{"N", std::ssize(indices)}}), merged(NextOutput()) {}
  operator Output() const { return merged; }
  Output merged;
};

/// Gives its input, and fails unless that has the stated shape.
struct EnsureShape : NodeBuilder {
  EnsureShape(const Scope& scope, const Input& input, const coppice::Shape& shape)
      : NodeBuilder(scope, "EnsureShape", {InputList{input}}, {{"shape", shape}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Inserts a dimension of size 1.
struct ExpandDims : NodeBuilder {
  ExpandDims(const Scope& scope, const Input& input, const Input& dim)
      : NodeBuilder(scope, "ExpandDims", {InputList{input}, InputList{dim}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Makes a tensor of the given shape that holds one value.
struct Fill : NodeBuilder {
  Fill(const Scope& scope, const Input& dims, const Input& value)
      : NodeBuilder(scope, "Fill", {InputList{dims}, InputList{value}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Picks rows of a tensor by their indices.
struct Gather : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ValidateIndices(bool value) const { Attrs copy = *this; copy.validate_indices_ = value; return copy; }
    bool validate_indices_ = true;
  };
  Gather(const Scope& scope, const Input& params, const Input& indices) : Gather(scope, params, indices, Attrs()) {}
  Gather(const Scope& scope, const Input& params, const Input& indices, const Attrs& attrs)
      : NodeBuilder(scope, "Gather", {InputList{params}, InputList{indices}}, {{"validate_indices", attrs.validate_indices_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Picks elements or slices of a tensor by their coordinates.
struct GatherNd : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BadIndicesPolicy(const std::string& value) const { Attrs copy = *this; copy.bad_indices_policy_ = value; return copy; }
    std::string bad_indices_policy_ = "";
  };
  GatherNd(const Scope& scope, const Input& params, const Input& indices) : GatherNd(scope, params, indices, Attrs()) {}
  GatherNd(const Scope& scope, const Input& params, const Input& indices, const Attrs& attrs)
      : NodeBuilder(scope, "GatherNd", {InputList{params}, InputList{indices}}, {{"bad_indices_policy", attrs.bad_indices_policy_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Picks slices of a tensor by their indices along one axis.
struct GatherV2 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BatchDims(int64_t value) const { Attrs copy = *this; copy.batch_dims_ = value; return copy; }
    int64_t batch_dims_ = 0;
  };
  GatherV2(const Scope& scope, const Input& params, const Input& indices, const Input& axis) : GatherV2(scope, params, indices, axis, Attrs()) {}
  GatherV2(const Scope& scope, const Input& params, const Input& indices, const Input& axis, const Attrs& attrs)
      : NodeBuilder(scope, "GatherV2", {InputList{params}, InputList{indices}, InputList{axis}}, {{"batch_dims", attrs.batch_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives the position that each of the numbers from 0 has in a permutation.
struct InvertPermutation : NodeBuilder {
  InvertPermutation(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "InvertPermutation", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Gives num evenly spaced numbers from start to stop, both included.
struct LinSpace : NodeBuilder {
  LinSpace(const Scope& scope, const Input& start, const Input& stop, const Input& num)
      : NodeBuilder(scope, "LinSpace", {InputList{start}, InputList{stop}, InputList{num}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives the elements of x that are not in y, and their positions.
struct ListDiff : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutIdx(DType value) const { Attrs copy = *this; copy.out_idx_ = value; return copy; }
    DType out_idx_ = DType::kInt32;
  };
  ListDiff(const Scope& scope, const Input& x, const Input& y) : ListDiff(scope, x, y, Attrs()) {}
  ListDiff(const Scope& scope, const Input& x, const Input& y, const Attrs& attrs)
      : NodeBuilder(scope, "ListDiff", {InputList{x}, InputList{y}}, {{"out_idx", attrs.out_idx_}}), out(NextOutput()), idx(NextOutput()) {}
  Output out;
  Output idx;
};

/// Sets to zero what lies outside a band around each matrix's diagonal.
struct MatrixBandPart : NodeBuilder {
  MatrixBandPart(const Scope& scope, const Input& input, const Input& num_lower, const Input& num_upper)
      : NodeBuilder(scope, "MatrixBandPart", {InputList{input}, InputList{num_lower}, InputList{num_upper}}, {}), band(NextOutput()) {}
  operator Output() const { return band; }
  Output band;
};

/// Turns each index into a vector with on_value there and off_value elsewhere.
struct OneHot : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Axis(int64_t value) const { Attrs copy = *this; copy.axis_ = value; return copy; }
    int64_t axis_ = -1;
  };
  OneHot(const Scope& scope, const Input& indices, const Input& depth, const Input& on_value, const Input& off_value) : OneHot(scope, indices, depth, on_value, off_value, Attrs()) {}
  OneHot(const Scope& scope, const Input& indices, const Input& depth, const Input& on_value, const Input& off_value, const Attrs& attrs)
      : NodeBuilder(scope, "OneHot", {InputList{indices}, InputList{depth}, InputList{on_value}, InputList{off_value}}, {{"axis", attrs.axis_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Makes ones of the input's type and shape.
struct OnesLike : NodeBuilder {
  OnesLike(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "OnesLike", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Stacks tensors of one shape along a new dimension.
struct Pack : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Axis(int64_t value) const { Attrs copy = *this; copy.axis_ = value; return copy; }
    int64_t axis_ = 0;
  };
  Pack(const Scope& scope, const InputList& values) : Pack(scope, values, Attrs()) {}
  Pack(const Scope& scope, const InputList& values, const Attrs& attrs)
      : NodeBuilder(scope, "Pack", {values}, {{"N", std::ssize(values)}, {"axis", attrs.axis_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Surrounds a tensor with zeros.
struct Pad : NodeBuilder {
  Pad(const Scope& scope, const Input& input, const Input& paddings)
      : NodeBuilder(scope, "Pad", {InputList{input}, InputList{paddings}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Surrounds a tensor with copies of a value.
struct PadV2 : NodeBuilder {
  PadV2(const Scope& scope, const Input& input, const Input& paddings, const Input& constant_values)
      : NodeBuilder(scope, "PadV2", {InputList{input}, InputList{paddings}, InputList{constant_values}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Puts slices of several tensors in the distinct rows that their indices name.
struct ParallelDynamicStitch : NodeBuilder {
  ParallelDynamicStitch(const Scope& scope, const InputList& indices, const InputList& data)
      : NodeBuilder(scope, "ParallelDynamicStitch", {indices, data}, {{"N", std::ssize(indices)}}), merged(NextOutput()) {}
  operator Output() const { return merged; }
  Output merged;
};

/// Gives its input, unless a signature feeds another value in its place.
struct PlaceholderWithDefault : NodeBuilder {
  PlaceholderWithDefault(const Scope& scope, const Input& input, const coppice::Shape& shape)
      : NodeBuilder(scope, "PlaceholderWithDefault", {InputList{input}}, {{"shape", shape}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives its input; in training it forbids a gradient.
struct PreventGradient : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Message(const std::string& value) const { Attrs copy = *this; copy.message_ = value; return copy; }
    std::string message_ = "";
  };
  PreventGradient(const Scope& scope, const Input& input) : PreventGradient(scope, input, Attrs()) {}
  PreventGradient(const Scope& scope, const Input& input, const Attrs& attrs)
      : NodeBuilder(scope, "PreventGradient", {InputList{input}}, {{"message", attrs.message_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Counts from start in steps of delta, and stops short of limit.
struct Range : NodeBuilder {
  Range(const Scope& scope, const Input& start, const Input& limit, const Input& delta)
      : NodeBuilder(scope, "Range", {InputList{start}, InputList{limit}, InputList{delta}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives the number of a tensor's dimensions.
struct Rank : NodeBuilder {
  Rank(const Scope& scope, const Input& input)
      : NodeBuilder(scope, "Rank", {InputList{input}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives the same elements another shape, in which one size may be left as -1.
struct Reshape : NodeBuilder {
  Reshape(const Scope& scope, const Input& tensor, const Input& shape)
      : NodeBuilder(scope, "Reshape", {InputList{tensor}, InputList{shape}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Reverses the order of the elements along the given axes.
struct ReverseV2 : NodeBuilder {
  ReverseV2(const Scope& scope, const Input& tensor, const Input& axis)
      : NodeBuilder(scope, "ReverseV2", {InputList{tensor}, InputList{axis}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Adds updates at their coordinates to a new tensor of zeros.
struct ScatterNd : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BadIndicesPolicy(const std::string& value) const { Attrs copy = *this; copy.bad_indices_policy_ = value; return copy; }
    std::string bad_indices_policy_ = "";
  };
  ScatterNd(const Scope& scope, const Input& indices, const Input& updates, const Input& shape) : ScatterNd(scope, indices, updates, shape, Attrs()) {}
  ScatterNd(const Scope& scope, const Input& indices, const Input& updates, const Input& shape, const Attrs& attrs)
      : NodeBuilder(scope, "ScatterNd", {InputList{indices}, InputList{updates}, InputList{shape}}, {{"bad_indices_policy", attrs.bad_indices_policy_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Takes elements, rows or all of t where the condition holds, and of e elsewhere.
struct Select : NodeBuilder {
  Select(const Scope& scope, const Input& condition, const Input& t, const Input& e)
      : NodeBuilder(scope, "Select", {InputList{condition}, InputList{t}, InputList{e}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Takes t where the condition holds and e elsewhere, broadcasting all three.
struct SelectV2 : NodeBuilder {
  SelectV2(const Scope& scope, const Input& condition, const Input& t, const Input& e)
      : NodeBuilder(scope, "SelectV2", {InputList{condition}, InputList{t}, InputList{e}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives the sizes of a tensor's dimensions.
struct Shape : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutType(DType value) const { Attrs copy = *this; copy.out_type_ = value; return copy; }
    DType out_type_ = DType::kInt32;
  };
  Shape(const Scope& scope, const Input& input) : Shape(scope, input, Attrs()) {}
  Shape(const Scope& scope, const Input& input, const Attrs& attrs)
      : NodeBuilder(scope, "Shape", {InputList{input}}, {{"out_type", attrs.out_type_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives the shape of each of several tensors.
struct ShapeN : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutType(DType value) const { Attrs copy = *this; copy.out_type_ = value; return copy; }
    DType out_type_ = DType::kInt32;
  };
  ShapeN(const Scope& scope, const InputList& input) : ShapeN(scope, input, Attrs()) {}
  ShapeN(const Scope& scope, const InputList& input, const Attrs& attrs)
      : NodeBuilder(scope, "ShapeN", {input}, {{"N", std::ssize(input)}, {"out_type", attrs.out_type_}}), output(NextOutputs(std::ssize(input))) {}
  std::vector<Output> output;
};

/// Gives the number of a tensor's elements.
struct Size : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutType(DType value) const { Attrs copy = *this; copy.out_type_ = value; return copy; }
    DType out_type_ = DType::kInt32;
  };
  Size(const Scope& scope, const Input& input) : Size(scope, input, Attrs()) {}
  Size(const Scope& scope, const Input& input, const Attrs& attrs)
      : NodeBuilder(scope, "Size", {InputList{input}}, {{"out_type", attrs.out_type_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Takes a box of the given size out of a tensor; a size of -1 reaches to the end.
struct Slice : NodeBuilder {
  Slice(const Scope& scope, const Input& input, const Input& begin, const Input& size)
      : NodeBuilder(scope, "Slice", {InputList{input}, InputList{begin}, InputList{size}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives its input as it is now.
struct Snapshot : NodeBuilder {
  Snapshot(const Scope& scope, const Input& input)
      : NodeBuilder(scope, "Snapshot", {InputList{input}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Cuts a tensor into equal parts along a dimension.
struct Split : NodeBuilder {
  Split(const Scope& scope, const Input& split_dim, const Input& value, int64_t num_split)
      : NodeBuilder(scope, "Split", {InputList{split_dim}, InputList{value}}, {{"num_split", num_split}}), output(NextOutputs(num_split)) {}
  std::vector<Output> output;
};

/// Cuts a tensor into parts of the given sizes, of which one may be left as -1.
struct SplitV : NodeBuilder {
  SplitV(const Scope& scope, const Input& value, const Input& size_splits, const Input& split_dim, int64_t num_split)
      : NodeBuilder(scope, "SplitV", {InputList{value}, InputList{size_splits}, InputList{split_dim}}, {{"num_split", num_split}}), output(NextOutputs(num_split)) {}
  std::vector<Output> output;
};

/// Removes the given dimensions of size 1, or all of them.
struct Squeeze : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs SqueezeDims(const std::vector<int64_t>& value) const { Attrs copy = *this; copy.squeeze_dims_ = value; return copy; }
    std::vector<int64_t> squeeze_dims_ = {};
  };
  Squeeze(const Scope& scope, const Input& input) : Squeeze(scope, input, Attrs()) {}
  Squeeze(const Scope& scope, const Input& input, const Attrs& attrs)
      : NodeBuilder(scope, "Squeeze", {InputList{input}}, {{"squeeze_dims", attrs.squeeze_dims_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Gives its input; in training it hides that from gradients.
struct StopGradient : NodeBuilder {
  StopGradient(const Scope& scope, const Input& input)
      : NodeBuilder(scope, "StopGradient", {InputList{input}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Indexes a tensor as NumPy does, with ranges, single indices and new axes.
struct StridedSlice : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BeginMask(int64_t value) const { Attrs copy = *this; copy.begin_mask_ = value; return copy; }
    [[nodiscard]] Attrs EndMask(int64_t value) const { Attrs copy = *this; copy.end_mask_ = value; return copy; }
    [[nodiscard]] Attrs EllipsisMask(int64_t value) const { Attrs copy = *this; copy.ellipsis_mask_ = value; return copy; }
    [[nodiscard]] Attrs NewAxisMask(int64_t value) const { Attrs copy = *this; copy.new_axis_mask_ = value; return copy; }
    [[nodiscard]] Attrs ShrinkAxisMask(int64_t value) const { Attrs copy = *this; copy.shrink_axis_mask_ = value; return copy; }
    int64_t begin_mask_ = 0;
    int64_t end_mask_ = 0;
    int64_t ellipsis_mask_ = 0;
    int64_t new_axis_mask_ = 0;
    int64_t shrink_axis_mask_ = 0;
  };
  StridedSlice(const Scope& scope, const Input& input, const Input& begin, const Input& end, const Input& strides) : StridedSlice(scope, input, begin, end, strides, Attrs()) {}
  StridedSlice(const Scope& scope, const Input& input, const Input& begin, const Input& end, const Input& strides, const Attrs& attrs)
      : NodeBuilder(scope, "StridedSlice", {InputList{input}, InputList{begin}, InputList{end}, InputList{strides}}, {{"begin_mask", attrs.begin_mask_}, {"end_mask", attrs.end_mask_}, {"ellipsis_mask", attrs.ellipsis_mask_}, {"new_axis_mask", attrs.new_axis_mask_}, {"shrink_axis_mask", attrs.shrink_axis_mask_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Copies a tensor, with updates added at their coordinates.
struct TensorScatterAdd : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BadIndicesPolicy(const std::string& value) const { Attrs copy = *this; copy.bad_indices_policy_ = value; return copy; }
    std::string bad_indices_policy_ = "";
  };
  TensorScatterAdd(const Scope& scope, const Input& tensor, const Input& indices, const Input& updates) : TensorScatterAdd(scope, tensor, indices, updates, Attrs()) {}
  TensorScatterAdd(const Scope& scope, const Input& tensor, const Input& indices, const Input& updates, const Attrs& attrs)
      : NodeBuilder(scope, "TensorScatterAdd", {InputList{tensor}, InputList{indices}, InputList{updates}}, {{"bad_indices_policy", attrs.bad_indices_policy_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Copies a tensor, taking the updates that are larger than it.
struct TensorScatterMax : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BadIndicesPolicy(const std::string& value) const { Attrs copy = *this; copy.bad_indices_policy_ = value; return copy; }
    std::string bad_indices_policy_ = "";
  };
  TensorScatterMax(const Scope& scope, const Input& tensor, const Input& indices, const Input& updates) : TensorScatterMax(scope, tensor, indices, updates, Attrs()) {}
  TensorScatterMax(const Scope& scope, const Input& tensor, const Input& indices, const Input& updates, const Attrs& attrs)
      : NodeBuilder(scope, "TensorScatterMax", {InputList{tensor}, InputList{indices}, InputList{updates}}, {{"bad_indices_policy", attrs.bad_indices_policy_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Copies a tensor, taking the updates that are smaller than it.
struct TensorScatterMin : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BadIndicesPolicy(const std::string& value) const { Attrs copy = *this; copy.bad_indices_policy_ = value; return copy; }
    std::string bad_indices_policy_ = "";
  };
  TensorScatterMin(const Scope& scope, const Input& tensor, const Input& indices, const Input& updates) : TensorScatterMin(scope, tensor, indices, updates, Attrs()) {}
  TensorScatterMin(const Scope& scope, const Input& tensor, const Input& indices, const Input& updates, const Attrs& attrs)
      : NodeBuilder(scope, "TensorScatterMin", {InputList{tensor}, InputList{indices}, InputList{updates}}, {{"bad_indices_policy", attrs.bad_indices_policy_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Copies a tensor, with updates subtracted at their coordinates.
struct TensorScatterSub : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BadIndicesPolicy(const std::string& value) const { Attrs copy = *this; copy.bad_indices_policy_ = value; return copy; }
    std::string bad_indices_policy_ = "";
  };
  TensorScatterSub(const Scope& scope, const Input& tensor, const Input& indices, const Input& updates) : TensorScatterSub(scope, tensor, indices, updates, Attrs()) {}
  TensorScatterSub(const Scope& scope, const Input& tensor, const Input& indices, const Input& updates, const Attrs& attrs)
      : NodeBuilder(scope, "TensorScatterSub", {InputList{tensor}, InputList{indices}, InputList{updates}}, {{"bad_indices_policy", attrs.bad_indices_policy_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Copies a tensor, with updates put at their coordinates.
struct TensorScatterUpdate : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs BadIndicesPolicy(const std::string& value) const { Attrs copy = *this; copy.bad_indices_policy_ = value; return copy; }
    std::string bad_indices_policy_ = "";
  };
  TensorScatterUpdate(const Scope& scope, const Input& tensor, const Input& indices, const Input& updates) : TensorScatterUpdate(scope, tensor, indices, updates, Attrs()) {}
  TensorScatterUpdate(const Scope& scope, const Input& tensor, const Input& indices, const Input& updates, const Attrs& attrs)
      : NodeBuilder(scope, "TensorScatterUpdate", {InputList{tensor}, InputList{indices}, InputList{updates}}, {{"bad_indices_policy", attrs.bad_indices_policy_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Repeats a tensor a given number of times along each dimension.
struct Tile : NodeBuilder {
  Tile(const Scope& scope, const Input& input, const Input& multiples)
      : NodeBuilder(scope, "Tile", {InputList{input}, InputList{multiples}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Puts a tensor's dimensions in another order.
struct Transpose : NodeBuilder {
  Transpose(const Scope& scope, const Input& x, const Input& perm)
      : NodeBuilder(scope, "Transpose", {InputList{x}, InputList{perm}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

/// Gives a vector's distinct values as they first come, and which each element is.
struct Unique : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutIdx(DType value) const { Attrs copy = *this; copy.out_idx_ = value; return copy; }
    DType out_idx_ = DType::kInt32;
  };
  Unique(const Scope& scope, const Input& x) : Unique(scope, x, Attrs()) {}
  Unique(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "Unique", {InputList{x}}, {{"out_idx", attrs.out_idx_}}), y(NextOutput()), idx(NextOutput()) {}
  Output y;
  Output idx;
};

/// Gives the distinct values along the one axis of a vector, as Unique does.
struct UniqueV2 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutIdx(DType value) const { Attrs copy = *this; copy.out_idx_ = value; return copy; }
    DType out_idx_ = DType::kInt32;
  };
  UniqueV2(const Scope& scope, const Input& x, const Input& axis) : UniqueV2(scope, x, axis, Attrs()) {}
  UniqueV2(const Scope& scope, const Input& x, const Input& axis, const Attrs& attrs)
      : NodeBuilder(scope, "UniqueV2", {InputList{x}, InputList{axis}}, {{"out_idx", attrs.out_idx_}}), y(NextOutput()), idx(NextOutput()) {}
  Output y;
  Output idx;
};

/// Gives a vector's distinct values, which each element is, and how often each comes.
struct UniqueWithCounts : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutIdx(DType value) const { Attrs copy = *this; copy.out_idx_ = value; return copy; }
    DType out_idx_ = DType::kInt32;
  };
  UniqueWithCounts(const Scope& scope, const Input& x) : UniqueWithCounts(scope, x, Attrs()) {}
  UniqueWithCounts(const Scope& scope, const Input& x, const Attrs& attrs)
      : NodeBuilder(scope, "UniqueWithCounts", {InputList{x}}, {{"out_idx", attrs.out_idx_}}), y(NextOutput()), idx(NextOutput()), count(NextOutput()) {}
  Output y;
  Output idx;
  Output count;
};

/// Takes a tensor apart along a dimension, which the parts do not have.
struct Unpack : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Axis(int64_t value) const { Attrs copy = *this; copy.axis_ = value; return copy; }
    int64_t axis_ = 0;
  };
  Unpack(const Scope& scope, const Input& value, int64_t num) : Unpack(scope, value, num, Attrs()) {}
  Unpack(const Scope& scope, const Input& value, int64_t num, const Attrs& attrs)
      : NodeBuilder(scope, "Unpack", {InputList{value}}, {{"num", num}, {"axis", attrs.axis_}}), output(NextOutputs(num)) {}
  std::vector<Output> output;
};

/// Gives the coordinates of the elements that are true or not zero, in order.
struct Where : NodeBuilder {
  Where(const Scope& scope, const Input& input)
      : NodeBuilder(scope, "Where", {InputList{input}}, {}), index(NextOutput()) {}
  operator Output() const { return index; }
  Output index;
};

/// Makes zeros, or empty strings, of the input's type and shape.
struct ZerosLike : NodeBuilder {
  ZerosLike(const Scope& scope, const Input& x)
      : NodeBuilder(scope, "ZerosLike", {InputList{x}}, {}), y(NextOutput()) {}
  operator Output() const { return y; }
  Output y;
};

}  // namespace coppice::ops
