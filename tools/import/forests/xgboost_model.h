#pragma once

// What XGBoost's three formats have in common: JSON, UBJSON, and the binary one from before them.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ops/trees/model/model_graph.h"
#include "tools/import/forests/document.h"
#include "tools/import/import.h"

namespace coppice {

/// Parallel arrays with an entry for each node. A leaf's left child is -1.
struct XgboostTree {
  std::vector<int32_t> left, right, features, default_left;
  /// A split's threshold, or a leaf's value.
  std::vector<float> conditions;
  /// Empty if the file has none.
  std::vector<float> covers;
  /// The value that the root would have as a leaf.
  float root_weight = 0;
  /// The categories that go right, for the nodes that test them.
  std::map<int32_t, std::vector<int32_t>> sets;
  /// If leaves are wider than 1, their values are in these rows: a node's own in older files, and
  /// the one that `right` names in newer ones.
  int32_t width = 1;
  std::vector<float> vectors;
  bool vectors_are_by_leaf = false;
};

struct XgboostModel {
  /// Major, minor and patch. The binary format has no patch, and before 1.0 it has only zeros.
  std::vector<int32_t> version;
  std::string objective;
  /// One for all outputs, or one for each.
  std::vector<float> base_scores;
  int32_t feature_count = 0;
  int32_t output_count = 1;
  std::vector<Feature> features;
  std::map<std::string, std::string, std::less<>> attributes;

  /// For gblinear, a row for each feature and then one of biases.
  std::optional<std::vector<float>> linear_weights;

  /// The output of each tree.
  std::vector<int32_t> tree_outputs;
  /// It reads from the file, which must outlive it.
  std::function<XgboostTree(size_t index)> read_tree;
  /// For DART, the weight of each tree.
  std::vector<float> tree_weights;
  /// From 2.0 on, where each round starts among the trees, and where the last ends.
  std::vector<int32_t> round_starts;
  /// From 1.6 on, how many trees a round grows for each output.
  std::optional<int32_t> parallel_trees;

  bool IsBefore(const std::vector<int32_t>& release) const { return version < release; }
};

XgboostModel ReadXgboostDocument(const Document& root);

bool IsXgboostBinary(std::string_view bytes);
XgboostModel ReadXgboostBinary(std::string_view bytes);

/// What XGBoost's scikit-learn classes saved of a setting, which they did until 2.0.
std::optional<double> WrapperSetting(const XgboostModel& model, std::string_view name);

/// How many of the trees to use, given early stopping and --trees.
size_t TreesToUse(const XgboostModel& model, const ImportOptions& options);

}  // namespace coppice
