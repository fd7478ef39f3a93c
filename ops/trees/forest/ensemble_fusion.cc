// BoostedTreesPredict on an ensemble that can no longer change becomes a ColumnForest.
//
// An Estimator gives its trees buckets of numbers and indicators of ids. Each feature is traced
// back to the number or the id, and its splits are restated as tests of that, so that the steps
// between are never run.

#include <algorithm>
#include <cmath>

#include "ops/trees/ensemble/ensemble.h"
#include "ops/trees/forest/column_forest.h"
#include "ops/trees/forest/encoding.h"
#include "ops/trees/forest/restate.h"
#include "runtime/fail.h"
#include "runtime/run/resource.h"

namespace coppice::forests {
namespace {

/// Equality with a bucket is a range of numbers, which no single split can test.
Origin Trace(Rewriter& rewriter, Output feature, int64_t dimension, bool tests_equality) {
  Origin origin = TraceFeature(rewriter.program(), feature, dimension, Purpose::kFusing);
  if (!origin.buckets || !tests_equality) return origin;
  return {{feature, RowWidth(rewriter.type(feature).shape), dimension}};
}

/// NaN is in bucket 0.
void RestateOnNumber(TreeNode& split, std::span<const float> bounds) {
  const auto bucket = static_cast<int64_t>(split.threshold);
  if (bucket < 0 || bucket >= std::ssize(bounds)) return SendAll(split, bucket >= 0);
  split.threshold = bounds[bucket];
  split.missing_goes_left = true;
}

/// Whether rounding an integer to float32 could change its way at a split.
bool NeedsDoubles(const TreeNode& split) {
  const double bound = split.categories.empty() ? split.threshold : split.categories.back();
  return std::abs(bound) >= 0x1p24 && std::isfinite(bound);
}

/// Has the splits test what their features are made from. With `counting`, a feature that counts an
/// id among several stays one; without, each row is taken to have one id at most.
ForestOnColumns Restated(Forest forest, std::span<const Origin> origins, bool counting) {
  Numbering<Column> columns;
  DType dtype = DType::kFloat32;
  const auto counts = [&](const Origin& origin) {
    return counting && origin.column.width == Column::kSeveralIds;
  };
  std::vector<int32_t> features;
  features.reserve(origins.size());
  for (const Origin& origin : origins) {
    Column column = origin.column;
    if (counts(origin)) column.element = *origin.indicated;
    features.push_back(columns.Of(column));
  }
  ForEachSplit(forest, [&](TreeNode& split) {
    const Origin& origin = origins[split.feature];
    split.feature = features[split.feature];
    if (origin.buckets) return RestateOnNumber(split, origin.buckets->bounds);
    if (origin.indicated && !counts(origin)) RestateOnId(split, *origin.indicated, 0, 1);
    if (NeedsDoubles(split)) dtype = DType::kFloat64;
  });
  forest.feature_count = static_cast<int32_t>(columns.items().size());
  return {FlatForest(EncodeForest(forest)), columns.items(), dtype};
}

Output AddEnsemble(Rewriter& rewriter, const NodeInfo& node, const Ensemble& ensemble) {
  const std::span inputs = std::span(InputsOf(node)).subspan(1);
  Numbering<std::pair<int32_t, int32_t>> dimensions;
  // Nearly every split is on the first dimension of its input.
  std::vector<int32_t> first_dimensions(inputs.size(), -1);
  const auto use = [&](int32_t input, int32_t dimension) {
    Require(input < std::ssize(inputs), "there is no feature {}", input);
    if (dimension == 0 && first_dimensions[input] >= 0) return first_dimensions[input];
    const int64_t width = RowWidth(rewriter.type(inputs[input]).shape);
    Require(width == Shape::kUnknown || dimension < width, "there is no dimension {}", dimension);
    const int32_t feature = dimensions.Of({input, dimension});
    if (dimension == 0) first_dimensions[input] = feature;
    return feature;
  };
  Forest forest = ToForest(ensemble, node.attr<int64_t>("logits_dimension"), use);
  const auto& used = dimensions.items();

  std::vector<bool> tests_equality(used.size());
  ForEachSplit(forest, [&](const TreeNode& split) {
    if (IsSetTest(split.test)) tests_equality[split.feature] = true;
  });
  std::vector<Origin> origins;
  std::vector<bool> is_read(inputs.size());
  for (size_t i = 0; i < used.size(); ++i) {
    origins.push_back(Trace(rewriter, inputs[used[i].first], used[i].second, tests_equality[i]));
    is_read[used[i].first] = true;
  }
  std::optional<ForestOnColumns> counting;
  const auto has_several = [](const Origin& of) { return of.column.width == Column::kSeveralIds; };
  if (std::ranges::any_of(origins, has_several)) counting = Restated(forest, origins, true);
  ForestOnColumns usual = Restated(std::move(forest), origins, false);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!is_read[i]) usual.columns.push_back(Trace(rewriter, inputs[i], 0, false).column);
  }
  return AddColumnForest(rewriter, std::move(usual), std::move(counting));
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
