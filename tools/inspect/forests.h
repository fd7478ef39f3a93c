#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/trees/forest/forest.h"
#include "tools/inspect/features.h"

namespace coppice {

/// The test that sends a row left, in a user's terms.
struct SplitTest {
  std::string subject;
  /// Such as "<=", "in" or "is not". The page knows the opposite of each.
  std::string_view relation;
  /// A threshold or a label, if the relation takes one.
  std::string operand = {};
  /// For "in", the codes of the categories.
  std::vector<int32_t> codes = {};
};

/// A forest within a graph, whatever its origin. A split's `values` are those of the leaf that it
/// replaced if that is known, and otherwise the mean of its children's.
struct FoundForest {
  /// The node that gives its margins, and the one that gives its contributions.
  int node = 0;
  std::optional<int> contributions;
  Forest forest;
  std::vector<ForestFeature> features;

  SplitTest TestOf(const TreeNode& split) const;
  /// That test in a line, such as "age <= 30" or "city in {Oslo, Rome}".
  std::string DescribeSplit(const TreeNode& split) const;
  /// Whether that speaks of labels, not of a number.
  bool TestsLabels(const TreeNode& split) const;
};

/// The forests that a signature uses.
std::vector<FoundForest> FindForests(const Session& session, const Lineage& lineage);

/// Those of all signatures, once each, with the best names that any gives their features.
std::vector<FoundForest> FindAllForests(const Session& session);

}  // namespace coppice
