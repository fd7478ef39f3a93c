#include <algorithm>
#include <cmath>
#include <limits>

#include "coppice/op.h"
#include "ops/common/dispatch.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/sparse/accumulate.h"

namespace coppice {
namespace {

/// What a segment's total is divided by.
enum class Divisor : uint8_t { kNone, kCount, kRootOfCount };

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

template <typename T>
void DivideTotals(const Routes& routes, Divisor divisor, T* totals) {
  const auto ids = routes.targets;
  for (size_t begin = 0, end = 0; begin < ids.size(); begin = end) {
    while (end < ids.size() && ids[end] == ids[begin]) ++end;
    const auto count = static_cast<int64_t>(end - begin);
    if (count == 1) continue;
    const std::span row(totals + ids[begin] * routes.width, routes.width);
    if constexpr (std::is_integral_v<T>) {
      for (T& total : row) total = static_cast<T>(total / count);
    } else {
      const auto by = static_cast<T>(divisor == Divisor::kCount ? count : std::sqrt(count));
      for (T& total : row) total /= by;
    }
  }
}

void ZeroEmptySegments(std::span<const int64_t> ids, Tensor& totals) {
  const size_t row_bytes = totals.byte_size() / totals.dim(0);
  int64_t next = 0;
  for (const int64_t id : ids) {
    if (id > next)
      std::fill_n(totals.mutable_data() + next * row_bytes, (id - next) * row_bytes, std::byte());
    next = id + 1;
  }
}

void ReduceSegments(Context& context, Combiner combiner, Divisor divisor,
                    std::span<const int64_t> ids, const int64_t* sources, int64_t segments) {
  const Tensor& data = context.input(0);
  Tensor& totals = context.Allocate(0, data.shape().With(0, segments));
  if (totals.size() == 0) return;
  const int64_t width = totals.size() / segments;
  StartTotals(combiner, totals);
  if (combiner == Combiner::kMin || combiner == Combiner::kMax) ZeroEmptySegments(ids, totals);

  // A block takes the segments that start within it, whole.
  const auto next_start = [&](int64_t at) -> int64_t {
    if (at == 0 || at == std::ssize(ids)) return at;
    return std::upper_bound(ids.begin() + at, ids.end(), ids[at - 1]) - ids.begin();
  };
  const int64_t block_size = Context::BlockSize(2 + 0.25 * static_cast<double>(width));
  context.ForEachBlock(std::ssize(ids), block_size, [&](Block block) {
    const int64_t begin = next_start(block.begin);
    const Routes routes{ids.subspan(begin, next_start(block.end) - begin),
                        sources == nullptr ? nullptr : sources + begin, width, begin};
    Accumulate(context, combiner, data, routes, totals);
    if (divisor == Divisor::kNone) return;
    Dispatch(Numbers(), data.dtype(),
             [&]<typename T>() { DivideTotals(routes, divisor, MutableElementsAs<T>(totals)); });
  });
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
