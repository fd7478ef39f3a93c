#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "coppice/op.h"
#include "ops/trees/growing/row_gradients.h"

namespace coppice {
namespace {

constexpr std::string_view kAttrs = "max_splits: int >= 1, num_buckets: int >= 1";

void AggregateStats(Context& context, HistogramSize size) {
  const RowGradients rows(context, size);
  const Tensor& feature = context.input(3);
  RequireRows(feature.shape(), 2, rows.rows(), "feature");
  const int64_t dimensions = feature.dim(1);
  const auto summary =
      context.Allocate<float>(0, {size.nodes, dimensions, size.buckets + 1, rows.stats});
  if (summary.empty()) return;
  const auto sums = context.Scratch<double>(std::ssize(summary));
  std::ranges::fill(sums, 0.);
  const int32_t* next = feature.values<int32_t>().data();
  for (int64_t row = 0; row < rows.rows(); ++row) {
    if (row % 1024 == 0) context.CheckInterrupt();
    int64_t first_cell = rows.NodeOf(row) * dimensions * (size.buckets + 1);
    for (int64_t i = 0; i < dimensions; ++i, ++next, first_cell += size.buckets + 1) {
      Require(-1 <= *next && *next <= size.buckets, "buckets must be in [-1, {}], got {}",
              size.buckets, *next);
      rows.AddTo(&sums[(first_cell + (*next < 0 ? size.buckets : *next)) * rows.stats], row);
    }
  }
  std::ranges::copy(sums, summary.begin());
}

void AggregateShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const HistogramSize size(node);
  const int64_t stats = StatCount(node);
  RequireRows(node.input(3).shape, 2, node.input(0).shape[0], "feature");
  outputs[0].shape = {size.nodes, node.input(3).shape[1], size.buckets + 1, stats};
}

/// Hands out the buckets of a sparse feature, for each row in the order of the dimensions.
class SparseFeature {
 public:
  SparseFeature(const Context& context, int64_t rows, int64_t missing)
      : indices_(context.input(3).values<int32_t>()),
        buckets_(context.input(4).values<int32_t>()),
        next_(context.Scratch<int64_t>(rows)),
        missing_(static_cast<int32_t>(missing)) {
    RequireRank(context.input(4).shape(), 1, "feature_values");
    const int64_t entries = std::ssize(buckets_);
    Require(context.input(3).shape() == Shape{entries, 2},
            "feature_indices must have the shape [{}, 2], got {}", entries,
            context.input(3).shape());
    const Shape shape = ShapeFrom(context.input(5), "feature_shape");
    RequireRows(shape, 2, rows, "the feature");
    dimensions_ = shape[1];
    std::ranges::fill(next_, entries);
    for (int64_t i = entries - 1; i >= 0; --i) {
      const auto [row, dimension] = Place(i);
      Require(0 <= row && row < rows && 0 <= dimension && dimension < dimensions_,
              "the index [{}, {}] is outside the shape {}", row, dimension, shape);
      Require(i == 0 || Place(i - 1) <= Place(i), "feature_indices are out of order at {}", +i);
      Require(0 <= buckets_[i] && buckets_[i] <= missing, "buckets must be in [0, {}], got {}",
              missing, buckets_[i]);
      next_[row] = i;
    }
  }

  int64_t dimensions() const { return dimensions_; }

  /// Calls `take(bucket)` for each entry at a place, or once for the missing bucket.
  template <typename Take>
  void Visit(int64_t row, int64_t dimension, const Take& take) {
    int64_t& next = next_[row];
    const int64_t first = next;
    for (; next < std::ssize(buckets_) && Place(next) == std::pair(row, dimension); ++next)
      take(buckets_[next]);
    if (next == first) take(missing_);
  }

 private:
  std::pair<int64_t, int64_t> Place(int64_t entry) const {
    return {indices_[2 * entry], indices_[2 * entry + 1]};
  }

  std::span<const int32_t> indices_;
  std::span<const int32_t> buckets_;
  /// Each row's first entry that has not been visited.
  std::span<int64_t> next_;
  int32_t missing_;
  int64_t dimensions_ = 0;
};

/// Builds a sparse summary from the histograms of one node and dimension after another.
class SparseSummary {
 public:
  SparseSummary(const Context& context, int64_t buckets, int64_t stats)
      : stats_(stats),
        sums_(buckets * stats, context.scratch()),
        is_used_(buckets, false, context.scratch()),
        used_(context.scratch()),
        indices_(context.scratch()),
        values_(context.scratch()) {}

  float* Cell(int32_t bucket) {
    if (!is_used_[bucket]) used_.push_back(bucket);
    is_used_[bucket] = true;
    return &sums_[bucket * stats_];
  }

  /// Lists the cells that were asked for, and clears them for the next histogram.
  void FinishHistogram(int32_t node, int32_t dimension) {
    std::ranges::sort(used_);
    for (const int32_t bucket : used_) {
      is_used_[bucket] = false;
      for (int32_t stat = 0; stat < stats_; ++stat) {
        indices_.insert(indices_.end(), {node, dimension, bucket, stat});
        values_.push_back(std::exchange(sums_[bucket * stats_ + stat], 0.F));
      }
    }
    used_.clear();
  }

  void Output(Context& context) const {
    std::ranges::copy(indices_, context.Allocate<int32_t>(0, {std::ssize(values_), 4}).begin());
    std::ranges::copy(values_, context.Allocate<float>(1, {std::ssize(values_)}).begin());
  }

 private:
  int64_t stats_;
  std::pmr::vector<float> sums_;
  std::pmr::vector<bool> is_used_;
  std::pmr::vector<int32_t> used_;
  std::pmr::vector<int32_t> indices_;
  std::pmr::vector<float> values_;
};

void SparseAggregateStats(Context& context, HistogramSize size) {
  const RowGradients rows(context, size);
  SparseFeature feature(context, rows.rows(), size.buckets);
  const std::array shape = {size.nodes, feature.dimensions(), size.buckets + 1, rows.stats};
  std::ranges::copy(shape, context.Allocate<int32_t>(2, {std::ssize(shape)}).begin());

  const bool any_cells = rows.rows() > 0 && rows.stats > 0;
  SparseSummary summary(context, any_cells ? size.buckets + 1 : 0, rows.stats);
  const auto by_node = context.Scratch<std::pair<int64_t, int64_t>>(any_cells ? rows.rows() : 0);
  for (int64_t row = 0; row < std::ssize(by_node); ++row) by_node[row] = {rows.NodeOf(row), row};
  std::ranges::sort(by_node);
  for (auto begin = by_node.begin(), end = begin; begin != by_node.end(); begin = end) {
    while (end != by_node.end() && end->first == begin->first) ++end;
    for (int32_t dimension = 0; dimension < feature.dimensions(); ++dimension) {
      context.CheckInterrupt();
      for (auto at = begin; at != end; ++at) {
        const int64_t row = at->second;
        feature.Visit(row, dimension,
                      [&](int32_t bucket) { rows.AddTo(summary.Cell(bucket), row); });
      }
      summary.FinishHistogram(static_cast<int32_t>(begin->first), dimension);
    }
  }
  summary.Output(context);
}

void SparseAggregateShape(const NodeInfo& node, std::span<ValueType> outputs) {
  StatCount(node);
  outputs[0].shape = {Shape::kUnknown, 4};
  outputs[1].shape = {Shape::kUnknown};
  outputs[2].shape = {4};
}

}  // namespace

void RegisterAggregateStats(Registry& registry) {
  registry.Add({
      .name = "BoostedTreesAggregateStats",
      .summary = "The sums of gradients and of hessians by node, dimension and bucket, with a last "
                 "bucket for missing values.",
      .inputs = "node_ids: int32, gradients: float32, hessians: float32, feature: int32",
      .outputs = "stats_summary: float32",
      .attrs = kAttrs,
      .cost = 2,
      .shape = AggregateShape,
      .kernel = WithHistogramSize<AggregateStats>,
  });
  registry.Add({
      .name = "BoostedTreesSparseAggregateStats",
      .summary = "As BoostedTreesAggregateStats, from a sparse feature to a sparse summary.",
      .inputs = "node_ids: int32, gradients: float32, hessians: float32, feature_indices: int32, "
                "feature_values: int32, feature_shape: int32",
      .outputs =
          "stats_summary_indices: int32, stats_summary_values: float32, stats_summary_shape: int32",
      .attrs = kAttrs,
      .cost = 20,
      .shape = SparseAggregateShape,
      .kernel = WithHistogramSize<SparseAggregateStats>,
  });
}

}  // namespace coppice
