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

/// LightGBM lists the labels of a DataFrame's category columns in order, but not which columns
/// those were: an ordered one is a numeric feature, and a categorical feature may have been plain
/// numbers. Returns the column of each list, given their sizes, unless more than one choice fits.
std::optional<std::vector<size_t>> FindLabelColumns(std::span<const ColumnClues> columns,
                                                    std::span<const int64_t> list_sizes);

}  // namespace coppice
