// BoostedTreesPredict on an ensemble that can no longer change becomes a ColumnForest.
//
// An Estimator gives its trees buckets of numbers and indicators of ids. Each feature is traced
// back to the number or the id, and its splits are restated as tests of that, so that the steps
// between are never run.

#include <algorithm>
#include <limits>
#include <map>

#include "ops/array/views.h"
#include "ops/trees/ensemble/ensemble.h"
#include "ops/trees/forest/column_forest.h"
#include "ops/trees/forest/encoding.h"
#include "ops/trees/forest/walk.h"
#include "runtime/fail.h"
#include "runtime/run/resource.h"

namespace coppice::forests {
namespace {

using Test = TreeNode::Test;

/// What one of the ensemble's features is made from. With neither of the last two, it is the
/// column.
struct Origin {
  Column column;
  /// It is the column's bucket among these, which rise.
  std::optional<std::span<const float>> boundaries = {};
  /// It is 1 where the column has this value, and 0 elsewhere.
  std::optional<int32_t> indicated = {};
};

bool IsLastAxis(const NodeInfo& node, const Shape& shape) {
  const auto axis = node.attr<int64_t>("axis");
  return axis == -1 || (shape.has_rank() && axis == shape.rank() - 1);
}

/// Goes back through the nodes that only move a column's elements and cannot fail.
Column SkipMoves(const Rewriter& rewriter, Column column) {
  for (;;) {
    column.tensor = SkipViews(ProgramOf(rewriter.Producer(column.tensor)), column.tensor);
    const auto unpack = rewriter.Producer(column.tensor, "Unpack");
    if (!unpack) return column;
    const Shape& packed = unpack->input(0).shape;
    const int64_t count = unpack->output_count();
    if (packed.rank() < 1 || packed.back() != count || !IsLastAxis(*unpack, packed) ||
        column.width > std::numeric_limits<int32_t>::max())
      return column;
    column = {InputsOf(*unpack)[0], column.width * count,
              column.element * count + column.tensor.index};
  }
}

std::optional<Origin> TraceBuckets(const Rewriter& rewriter, Column column) {
  const auto bucketize = rewriter.Producer(column.tensor, "BoostedTreesBucketize");
  if (!bucketize) return std::nullopt;
  const int index = column.tensor.index;
  const Tensor* given = bucketize->constant(bucketize->output_count() + index);
  if (given == nullptr || bucketize->input(index).shape.rank() != 1) return std::nullopt;
  const auto boundaries = given->values<float>();
  if (std::ranges::adjacent_find(boundaries, [](float a, float b) { return !(a <= b); }) !=
      boundaries.end())
    return std::nullopt;
  column.tensor = InputsOf(*bucketize)[index];
  return Origin{.column = SkipMoves(rewriter, column), .boundaries = boundaries};
}

bool IsScalar(const Tensor* tensor, int32_t value) {
  return tensor != nullptr &&
         (*tensor == Tensor::Scalar(static_cast<float>(value)) ||
          *tensor == Tensor::Scalar(value) || *tensor == Tensor::Scalar(int64_t{value}));
}

std::optional<Origin> TraceIndicator(const Rewriter& rewriter, Column column) {
  // No cast changes 0 or 1.
  while (const auto cast = rewriter.Producer(column.tensor, "Cast"))
    column = SkipMoves(rewriter, {InputsOf(*cast)[0], column.width, column.element});
  const auto one_hot = rewriter.Producer(column.tensor, "OneHot");
  if (!one_hot || !IsLastAxis(*one_hot, one_hot->output(0).shape) ||
      SizeOf(one_hot->input(0).dtype) == 1 || !IsScalar(one_hot->constant(2), 1) ||
      !IsScalar(one_hot->constant(3), 0))
    return std::nullopt;
  const int64_t depth = one_hot->output(0).shape.back();
  if (depth <= 0 || column.width % depth != 0) return std::nullopt;
  const Column ids = {InputsOf(*one_hot)[0], column.width / depth, column.element / depth};
  return Origin{.column = SkipMoves(rewriter, ids),
                .indicated = static_cast<int32_t>(column.element % depth)};
}

/// Equality with a bucket is a range of numbers, which no single split can test.
Origin Trace(const Rewriter& rewriter, Output feature, int64_t dimension, bool tests_equality) {
  const Shape& shape = rewriter.type(feature).shape;
  const int64_t width = RowWidth(shape);
  if (dimension >= width) return {{feature, Shape::kUnknown, dimension}};
  const Column column = SkipMoves(rewriter, {feature, width, dimension});
  if (const auto origin = TraceIndicator(rewriter, column)) return *origin;
  if (const auto origin = TraceBuckets(rewriter, column); origin && !tests_equality) return *origin;
  return {column};
}

void SendAll(TreeNode& split, bool left) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  split.test = left ? Test::kLessOrEqual : Test::kLess;
  split.threshold = left ? kInfinity : -kInfinity;
  split.missing_goes_left = left;
  split.categories.clear();
}

/// NaN is in bucket 0, and the last boundary bounds nothing.
void RestateOnNumber(TreeNode& split, std::span<const float> boundaries) {
  const auto bucket = static_cast<int64_t>(split.threshold);
  if (bucket < 0 || bucket >= std::ssize(boundaries) - 1) return SendAll(split, bucket >= 0);
  split.threshold = boundaries[bucket];
  split.missing_goes_left = true;
}

void RestateOnId(TreeNode& split, int32_t id) {
  const bool others_go_left = GoesLeft(split, 0);
  if (others_go_left == GoesLeft(split, 1)) return SendAll(split, others_go_left);
  if (others_go_left) std::swap(split.left, split.right);
  split.test = Test::kInSet;
  split.categories = {id};
}

/// Whether rounding an integer to float32 could change its way at a split.
bool NeedsDoubles(const TreeNode& split) {
  const double bound = split.categories.empty() ? split.threshold : split.categories.back();
  return std::abs(bound) >= 0x1p24 && std::isfinite(bound);
}

template <typename Visit>
void ForEachSplit(Forest& forest, const Visit& visit) {
  for (Tree& tree : forest.trees) {
    for (TreeNode& node : tree.nodes) {
      if (!node.is_leaf()) visit(node);
    }
  }
}

/// The position of `item` in `list`, to which it is added if it is new.
template <typename T>
int32_t Intern(const T& item, std::vector<T>& list, std::map<T, int32_t>& positions) {
  const auto [entry, is_new] = positions.try_emplace(item, list.size());
  if (is_new) list.push_back(item);
  return entry->second;
}

Output AddEnsemble(Rewriter& rewriter, const NodeInfo& node, const Ensemble& ensemble) {
  const std::span inputs = std::span(InputsOf(node)).subspan(1);
  using Dimension = std::pair<int32_t, int32_t>;
  std::vector<Dimension> used;
  std::map<Dimension, int32_t> used_at;
  const auto use = [&](int32_t input, int32_t dimension) {
    Require(input < std::ssize(inputs), "there is no feature {}", input);
    const int64_t width = RowWidth(rewriter.type(inputs[input]).shape);
    Require(width == Shape::kUnknown || dimension < width, "there is no dimension {}", dimension);
    return Intern({input, dimension}, used, used_at);
  };
  Forest forest = ToForest(ensemble, node.attr<int64_t>("logits_dimension"), use);

  std::vector<bool> tests_equality(used.size());
  ForEachSplit(forest, [&](const TreeNode& split) {
    if (IsSetTest(split.test)) tests_equality[split.feature] = true;
  });
  std::vector<Origin> origins;
  std::vector<int32_t> features;
  std::vector<Column> columns;
  std::map<Column, int32_t> column_at;
  std::vector<bool> is_read(inputs.size());
  for (size_t i = 0; i < used.size(); ++i) {
    origins.push_back(Trace(rewriter, inputs[used[i].first], used[i].second, tests_equality[i]));
    features.push_back(Intern(origins[i].column, columns, column_at));
    is_read[used[i].first] = true;
  }
  forest.feature_count = static_cast<int32_t>(columns.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!is_read[i]) columns.push_back(Trace(rewriter, inputs[i], 0, false).column);
  }

  DType dtype = DType::kFloat32;
  ForEachSplit(forest, [&](TreeNode& split) {
    const Origin& origin = origins[split.feature];
    split.feature = features[split.feature];
    if (origin.boundaries) return RestateOnNumber(split, *origin.boundaries);
    if (origin.indicated) RestateOnId(split, *origin.indicated);
    if (NeedsDoubles(split)) dtype = DType::kFloat64;
  });
  return AddColumnForest(rewriter, FlatForest(EncodeForest(forest)), columns, dtype);
}

Replacement FuseEnsemble(Rewriter& rewriter, const NodeInfo& node) {
  const Resource* resource = FrozenResource(node);
  if (resource == nullptr) return std::nullopt;
  try {
    const auto ensemble = resource->Read<Ensemble>();
    // Without a leaf to compare it with, the attribute could ask for any amount of memory.
    if (ensemble->trees.empty()) return std::nullopt;
    return {{AddEnsemble(rewriter, node, *ensemble)}};
  } catch (const Error&) {
    // What is wrong with an ensemble is an error only for the rows that come to it.
    return std::nullopt;
  }
}

}  // namespace

void RegisterEnsembleFusion(Registry& registry) {
  AddFusion(registry, "BoostedTreesPredict", FuseEnsemble);
}

}  // namespace coppice::forests
