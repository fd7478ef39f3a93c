#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ops/trees/forest/origin.h"
#include "tools/inspect/lineage.h"

namespace coppice {

/// Element `element` of each row of one of a graph's tensors.
struct Place {
  auto operator<=>(const Place&) const = default;

  Output tensor;
  int64_t element = 0;
};

/// One of a forest's features, in the terms of its user.
struct ForestFeature {
  std::string name;
  /// What the trees test.
  Place place;
  /// The user's columns that it is made from, unless those are many. An element of -1 stands for
  /// all of a row's values.
  std::vector<Place> sources = {};
  /// The labels of a categorical feature's codes.
  std::map<int64_t, std::string> labels = {};
  /// For a one-hot feature, the label that makes it 1.
  std::optional<std::string> indicates = {};
  /// Whether the trees test the codes of `labels` themselves.
  bool is_code = false;
  /// Whether it is what training counted for the categories of its sources.
  bool is_counter = false;
  /// Whether the graph computes it from its sources, so that it may not be in their units.
  bool is_computed = false;
  DType dtype = DType::kNone;
  /// What the trees get in place of a missing value, unless they cannot tell one.
  std::optional<double> when_missing = {};

  /// What turns a number into the bucket that the trees test, and where that number is.
  std::optional<forests::Origin::Buckets> buckets = {};
  std::optional<Place> bucketed = {};
};

/// Features of one name, such as the one-hot ones of a column, count as one.
struct FeatureGroups {
  std::vector<int64_t> of_feature;
  std::vector<size_t> first_features;
};
FeatureGroups GroupFeatures(std::span<const ForestFeature> features);

/// What the features in these places are to a user of the lineage's signature.
std::vector<ForestFeature> DescribeFeatures(const Session& session, const Lineage& lineage,
                                            std::span<const Place> places);

}  // namespace coppice
