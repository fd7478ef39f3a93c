#include "ops/trees/forest/channels.h"

#include <array>
#include <map>
#include <numeric>
#include <string>
#include <tuple>

#include "ops/common/string_index.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

constexpr size_t kMaxChannels = size_t{1} << 24U;

template <typename T, size_t Size>
std::string_view BytesOf(std::span<const T, Size> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

ByteTest MakeTest(size_t channel, size_t level) {
  if (channel >= kMaxChannels)
    Fail(ErrorCode::kUnsupported, "the forest has too many different features and sets");
  return {static_cast<uint8_t>(level), static_cast<uint32_t>(channel)};
}

struct Cut {
  /// Twice the feature, plus 1 if zero is missing.
  uint32_t source;
  int32_t id;
  int64_t key;
};

void AddScale(std::span<const Cut> cuts, Channels& channels) {
  constexpr size_t kGroup = Scale::kGroup;
  channels.scales.push_back({static_cast<int32_t>(cuts[0].source / 2), cuts[0].source % 2 != 0,
                             static_cast<uint8_t>(cuts.size()), channels.cuts.size()});
  const auto add = [&](size_t i) {
    channels.cuts.push_back(i < cuts.size() ? cuts[i].key : KeyList::kPadding);
  };
  for (size_t group = 1; group <= kGroup; ++group) add(group * kGroup - 1);
  for (size_t i = 0; i < (cuts.size() / kGroup + 1) * kGroup; ++i) add(i);
}

void AddScales(const FlatForest& forest, Channels& channels) {
  // Most splits repeat another's cut, so this sorts only the different ones.
  StringIndex ids;
  std::vector<Cut> cuts;
  std::vector<int32_t> id_of_split(forest.split_count());
  for (int32_t i = 0; i < forest.split_count(); ++i) {
    const Split split = forest.split(i);
    if (IsSetTest(split.test)) continue;
    const uint32_t source = 2U * split.feature + (split.zero_is_missing ? 1 : 0);
    const int64_t key = channels.cuts.of_doubles() ? CutAt<double>(split.test, split.threshold)
                                                   : CutAt<float>(split.test, split.threshold);
    const std::array<int64_t, 2> name = {source, key};
    id_of_split[i] = ids.Insert(BytesOf(std::span(name)));
    if (ids.size() > std::ssize(cuts)) cuts.push_back({source, id_of_split[i], key});
  }
  std::ranges::sort(cuts, {}, [](const Cut& cut) { return std::pair(cut.source, cut.key); });

  std::vector<ByteTest> test_of_id(cuts.size());
  for (std::span<const Cut> rest = cuts; !rest.empty();) {
    size_t size = 0;
    for (; size < std::min<size_t>(rest.size(), Scale::kMaxCuts) &&
           rest[size].source == rest[0].source;
         ++size) {
      test_of_id[rest[size].id] = MakeTest(channels.first_set_channel(), size);
    }
    AddScale(rest.first(size), channels);
    rest = rest.subspan(size);
  }
  for (int32_t i = 0; i < forest.split_count(); ++i) {
    const Split split = forest.split(i);
    if (IsSetTest(split.test)) continue;
    const ByteTest test = test_of_id[id_of_split[i]];
    channels.tests[i] = MakeTest(test.channel + (split.missing_goes_left ? 0 : 1), test.level);
  }
}

struct Set {
  Split split;
  uint32_t channel;
};

/// Turns one feature's sets, which list categories, into slots, which list sets.
CategoryFeature IndexSets(std::span<const Set> sets) {
  const Split& first = sets[0].split;
  CategoryFeature feature = {first.feature, first.test, first.zero_is_missing};
  std::vector<int32_t>& known = feature.sparse;
  for (const Set& set : sets)
    known.insert(known.end(), set.split.categories.begin(), set.split.categories.end());
  std::ranges::sort(known);
  known.erase(std::unique(known.begin(), known.end()), known.end());
  // Skipping the search is worth some empty slots.
  const auto dense_end = std::ranges::lower_bound(known, 64 + 2 * std::ssize(known));
  if (dense_end != known.begin()) feature.dense_count = dense_end[-1] + 1;
  known.erase(known.begin(), dense_end);

  const auto for_each_member = [&](const auto& visit) {
    for (const Set& set : sets) {
      if (set.split.missing_goes_left) visit(CategoryFeature::kMissingSlot, set.channel);
      // If zero is missing, category 0 is still reached by a value such as 0.5.
      for (const int32_t category : set.split.categories)
        visit(feature.SlotOf(category + 0.5), set.channel);
    }
  };
  feature.starts.resize(feature.slot_count() + 1);
  for_each_member([&](size_t slot, uint32_t /*channel*/) { ++feature.starts[slot]; });
  std::partial_sum(feature.starts.begin(), feature.starts.end(), feature.starts.begin());
  feature.channels.resize(feature.starts.back());
  for_each_member(
      [&](size_t slot, uint32_t channel) { feature.channels[--feature.starts[slot]] = channel; });
  return feature;
}

void AddSets(const FlatForest& forest, Channels& channels) {
  StringIndex ids;
  std::string name;
  std::map<std::tuple<int32_t, TreeNode::Test, bool>, std::vector<Set>> sets_by_feature;
  for (int32_t i = 0; i < forest.split_count(); ++i) {
    const Split split = forest.split(i);
    if (!IsSetTest(split.test)) continue;
    const std::array<int32_t, 4> head = {split.feature, static_cast<int32_t>(split.test),
                                         split.zero_is_missing, split.missing_goes_left};
    name.assign(BytesOf(std::span(head))).append(BytesOf(split.categories));
    channels.tests[i] = MakeTest(channels.first_set_channel() + ids.Insert(name), 0);
    if (ids.size() == channels.set_count) continue;
    ++channels.set_count;
    sets_by_feature[{split.feature, split.test, split.zero_is_missing}].push_back(
        {split, channels.tests[i].channel});
  }
  for (const auto& [feature, sets] : sets_by_feature)
    channels.category_features.push_back(IndexSets(sets));
}

}  // namespace

Channels::Channels(const FlatForest& forest, DType dtype)
    : cuts(dtype == DType::kFloat64), tests(forest.split_count()) {
  AddScales(forest, *this);
  AddSets(forest, *this);
}

}  // namespace coppice
