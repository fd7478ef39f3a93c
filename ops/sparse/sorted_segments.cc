#include <algorithm>
#include <limits>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/sparse/segments.h"

namespace coppice {
namespace {

/// The number of segments that the ids span, which must ascend from 0 or more.
int64_t CountSegments(std::span<const int64_t> ids) {
  if (ids.empty()) return 0;
  const auto late = std::ranges::is_sorted_until(ids);
  if (late != ids.end()) Fail("segment ids must be sorted, got {} after {}", late[0], late[-1]);
  Require(ids.front() >= 0, "a segment id cannot be {}", ids.front());
  Require(ids.back() < std::numeric_limits<int64_t>::max(), "a segment id cannot be {}",
          ids.back());
  return ids.back() + 1;
}

std::span<const int64_t> SegmentIds(const Context& context, int input, int64_t count) {
  const Tensor& ids = context.input(input);
  Require(ids.rank() == 1 && ids.size() == count,
          "expected a vector of {} segment ids, got the shape {}", count, ids.shape());
  return Indices(context, ids);
}

template <Combiner How, Divisor By = Divisor::kNone>
void Segment(Context& context) {
  const auto ids = SegmentIds(context, 1, context.input(0).dim(0));
  ReduceSegments(context, How, By, ids, nullptr, CountSegments(ids));
}

void ReduceChosenRows(Context& context, Divisor divisor) {
  RequireRank(context.input(1).shape(), 1, "indices");
  const auto chosen = Indices(context, context.input(1));
  const int64_t rows = context.input(0).dim(0);
  for (const int64_t row : chosen) {
    if (row < 0 || row >= rows) Fail("the index {} is outside the {} rows of data", row, rows);
  }
  const auto ids = SegmentIds(context, 2, std::ssize(chosen));
  const int64_t spanned = CountSegments(ids);
  const int64_t segments =
      context.input_count() > 3 ? ScalarIndex(context.input(3), "num_segments") : spanned;
  Require(segments >= spanned, "num_segments must be at least {}, got {}", spanned, segments);
  ReduceSegments(context, Combiner::kSum, divisor, ids, chosen.data(), segments);
}

template <Divisor By>
void SparseSegment(Context& context) {
  ReduceChosenRows(context, By);
}

void SegmentsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Tensor* count = node.input_count() > 3 ? node.constant(3) : nullptr;
  const int64_t segments = count != nullptr ? ScalarIndex(*count, "num_segments") : Shape::kUnknown;
  outputs[0].shape = node.input(0).shape.With(0, std::max(segments, Shape::kUnknown));
}

}  // namespace

void RegisterSortedSegments(Registry& registry) {
  Op op{
      .inputs = "data: T, segment_ids: Tindices",
      .outputs = "output: T",
      .attrs = "T: numeric, Tindices: index",
      .shape = SegmentsShape,
      .expand = HalfAsFloat,
  };
  const auto add = [&](std::string_view name, void (*run)(Context&), std::string_view summary) {
    op.name = name;
    op.summary = summary;
    op.run = run;
    registry.Add(op);
  };
  add("SegmentSum", Segment<Combiner::kSum>, "Sums the rows that share a sorted segment id.");
  add("SegmentMean", Segment<Combiner::kSum, Divisor::kCount>,
      "Averages the rows that share a sorted segment id.");
  add("SegmentProd", Segment<Combiner::kProd>,
      "Multiplies the rows that share a sorted segment id.");
  add("SegmentMin", Segment<Combiner::kMin>,
      "The minimum of the rows that share a sorted segment id, or 0 if there are none.");
  add("SegmentMax", Segment<Combiner::kMax>,
      "The maximum of the rows that share a sorted segment id, or 0 if there are none.");

  op.cost = 4;
  op.inputs = "data: T, indices: Tidx, segment_ids: Tsegmentids";
  op.attrs =
      "T: numeric, Tidx: index = int32, Tsegmentids: index = int32, sparse_gradient: bool = false";
  add("SparseSegmentSum", SparseSegment<Divisor::kNone>,
      "Sums the rows at `indices` by sorted segment id.");
  op.attrs =
      "T: floating, Tidx: index = int32, Tsegmentids: index = int32, sparse_gradient: bool = false";
  add("SparseSegmentMean", SparseSegment<Divisor::kCount>,
      "Averages the rows at `indices` by sorted segment id.");
  add("SparseSegmentSqrtN", SparseSegment<Divisor::kRootOfCount>,
      "Sums the rows at `indices` by sorted segment id, and divides by the root of their number.");

  op.inputs = "data: T, indices: Tidx, segment_ids: Tsegmentids, num_segments: Tnumsegments";
  op.attrs =
      "T: numeric, Tidx: index = int32, Tnumsegments: index = int32, Tsegmentids: index = int32, "
      "sparse_gradient: bool = false";
  add("SparseSegmentSumWithNumSegments", SparseSegment<Divisor::kNone>,
      "SparseSegmentSum with a given number of segments.");
  op.attrs =
      "T: floating, Tidx: index = int32, Tnumsegments: index = int32, Tsegmentids: index = int32, "
      "sparse_gradient: bool = false";
  add("SparseSegmentMeanWithNumSegments", SparseSegment<Divisor::kCount>,
      "SparseSegmentMean with a given number of segments.");
  add("SparseSegmentSqrtNWithNumSegments", SparseSegment<Divisor::kRootOfCount>,
      "SparseSegmentSqrtN with a given number of segments.");
}

}  // namespace coppice
