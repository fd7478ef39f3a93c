#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ops/trees/forest/forest.h"
#include "tools/inspect/lineage.h"

namespace coppice {

/// One of a forest's features, in the terms of its user.
struct ForestFeature {
  std::string name;
  /// The trees test column `column` of this tensor.
  Output tensor;
  int column = 0;
  /// The input that it is made from, if that is a single one.
  std::optional<Output> source = {};
  /// The labels of a categorical feature's codes.
  std::map<int64_t, std::string> labels = {};
  /// For a one-hot feature, the label that makes it 1.
  std::optional<std::string> indicates = {};
  /// Whether the trees test the codes of `labels` themselves.
  bool is_code = false;

  /// What turns a number into the bucket that the trees test.
  struct Buckets {
    /// The number is column `column` of this tensor.
    Output input;
    int column = 0;
    /// Where each bucket ends, but for the last, which has no end.
    std::vector<float> bounds = {};
    bool includes_bound = true;
  };
  std::optional<Buckets> buckets = {};
};

/// A forest within a graph, whatever its origin. A split's `values` are those of the leaf that it
/// replaced if that is known, and otherwise the mean of its children's.
struct FoundForest {
  /// The node that gives its margins, and the one that gives its contributions.
  int node = 0;
  std::optional<int> contributions;
  Forest forest;
  std::vector<ForestFeature> features;

  /// The test that sends a row left, such as "age <= 30" or "city in {Oslo, Rome}".
  std::string DescribeSplit(const TreeNode& split) const;
  /// Whether that speaks of labels, not of a number.
  bool TestsLabels(const TreeNode& split) const;
};

/// The forests that a signature uses.
std::vector<FoundForest> FindForests(const Session& session, const Lineage& lineage);

/// Those of all signatures, once each, with the best names that any gives their features.
std::vector<FoundForest> FindAllForests(const Session& session);

}  // namespace coppice
