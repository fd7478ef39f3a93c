#include <algorithm>
#include <array>

#include "ops/common/indices.h"
#include "ops/transform/mappers/expansion.h"

namespace coppice::transform {
namespace {

/// Of two numeric types, the one with the larger maximum.
DType Larger(DType a, DType b) {
  using enum DType;
  constexpr std::array kRising = {kInt8,   kUInt8, kInt16,  kFloat16, kUInt16, kInt32,
                                  kUInt32, kInt64, kUInt64, kFloat32, kFloat64};
  return std::ranges::find(kRising, a) < std::ranges::find(kRising, b) ? b : a;
}

Output Assign(Rewriter& rewriter, const Expansion& add, Output x, Output boundaries) {
  const DType common = Larger(rewriter.type(x).dtype, rewriter.type(boundaries).dtype);
  // There are kernels only for the widest types, to which the others convert exactly.
  const DType widest = Larger(common, IsFloat(common) ? DType::kFloat32 : DType::kInt64);
  return add("AssignBuckets", {add.Cast(add.Cast(x, common), widest),
                               add.Cast(add.Cast(boundaries, common), widest)});
}

Output GivenBoundaries(const NodeInfo& node) {
  const ValueType& boundaries = node.input(1);
  Require(boundaries.layout == Layout::kDense &&
              boundaries.shape.IsCompatibleWith({1, Shape::kUnknown}),
          "bucket_boundaries must be dense and of the shape [1, m], got {}", boundaries);
  return InputsOf(node)[1];
}

Replacement ApplyBuckets(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  return add.LikeInput(Assign(rewriter, add, add.Values(0), GivenBoundaries(node)));
}

Replacement ApplyBucketsWithInterpolation(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  const DType dtype = node.input(0).dtype == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
  return add.LikeInput(add("InterpolateBuckets", {add.Cast(add.Values(0), dtype),
                                                  add.Cast(GivenBoundaries(node), dtype)}));
}

Attributes QuantileAttrs(const Expansion& add) {
  Attributes attrs = add.Attrs({"num_buckets", "epsilon"});
  const auto buckets = static_cast<double>(attrs.at("num_buckets").as<int64_t>());
  attrs.try_emplace("epsilon", std::min(0.01, 1 / buckets));
  return attrs;
}

Replacement Bucketize(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  const bool by_column = node.attr<bool>("elementwise");
  Require(!by_column || node.input(0).layout == Layout::kDense,
          "elementwise needs a dense x, got {}", node.input(0));
  std::vector<Output> inputs = {add.Values(0)};
  if (node.input_count() > 1) inputs.push_back(add.Values(1));
  Attributes attrs = QuantileAttrs(add);
  attrs.emplace("reduce_instance_dims", !by_column);
  return add.LikeInput(Assign(rewriter, add, inputs[0], add("tft.quantiles", inputs, attrs)));
}

Replacement BucketizePerKey(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  const auto learned = rewriter.AddAll("tft.quantiles_per_key", InputsOf(node), QuantileAttrs(add));
  const Output x = add.Values(0);
  Output keys = add.FindKeyOfValues(learned[0]);
  if (rewriter.type(x).shape.rank() != 1) keys = add("BroadcastTo", {keys, add("Shape", {x})});
  const Output buckets = Assign(rewriter, add, x, add.Gather(add.WithUnseenRow(learned[1]), keys));
  return add.LikeInput(add("SelectV2", {add("Equal", {keys, add.Int(0)}), add.Int(-1), buckets}));
}

/// The edges of a histogram, as a float32 vector.
Output Edges(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  const Attribute* count = node.find_attr("boundaries");
  if (node.input_count() > 1) {
    Require(count == nullptr, "give either edges or a number of boundaries, not both");
    const Shape& shape = node.input(1).shape;
    RequireRank(shape, 1, "edges");
    Require(shape[0] == Shape::kUnknown || shape[0] >= 2, "a histogram needs two edges, got {}",
            shape[0]);
    return add.Cast(add.input(1), DType::kFloat32);
  }
  if (count == nullptr) {
    return rewriter.Constant(Tensor::Of({0.F, .1F, .2F, .3F, .4F, .5F, .6F, .7F, .8F, .9F, 1.F}));
  }
  // As tf.linspace rounds them, with the last one exact.
  const auto range = rewriter.AddAll("tft.min_and_max", {add.input(0)});
  const Output min = add.Cast(range[0], DType::kFloat32);
  const Output max = add.Cast(range[1], DType::kFloat32);
  const int64_t bins = count->as<int64_t>() - 1;
  const Output width = add(
      "RealDiv", {add("Sub", {max, min}), add.Scalar(static_cast<double>(bins), DType::kFloat32)});
  const Output steps =
      add.Cast(add("Range", {add.Int(0), add.Int(bins), add.Int(1)}), DType::kFloat32);
  return add("ConcatV2", {add("AddV2", {min, add("Mul", {width, steps})}),
                          add("Reshape", {max, add.Ints({1})}), add.Int(0)});
}

Replacement Histogram(Rewriter& rewriter, const NodeInfo& node) {
  const Expansion add(rewriter, node);
  const Output x = add.Values(0);
  const DType dtype = node.input(0).dtype;
  if (node.attr<bool>("categorical")) {
    const auto learned =
        rewriter.AddAll("tft.count_per_key", {IsInteger(dtype) ? add.Cast(x, DType::kInt64) : x});
    return std::vector{learned[1], learned[0]};
  }
  Require(IsNumeric(dtype), "a histogram of {} values must be categorical", dtype);
  const auto as_row = [&](Output vector) { return add("ExpandDims", {vector, add.Int(0)}); };
  const Output edges = add("Sub", {Edges(rewriter, node), add.Scalar(1e-4, DType::kFloat32)});
  const Output values = add("Reshape", {add.Cast(x, DType::kFloat32), add.Ints({-1})});
  const Output bins = add("LowerBound", {as_row(add.Trim(edges, 1, 1)), as_row(values)},
                          {{"out_type", DType::kInt64}});
  // Each batch gives one row of counts. A known width makes them zeros for an empty dataset.
  const int64_t known = rewriter.type(edges).shape[0];
  const Output width = known > 0 ? add.Int(known - 1) : add("Sub", {add.Size(edges), add.Int(1)});
  const Output counts = add("UnsortedSegmentSum", {add("OnesLike", {bins}), bins, width});
  return std::vector{add("tft.sum", {as_row(counts)}, {{"reduce_instance_dims", false}}),
                     as_row(edges)};
}

}  // namespace

void RegisterBucketMappers(Registry& registry) {
  registry.Add({
      .name = "tft.apply_buckets",
      .summary = "How many of the boundaries are at most each value; NaN goes to the last bucket.",
      .inputs = "x: T, bucket_boundaries: B",
      .outputs = "y: int64",
      .attrs = "T: numeric, B: numeric",
      .traits = kMapperTraits,
      .expand = ApplyBuckets,
  });
  registry.Add({
      .name = "tft.apply_buckets_with_interpolation",
      .summary = "Each value's place among the boundaries, from 0 at the first to 1 at the last.",
      .inputs = "x: T, bucket_boundaries: B",
      .outputs = "y: ?",
      .attrs = "T: numeric, B: numeric",
      .traits = kMapperTraits,
      .expand = ApplyBucketsWithInterpolation,
  });
  registry.Add({
      .name = "tft.bucketize",
      .summary = "Each value's bucket among the dataset's quantiles.",
      .inputs = "x: T, weights: W?",
      .outputs = "y: int64",
      .attrs = "T: numeric, W: numeric?, num_buckets: int >= 2, epsilon: float?, "
               "elementwise: bool = false",
      .traits = kMapperTraits,
      .expand = Bucketize,
  });
  registry.Add({
      .name = "tft.bucketize_per_key",
      .summary = "Each value's bucket among the quantiles of its key, or -1 for an unseen key.",
      .inputs = "x: T, key: string, weights: W?",
      .outputs = "y: int64",
      .attrs = "T: numeric, W: numeric?, num_buckets: int >= 2, epsilon: float?",
      .traits = kMapperTraits,
      .expand = BucketizePerKey,
  });
  registry.Add({
      .name = "tft.histogram",
      .summary =
          "Counts the dataset's values between given or evenly spaced edges, or by category.",
      .inputs = "x: T, edges: B?",
      .outputs = "counts: int64, boundaries: ?",
      .attrs = "T: numeric | string, B: numeric?, boundaries: int >= 2?, categorical: bool = false",
      .traits = kMapperTraits,
      .expand = Histogram,
  });
}

}  // namespace coppice::transform
