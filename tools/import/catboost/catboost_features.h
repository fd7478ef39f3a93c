#pragma once

#include <map>
#include <span>
#include <vector>

#include "tools/import/catboost/catboost_model.h"

namespace coppice {

/// The features that a CatBoost model's trees test. First comes one for each column: a number as it
/// is, and for a category the position of its hash among those that one-hot tests ask for. The
/// counters follow. Each is a fixed function of its combination's hash, so its values are worked
/// out here and only looked up in a run.
class CatboostFeatures {
 public:
  /// `columns` are the model's, in the order of the inputs.
  CatboostFeatures(const CatboostModel& model, std::vector<CatboostModel::Column> columns);

  int32_t count() const { return static_cast<int32_t>(columns_.size() + counter_features_.size()); }

  /// Turns a split on the number of a test into one on a feature.
  void Restate(TreeNode& split) const;

  /// The attributes with which `ForestContributions` credits a counter to its categories.
  Attributes Credits() const;

  /// Adds the tables, which all signatures share.
  void AddTables(const Scope& scope);
  /// The matrix of features, from a float32 or string vector for each column.
  Output Compute(const Scope& scope, std::span<const Output> columns) const;

 private:
  /// The counters of one combination, which are neighbours among the features.
  struct Group {
    std::vector<size_t> counters;
    Output keys, rows, values;
    int32_t absent_row = 0;
  };

  int32_t ColumnOf(bool is_category, int32_t index) const;
  void AddTable(const Scope& scope, Group& group) const;
  Output HashOf(const Scope& scope, const CatboostModel::Combination& combination,
                std::span<const Output> values) const;

  const CatboostModel& model_;
  std::vector<CatboostModel::Column> columns_;
  std::map<std::pair<bool, int32_t>, int32_t> column_of_;
  /// For each column, the positions of the hashes that are asked for.
  std::vector<std::map<int32_t, int32_t>> one_hots_;
  std::map<CatboostModel::Combination, Group> groups_;
  std::vector<int32_t> counter_features_;
};

}  // namespace coppice
