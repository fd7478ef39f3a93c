#include "ops/trees/forest/channels.h"

#include <array>
#include <bit>
#include <numeric>
#include <span>

#include "runtime/fail.h"

namespace coppice::forests {
namespace {

constexpr size_t kMaxChannels = size_t{1} << 24U;

ByteTest MakeTest(size_t channel, size_t level) {
  if (channel >= kMaxChannels)
    Fail(ErrorCode::kUnsupported, "the forest has too many different features and sets");
  return {static_cast<uint8_t>(level), static_cast<uint32_t>(channel)};
}

/// A stable radix sort. Comparing the splits would take longer than the rest of a model's loading.
template <typename KeyOfItem>
void SortBy(const KeyOfItem& key_of, uint64_t most, std::vector<int32_t>& items,
            std::vector<int32_t>& spare) {
  constexpr unsigned kDigitBits = 11;
  for (unsigned shift = 0; shift < std::bit_width(most); shift += kDigitBits) {
    const auto digit = [&](int32_t item) { return (key_of(item) >> shift) % (1U << kDigitBits); };
    std::array<uint32_t, 1U << kDigitBits> starts{};
    for (const int32_t item : items) ++starts[digit(item)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const int32_t item : items) spare[starts[digit(item)]++] = item;
    items.swap(spare);
  }
}

/// Splits share a scale only if this is the same.
uint64_t SourceOf(const Split& split) {
  return 2U * split.feature + (split.zero_is_missing ? 1 : 0);
}

/// Gives the splits, whose tests have their levels already, the channels of a new scale.
void AddScale(const FlatForest& forest, std::span<const int32_t> splits,
              std::span<const int64_t> cuts, Channels& channels) {
  const auto sends_missing_left = [&](int32_t i) { return forest.split(i).missing_goes_left; };
  const int64_t low_count = std::ranges::count_if(splits, sends_missing_left);
  const Split first = forest.split(splits[0]);
  const Scale scale = {first.feature,
                       first.zero_is_missing,
                       low_count > 0,
                       low_count < std::ssize(splits),
                       static_cast<uint8_t>(cuts.size()),
                       channels.cuts.size()};
  const size_t low = channels.scale_channels;
  const size_t high = low + scale.channel_count() - 1;
  for (const int32_t i : splits)
    channels.tests[i] = MakeTest(sends_missing_left(i) ? low : high, channels.tests[i].level);
  channels.scales.push_back(scale);
  channels.scale_channels += scale.channel_count();

  constexpr size_t kGroup = Scale::kGroup;
  const auto add = [&](size_t i) {
    channels.cuts.push_back(i < cuts.size() ? cuts[i] : KeyList::kPadding);
  };
  for (size_t group = 1; group <= kGroup; ++group) add(group * kGroup - 1);
  for (size_t i = 0; i < (cuts.size() / kGroup + 1) * kGroup; ++i) add(i);
}

template <typename T>
void AddScales(const FlatForest& forest, Channels& channels) {
  std::vector<KeyOf<T>> keys(forest.split_count());
  std::vector<int32_t> order;
  order.reserve(keys.size());
  for (int32_t i = 0; i < forest.split_count(); ++i) {
    const Split split = forest.split(i);
    if (IsSetTest(split.test)) continue;
    keys[i] = CutAt<T>(split.test, split.threshold);
    order.push_back(i);
  }
  using Unsigned = std::make_unsigned_t<KeyOf<T>>;
  constexpr Unsigned kMost = std::numeric_limits<Unsigned>::max();
  std::vector<int32_t> spare(order.size());
  SortBy([&](int32_t i) { return static_cast<Unsigned>(keys[i]) ^ (kMost / 2 + 1); }, kMost, order,
         spare);
  SortBy([&](int32_t i) { return SourceOf(forest.split(i)); },
         2 * static_cast<uint64_t>(forest.feature_count()), order, spare);

  for (auto next = order.begin(); next != order.end();) {
    const auto first = next;
    const uint64_t source = SourceOf(forest.split(*first));
    std::array<int64_t, Scale::kMaxCuts> cuts = {keys[*next]};
    size_t level = 0;
    for (; next != order.end(); ++next) {
      const size_t own_level = level + static_cast<size_t>(keys[*next] != cuts[level]);
      if (SourceOf(forest.split(*next)) != source || own_level == cuts.size()) break;
      level = own_level;
      cuts[level] = keys[*next];
      channels.tests[*next].level = static_cast<uint8_t>(level);
    }
    AddScale(forest, {first, next}, std::span(cuts).first(level + 1), channels);
  }
}

void AddSets(const FlatForest& forest, Channels& channels) {
  auto number = channels.sets.numbers.begin();
  for (int32_t i = 0; number != channels.sets.numbers.end(); ++i) {
    if (IsSetTest(forest.split(i).test))
      channels.tests[i] = MakeTest(size_t{*number++} + channels.scale_channels, 0);
  }
}

}  // namespace

Channels::Channels(const FlatForest& forest, DType dtype)
    : cuts(dtype == DType::kFloat64), sets(forest), tests(forest.split_count()) {
  (cuts.of_doubles() ? AddScales<double> : AddScales<float>)(forest, *this);
  AddSets(forest, *this);
}

}  // namespace coppice::forests
