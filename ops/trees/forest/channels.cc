#include "ops/trees/forest/channels.h"

#include <array>
#include <span>

#include "ops/common/radix_sort.h"
#include "runtime/fail.h"

namespace coppice::forests {
namespace {

constexpr size_t kMaxChannels = size_t{1} << 24U;

ByteTest MakeTest(size_t channel, size_t level) {
  if (channel >= kMaxChannels)
    Fail(ErrorCode::kUnsupported, "the forest has too many different features and sets");
  return {static_cast<uint8_t>(level), static_cast<uint32_t>(channel)};
}

/// A split that compares, with all that placing it on a scale needs.
template <typename T>
struct Comparison {
  KeyOf<T> cut;
  /// Twice the feature, and 1 if zero is missing. Splits share a scale only if this is the same.
  uint32_t source;
  uint32_t split : 31;
  uint32_t missing_goes_left : 1;
};

/// By source and then by cut. Comparing them would take longer than the rest of a model's loading.
template <typename T>
std::vector<Comparison<T>> SortedComparisons(const FlatForest& forest) {
  using Item = Comparison<T>;
  std::vector<Item> items(forest.split_count());
  size_t count = 0;
  for (int32_t i = 0; i < forest.split_count(); ++i) {
    const Split split = forest.split(i);
    if (IsSetTest(split.test)) continue;
    items[count++] = {CutAt<T>(split.test, split.threshold),
                      2U * split.feature + (split.zero_is_missing ? 1 : 0),
                      static_cast<uint32_t>(i), static_cast<uint32_t>(split.missing_goes_left)};
  }
  items.resize(count);
  std::vector<Item> spare(count);
  for (size_t shift = 0; shift < 8 * sizeof(T); shift += 32) {
    RadixSort<Item>(items, spare, [shift](const Item& item) {
      constexpr uint64_t kSign = uint64_t{1} << (8 * sizeof(T) - 1);
      return static_cast<uint32_t>((static_cast<uint64_t>(item.cut) ^ kSign) >> shift);
    });
    items.swap(spare);
  }
  const auto source_of = [](const Item& item) { return item.source; };
  if (forest.feature_count() <= 1024) {
    RadixSort<Item, 1>(items, spare, source_of);
  } else {
    RadixSort<Item>(items, spare, source_of);
  }
  return spare;
}

/// Gives the splits the levels and channels of a new scale.
template <typename T>
void AddScale(std::span<const Comparison<T>> splits, const uint8_t* levels,
              std::span<const int64_t> cuts, Channels& channels) {
  int64_t low_count = 0;
  for (const Comparison<T>& item : splits) low_count += item.missing_goes_left;
  const Scale scale = {static_cast<int32_t>(splits[0].source / 2),
                       splits[0].source % 2 != 0,
                       low_count > 0,
                       low_count < std::ssize(splits),
                       static_cast<uint8_t>(cuts.size()),
                       channels.cuts.size()};
  const ByteTest high = MakeTest(channels.scale_channels + scale.channel_count() - 1, 0);
  const uint32_t to_low = scale.channel_count() - 1;
  for (size_t i = 0; i < splits.size(); ++i) {
    const uint32_t channel = high.channel - (to_low & splits[i].missing_goes_left);
    channels.tests[splits[i].split] = {levels[i], channel};
  }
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
  const std::vector<Comparison<T>> sorted = SortedComparisons<T>(forest);
  std::vector<uint8_t> levels(sorted.size());
  for (auto next = sorted.begin(); next != sorted.end();) {
    const auto first = next;
    std::array<int64_t, Scale::kMaxCuts> cuts = {first->cut};
    size_t level = 0;
    for (KeyOf<T> last = first->cut; next != sorted.end(); last = next++->cut) {
      const size_t own_level = level + static_cast<size_t>(next->cut != last);
      if (next->source != first->source || own_level == cuts.size()) break;
      level = own_level;
      cuts[level] = next->cut;
      levels[next - first] = static_cast<uint8_t>(level);
    }
    AddScale<T>({first, next}, levels.data(), std::span(cuts).first(level + 1), channels);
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
