#include "tools/import/forests/label_columns.h"

#include <algorithm>

namespace coppice {
namespace {

constexpr size_t kMostPairs = size_t{1} << 26U;

/// Counts, up to two, the ways to give the lists to columns in order.
class Matching {
 public:
  Matching(std::span<const ColumnClues> columns, std::span<const int64_t> sizes,
           bool categorical_needs_list)
      : columns_(columns),
        sizes_(sizes),
        ways_(columns.size() + 1, std::vector<uint8_t>(sizes.size() + 1)) {
    ways_.back().back() = 1;
    for (size_t column = columns.size(); column-- > 0;) {
      const bool may_skip = !categorical_needs_list || !columns[column].is_categorical;
      for (size_t list = 0; list <= sizes.size(); ++list) {
        const int skipping = may_skip ? ways_[column + 1][list] : 0;
        ways_[column][list] = std::min(2, skipping + WaysTaking(column, list));
      }
    }
  }

  int ways() const { return ways_[0][0]; }

  std::vector<size_t> FirstWay() const {
    std::vector<size_t> chosen;
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (WaysTaking(column, chosen.size()) > 0) chosen.push_back(column);
    }
    return chosen;
  }

 private:
  int WaysTaking(size_t column, size_t list) const {
    const std::optional<int64_t>& least = columns_[column].least_labels;
    const bool fits = list < sizes_.size() && least && *least <= sizes_[list];
    return fits ? ways_[column + 1][list + 1] : 0;
  }

  std::span<const ColumnClues> columns_;
  std::span<const int64_t> sizes_;
  /// For the columns and the lists from these on.
  std::vector<std::vector<uint8_t>> ways_;
};

}  // namespace

std::optional<std::vector<size_t>> FindLabelColumns(std::span<const ColumnClues> columns,
                                                    std::span<const int64_t> list_sizes) {
  if ((columns.size() + 1) * (list_sizes.size() + 1) > kMostPairs) return std::nullopt;
  // By default, LightGBM's categorical features are just the unordered category columns.
  for (const bool is_default : {true, false}) {
    const Matching matching(columns, list_sizes, is_default);
    if (matching.ways() == 1) return matching.FirstWay();
    if (matching.ways() > 1) break;
  }
  return std::nullopt;
}

}  // namespace coppice
