#include "ops/trees/forest/sets.h"

#include <array>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include "ops/common/string_index.h"

namespace coppice::forests {
namespace {

template <typename T, size_t Size>
std::string_view BytesOf(std::span<const T, Size> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

void MakeSlots(std::span<const Split> sets, size_t members, CategoryFeature& feature) {
  size_t end = 0;
  for (const Split& set : sets) {
    if (!set.categories.empty())
      end = std::max(end, static_cast<size_t>(set.categories.back()) + 1);
  }
  // Skipping the search is worth some empty slots.
  if (end <= 1024 + 4 * members) {
    feature.direct_count = end;
    return;
  }
  std::vector<uint32_t>& known = feature.searched;
  for (const Split& set : sets)
    known.insert(known.end(), set.categories.begin(), set.categories.end());
  std::ranges::sort(known);
  known.erase(std::unique(known.begin(), known.end()), known.end());
}

/// Calls `visit(slot, index of a word, bit)` for each slot that each set sends left.
template <typename Visitor>
void ForEachMember(std::span<const Split> sets, const CategoryFeature& feature,
                   const Visitor& visit) {
  for (size_t i = 0; i < sets.size(); ++i) {
    const size_t index = i / CategoryFeature::kWordBits;
    const uint64_t bit = uint64_t{1} << (i % CategoryFeature::kWordBits);
    if (sets[i].missing_goes_left) visit(CategoryFeature::kMissingSlot, index, bit);
    // If zero is missing, category 0 is still reached by a value such as 0.5.
    for (const int32_t category : sets[i].categories)
      visit(feature.SlotOf(category + 0.5), index, bit);
  }
}

void ListSomeWords(std::span<const Split> sets, CategoryFeature& feature) {
  const size_t slots = feature.slot_count();
  // A slot meets its words in order, so it need only remember the last.
  std::vector<size_t> last(slots, SIZE_MAX);
  feature.starts.resize(slots + 1);
  ForEachMember(sets, feature, [&](size_t slot, size_t index, uint64_t /*bit*/) {
    if (std::exchange(last[slot], index) != index) ++feature.starts[slot];
  });
  std::partial_sum(feature.starts.begin(), feature.starts.end(), feature.starts.begin());
  feature.words.resize(feature.starts.back());
  feature.indices.resize(feature.starts.back());
  last.assign(slots, SIZE_MAX);
  ForEachMember(sets, feature, [&](size_t slot, size_t index, uint64_t bit) {
    if (std::exchange(last[slot], index) != index) feature.indices[--feature.starts[slot]] = index;
    feature.words[feature.starts[slot]] |= bit;
  });
}

CategoryFeature IndexSets(std::span<const Split> sets, size_t first_set) {
  CategoryFeature feature = {sets[0].feature, sets[0].test, sets[0].zero_is_missing, first_set,
                             sets.size()};
  size_t members = 0;
  for (const Split& set : sets) members += set.categories.size();
  MakeSlots(sets, members, feature);
  const size_t width = feature.word_count();
  if (feature.slot_count() * width > 4096 + 4 * members) {
    ListSomeWords(sets, feature);
    return feature;
  }
  feature.words.resize(feature.slot_count() * width);
  ForEachMember(sets, feature, [&](size_t slot, size_t index, uint64_t bit) {
    feature.words[slot * width + index] |= bit;
  });
  return feature;
}

}  // namespace

ForestSets::ForestSets(const FlatForest& forest) {
  if (!forest.has_sets()) return;
  struct Group {
    std::vector<Split> sets;
    std::vector<uint32_t> ids;
  };
  std::map<std::tuple<int32_t, TreeNode::Test, bool>, Group> groups;
  StringIndex ids;
  std::string name;
  for (int32_t i = 0; i < forest.split_count(); ++i) {
    const Split split = forest.split(i);
    if (!IsSetTest(split.test)) continue;
    const std::array<int32_t, 4> head = {split.feature, static_cast<int32_t>(split.test),
                                         split.zero_is_missing, split.missing_goes_left};
    name.assign(BytesOf(std::span(head))).append(BytesOf(split.categories));
    const int64_t known = ids.size();
    numbers.push_back(ids.Insert(name));
    if (ids.size() == known) continue;
    Group& group = groups[{split.feature, split.test, split.zero_is_missing}];
    group.sets.push_back(split);
    group.ids.push_back(numbers.back());
  }
  std::vector<uint32_t> number_of_id(ids.size());
  for (const auto& [source, group] : groups) {
    features.push_back(IndexSets(group.sets, count));
    for (const uint32_t id : group.ids) number_of_id[id] = count++;
  }
  for (uint32_t& number : numbers) number = number_of_id[number];
}

}  // namespace coppice::forests
