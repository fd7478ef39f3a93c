#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace coppice {

/// What a LightGBM file tells of one of its features.
struct ColumnClues {
  bool is_categorical = false;
  /// The fewest labels that its values could be the codes of; none if they cannot be codes.
  std::optional<int64_t> least_labels;
};

/// The lists of labels that a column may have.
struct LabelChoices {
  bool operator==(const LabelChoices&) const = default;

  std::vector<size_t> lists = {};
  bool may_have_none = false;
};

/// LightGBM lists the labels of a DataFrame's category columns in order, but not which columns
/// those were: an ordered one is a numeric feature, and a categorical feature may have been plain
/// numbers. Returns what fits each column, given the lists' sizes, or nothing if nothing does.
std::vector<LabelChoices> FindLabelColumns(std::span<const ColumnClues> columns,
                                           std::span<const int64_t> list_sizes);

}  // namespace coppice
