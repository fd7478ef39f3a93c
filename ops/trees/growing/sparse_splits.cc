#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/trees/growing/candidates.h"

namespace coppice {
namespace {

/// One number of a sparse summary.
struct Entry {
  int32_t node;
  int32_t dimension;
  int32_t bucket;
  int32_t stat;
  int64_t position;
};

/// The sums that one node has for one bucket.
struct Cell {
  int32_t dimension;
  int32_t bucket;
  GradientPair<float> sum;
};

/// Removes and returns the first items of `list` that agree on `member`.
template <typename T, typename Member>
std::span<T> TakeGroup(std::span<T>& list, Member member) {
  size_t size = 1;
  while (size < list.size() && list[size].*member == list[0].*member) ++size;
  return std::exchange(list, list.subspan(size)).first(size);
}

std::span<Entry> ReadEntries(const Context& context, const SplitSettings& settings,
                             const Shape& shape) {
  RequireRank(context.input(2).shape(), 1, "stats_summary_values");
  const int64_t count = context.input(2).size();
  Require(context.input(1).shape() == Shape{count, 4},
          "stats_summary_indices must have the shape [{}, 4], got {}", count,
          context.input(1).shape());
  const auto entries = context.Scratch<Entry>(count);
  const int32_t* index = context.input(1).values<int32_t>().data();
  for (int64_t i = 0; i < count; ++i, index += 4) {
    Require(settings.first_node <= index[0] && index[0] < settings.end_node,
            "node {} is outside node_id_range, [{}, {})", index[0], settings.first_node,
            settings.end_node);
    for (int axis = 1; axis < 4; ++axis) {
      Require(0 <= index[axis] && index[axis] < shape[axis],
              "the index {} is outside axis {} of the shape {}", index[axis], axis, shape);
    }
    entries[i] = {index[0], index[1], index[2], index[3], i};
  }
  return entries;
}

/// Puts a node's entries in order and pairs them. Of two at one place, the later counts.
void CollectCells(std::span<Entry> entries, std::span<const float> values,
                  std::pmr::vector<Cell>& cells) {
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return std::tuple(entry.dimension, entry.bucket, entry.position);
  });
  cells.clear();
  for (const Entry& entry : entries) {
    if (cells.empty() || cells.back().dimension != entry.dimension ||
        cells.back().bucket != entry.bucket) {
      cells.push_back({entry.dimension, entry.bucket, {}});
    }
    GradientPair<float>& sum = cells.back().sum;
    (entry.stat == 0 ? sum.gradient : sum.hessian) = values[entry.position];
  }
}

/// Unlike the dense scan, this tries missing values on the right first.
bool ScanDimension(std::span<const Cell> cells, int64_t missing_bucket, GradientPair<float> total,
                   const Regularization<float>& penalty, BestSplit<float>& best) {
  GradientPair<float> missing{};
  if (cells.back().bucket == missing_bucket) {
    missing = cells.back().sum;
    cells = cells.first(cells.size() - 1);
  }
  bool changed = false;
  GradientPair<float> up_to{};
  for (const Cell& cell : cells) {
    up_to += cell.sum;
    changed |= TrySplit(cell.bucket, SplitKind::kDefaultRight, up_to, total - up_to, penalty, best);
    changed |= TrySplit(cell.bucket, SplitKind::kDefaultLeft, up_to + missing,
                        total - missing - up_to, penalty, best);
  }
  return changed;
}

void FindSparseSplits(Context& context) {
  const SplitSettings settings(context);
  const Shape shape = ShapeFrom(context.input(3), "stats_summary_shape");
  Require(shape.rank() == 4 && shape[3] == 2,
          "the summary must have the shape [nodes, dimensions, buckets, 2], got {}", shape);
  CandidateList list(context, 1);
  std::pmr::vector<Cell> cells(context.scratch());
  for (auto entries = ReadEntries(context, settings, shape); !entries.empty();) {
    Candidate place{.node = entries[0].node};
    CollectCells(TakeGroup(entries, &Entry::node), context.input(2).values<float>(), cells);
    GradientPair<float> total{};
    for (const Cell& cell : cells) {
      if (cell.dimension == cells[0].dimension) total += cell.sum;
    }
    if (total.hessian < settings.min_node_weight) continue;
    BestSplit<float> best;
    for (std::span<const Cell> rest = cells; !rest.empty();) {
      const auto group = TakeGroup(rest, &Cell::dimension);
      if (ScanDimension(group, shape[2] - 1, total, settings.penalty, best))
        place.dimension = group[0].dimension;
    }
    if (best.found()) list.Add(place, best, total, settings);
  }
  list.OutputAll(context);
}

void SparseSplitsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const int64_t logits = node.attr<int64_t>("logits_dimension");
  Require(logits == 1, "logits_dimension must be 1 for a sparse summary, got {}", logits);
  CandidateList::Shapes(node, outputs);
}

}  // namespace

void RegisterSparseSplits(Registry& registry) {
  registry.Add({
      .name = "BoostedTreesSparseCalculateBestFeatureSplit",
      .summary = "The best split for each node that a sparse summary of one logit has entries for.",
      .inputs = "node_id_range: int32, stats_summary_indices: int32, "
                "stats_summary_values: float32, stats_summary_shape: int32, l1: float32, "
                "l2: float32, tree_complexity: float32, min_node_weight: float32",
      .outputs = "node_ids: int32, gains: float32, feature_dimensions: int32, thresholds: int32, "
                 "left_node_contribs: float32, right_node_contribs: float32, "
                 "split_with_default_directions: string",
      .attrs = "logits_dimension: int >= 1, split_type: 'inequality' = 'inequality'",
      .cost = 5,
      .shape = SparseSplitsShape,
      .run = FindSparseSplits,
  });
}

}  // namespace coppice
