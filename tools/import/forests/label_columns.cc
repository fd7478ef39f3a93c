#include "tools/import/forests/label_columns.h"

#include <set>
#include <utility>

namespace coppice {
namespace {

constexpr size_t kMostPairs = size_t{1} << 26U;

/// The ways to give the lists to columns in order.
class Matching {
 public:
  Matching(std::span<const ColumnClues> columns, std::span<const int64_t> sizes,
           bool categorical_needs_list)
      : columns_(columns),
        sizes_(sizes),
        categorical_needs_list_(categorical_needs_list),
        can_end_(columns.size() + 1, std::vector<bool>(sizes.size() + 1)) {
    can_end_.back().back() = true;
    for (size_t column = columns.size(); column-- > 0;) {
      for (size_t list = 0; list <= sizes.size(); ++list)
        can_end_[column][list] = CanSkip(column, list) || CanTake(column, list);
    }
  }

  bool exists() const { return can_end_[0][0]; }

  std::vector<LabelChoices> Choices() const {
    std::vector<LabelChoices> choices(columns_.size());
    // The lists that may be next when a column's turn comes.
    std::set<size_t> next = {0};
    for (size_t column = 0; column < columns_.size(); ++column) {
      for (const size_t list : std::exchange(next, {})) {
        if (CanSkip(column, list)) {
          choices[column].may_have_none = true;
          next.insert(list);
        }
        if (CanTake(column, list)) {
          choices[column].lists.push_back(list);
          next.insert(list + 1);
        }
      }
    }
    return choices;
  }

 private:
  bool CanSkip(size_t column, size_t list) const {
    return !(categorical_needs_list_ && columns_[column].is_categorical) &&
           can_end_[column + 1][list];
  }

  bool CanTake(size_t column, size_t list) const {
    const std::optional<int64_t>& least = columns_[column].least_labels;
    return list < sizes_.size() && least && *least <= sizes_[list] &&
           can_end_[column + 1][list + 1];
  }

  std::span<const ColumnClues> columns_;
  std::span<const int64_t> sizes_;
  bool categorical_needs_list_;
  /// Whether the columns from this one on can take just the lists from this one on.
  std::vector<std::vector<bool>> can_end_;
};

}  // namespace

std::vector<LabelChoices> FindLabelColumns(std::span<const ColumnClues> columns,
                                           std::span<const int64_t> list_sizes) {
  if ((columns.size() + 1) * (list_sizes.size() + 1) > kMostPairs) return {};
  // By default, LightGBM's categorical features are just the unordered category columns.
  for (const bool is_default : {true, false}) {
    const Matching matching(columns, list_sizes, is_default);
    if (matching.exists()) return matching.Choices();
  }
  return {};
}

}  // namespace coppice
