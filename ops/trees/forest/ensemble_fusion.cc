// BoostedTreesPredict on an ensemble that can no longer change becomes a ColumnForest.
//
// An Estimator gives its trees buckets of numbers and indicators of ids. Each feature is traced
// back to the number or the id, and its splits are restated as tests of that, so that the steps
// between are never run.

#include <algorithm>
#include <limits>
#include <map>

#include "ops/trees/ensemble/ensemble.h"
#include "ops/trees/forest/column_forest.h"
#include "ops/trees/forest/encoding.h"
#include "ops/trees/forest/walk.h"
#include "runtime/fail.h"
#include "runtime/run/resource.h"

namespace coppice::forests {
namespace {

using Test = TreeNode::Test;

/// Equality with a bucket is a range of numbers, which no single split can test.
Origin Trace(Rewriter& rewriter, Output feature, int64_t dimension, bool tests_equality) {
  Origin origin = TraceFeature(rewriter.program(), feature, dimension, Purpose::kFusing);
  if (!origin.buckets || !tests_equality) return origin;
  return {{feature, RowWidth(rewriter.type(feature).shape), dimension}};
}

void SendAll(TreeNode& split, bool left) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  split.test = left ? Test::kLessOrEqual : Test::kLess;
  split.threshold = left ? kInfinity : -kInfinity;
  split.missing_goes_left = left;
  split.categories.clear();
}

/// NaN is in bucket 0.
void RestateOnNumber(TreeNode& split, std::span<const float> bounds) {
  const auto bucket = static_cast<int64_t>(split.threshold);
  if (bucket < 0 || bucket >= std::ssize(bounds)) return SendAll(split, bucket >= 0);
  split.threshold = bounds[bucket];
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
    if (origin.buckets) return RestateOnNumber(split, origin.buckets->bounds);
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
