#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coppice/graph.h"
#include "ops/trees/forest/forest.h"

namespace coppice {

/// How margins become predictions.
enum class Link : uint8_t { kIdentity, kSigmoid, kSoftmax, kExp, kSoftplus, kStep, kSignedSquare };

struct Feature {
  std::string name;
  /// For a categorical feature that has them, the strings or float64s whose positions the trees
  /// test. Any other value counts as missing.
  std::optional<Tensor> labels = {};
};

/// A forest with all that is needed to score raw columns.
struct ForestModel {
  Forest forest;
  /// Empty if they have no names.
  std::vector<Feature> features;
  /// The type in which the source compares features.
  DType precision = DType::kFloat32;
  /// A value that stands for a missing one, as NaN does.
  std::optional<double> missing;

  Link link = Link::kIdentity;
  /// What margins are multiplied by before the link.
  float link_scale = 1;
  /// If a classifier has these, it also gives the likeliest as `label`.
  std::vector<std::string> class_labels;
  std::string source;
};

// Each signature gives `prediction`, `margin`, `leaves` and, if the trees have covers,
// `contributions`.

/// A graph whose signature `predict` takes a float32 matrix, `features`. Its variants take that as
/// float64 and, if the features have names, an input for each.
Graph MatrixGraph(const ForestModel& model);

/// A graph whose signature `predict` takes an input for each feature.
Graph ColumnGraph(const ForestModel& model);

}  // namespace coppice
