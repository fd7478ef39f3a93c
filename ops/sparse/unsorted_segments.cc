#include <algorithm>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/sparse/accumulate.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

Shape ResultShape(const Shape& data, const Shape& ids, const Tensor* count) {
  const int64_t segments = count != nullptr ? ScalarIndex(*count, "num_segments") : Shape::kUnknown;
  Require(count == nullptr || segments >= 0, "num_segments cannot be {}", segments);
  if (!data.has_rank() || !ids.has_rank()) return Shape::Unknown();
  Require(ids.rank() <= data.rank() && data.First(ids.rank()).IsCompatibleWith(ids),
          "the shape of data, {}, must start with that of segment_ids, {}", data, ids);
  return Shape{segments}.Then(data.From(ids.rank()));
}

void ReduceUnsorted(Context& context, Combiner combiner) {
  const Tensor& data = context.input(0);
  Tensor& totals =
      context.Allocate(0, ResultShape(data.shape(), context.input(1).shape(), &context.input(2)));
  StartTotals(combiner, totals, /*finite=*/true);
  if (data.size() == 0) return;
  const auto ids = Indices(context, context.input(1));
  const int64_t highest = std::ranges::max(ids);
  Require(highest < totals.dim(0), "the segment id {} is not below num_segments, {}", highest,
          totals.dim(0));
  Accumulate(context, combiner, data, {.targets = ids, .width = data.size() / std::ssize(ids)},
             totals);
}

/// An empty segment's minimum is the largest finite number of its own type, not of float32.
template <Combiner How>
Replacement ExpandHalf(Rewriter& rewriter, const NodeInfo& node) {
  Replacement result = HalfAsFloat(rewriter, node);
  if (!result || How == Combiner::kSum || How == Combiner::kProd) return result;
  constexpr float kLargestHalf = 65504;
  const auto bound = static_cast<Float16>(How == Combiner::kMin ? kLargestHalf : -kLargestHalf);
  return {{rewriter.Add(How == Combiner::kMin ? "Minimum" : "Maximum",
                        {result->front(), rewriter.Constant(Tensor::Scalar(bound))})}};
}

void UnsortedShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = ResultShape(node.input(0).shape, node.input(1).shape, node.constant(2));
}

template <Combiner How>
Op Unsorted(std::string_view name, std::string_view summary) {
  return {
      .name = name,
      .summary = summary,
      .inputs = "data: T, segment_ids: Tindices, num_segments: Tnumsegments",
      .outputs = "output: T",
      .attrs = "T: numeric, Tindices: index, Tnumsegments: index = int32",
      .shape = UnsortedShape,
      .run = [](Context& context) { ReduceUnsorted(context, How); },
      .expand = ExpandHalf<How>,
  };
}

}  // namespace

void RegisterUnsortedSegments(Registry& registry) {
  registry.Add(Unsorted<Combiner::kSum>(
      "UnsortedSegmentSum", "Sums the rows that share a segment id, leaving out negative ids."));
  registry.Add(Unsorted<Combiner::kProd>(
      "UnsortedSegmentProd",
      "Multiplies the rows that share a segment id, leaving out negative ids."));
  registry.Add(Unsorted<Combiner::kMin>(
      "UnsortedSegmentMin",
      "The minimum of the rows that share a segment id, or else the type's highest number."));
  registry.Add(Unsorted<Combiner::kMax>(
      "UnsortedSegmentMax",
      "The maximum of the rows that share a segment id, or else the type's lowest number."));
}

}  // namespace coppice
