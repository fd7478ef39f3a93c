#include "ops/trees/forest/step_layout.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "runtime/fail.h"

namespace coppice::forests {
namespace {

/// Gives the scales' channels slots, from 1 on, and returns how many slots there then are.
size_t AddStretches(const Channels& channels, std::vector<StepLayout::Stretch>& stretches,
                    std::vector<size_t>& slot_of_channel) {
  // Converting a few unused features takes less time than starting again.
  constexpr int32_t kWidestGap = 8;
  size_t slots = 1;
  for (const bool zero_is_missing : {false, true}) {
    for (const bool low : {false, true}) {
      const size_t first_stretch = stretches.size();
      size_t next_channel = 0;
      for (const Scale& scale : channels.scales) {
        const size_t channel = low ? next_channel : next_channel + scale.channel_count() - 1;
        next_channel += scale.channel_count();
        if (scale.zero_is_missing != zero_is_missing || !(low ? scale.has_low : scale.has_high))
          continue;
        if (stretches.size() == first_stretch ||
            scale.feature - stretches.back().first_feature - stretches.back().count > kWidestGap)
          stretches.push_back({scale.feature, 0, zero_is_missing, low});
        StepLayout::Stretch& stretch = stretches.back();
        slots -= stretch.count;
        stretch.count = scale.feature - stretch.first_feature + 1;
        slots += stretch.count;
        slot_of_channel[channel] = slots - 1;
      }
    }
  }
  return slots;
}

/// Where each channel's answer is among a row's slots, in bits.
struct Addresses {
  Addresses(const Channels& channels, const std::vector<size_t>& slot_of_channel, size_t slots,
            size_t key_bits) {
    of_channel.reserve(channels.count());
    for (const size_t slot : slot_of_channel) of_channel.push_back(slot * key_bits);
    end = slots * key_bits;
    for (const CategoryFeature& feature : channels.sets.features) {
      // Shifts go to the left, so they count from the top bit.
      for (size_t set = 0; set < feature.set_count; ++set)
        of_channel.push_back(end + (set ^ (key_bits - 1)));
      end += feature.word_count() * CategoryFeature::kWordBits;
    }
    unit = channels.sets.count == 0 ? key_bits : 1;
  }

  template <typename Node>
  bool Fit() const {
    return end / unit <= std::numeric_limits<decltype(Node::slot)>::max();
  }

  std::vector<size_t> of_channel;
  size_t end;
  /// What a node's slot counts.
  size_t unit;
};

template <typename Node>
void AddNodes(const Addresses& addresses, StepLayout& layout, std::vector<Node>& nodes) {
  using Key = typename Node::Key;
  using Index = decltype(Node::slot);
  const FlatForest& forest = layout.forest;
  const bool of_doubles = layout.channels.cuts.of_doubles();
  const int shift = std::countr_zero(addresses.unit);
  nodes.reserve(2 * static_cast<size_t>(forest.split_count()) + forest.trees().size() + 1);
  for (const int32_t index : layout.order.trees()) {
    const FlatTree& tree = forest.trees()[index];
    const size_t root = nodes.size();
    const auto add = [&](int32_t node) {
      if (node < 0) return nodes.push_back({static_cast<Key>(tree.first_leaf + ~node), 0, 0});
      const Split split = forest.split(tree.first_split + node);
      const uint32_t channel = layout.channels.tests[tree.first_split + node].channel;
      // For a set, the cut is the greatest key without its top bit.
      const auto cut = static_cast<Key>(IsSetTest(split.test) ? -1
                                        : of_doubles ? CutAt<double>(split.test, split.threshold)
                                                     : CutAt<float>(split.test, split.threshold));
      nodes.push_back({cut ^ Node::kTopBit,
                       static_cast<Index>(addresses.of_channel[channel] >> shift),
                       static_cast<Index>(root + 1 + 2 * node - nodes.size())});
    };
    add(tree.root());
    for (int32_t i = 0; i < 2 * tree.splits; ++i) add(forest.child(tree, i / 2, i % 2 != 0));
    layout.roots.push_back(root);
  }
  layout.roots.insert(layout.roots.end(), 2 * StepLayout::kAbreast, nodes.size());
  // Walks that fill out a list have no row, so no key may move them.
  nodes.push_back({~Key{0}, 0, 0});
  layout.row_bytes = addresses.end / 8;
}

/// The depth that a tree would have if it were balanced.
int BalancedDepth(const FlatTree& tree) {
  return std::bit_width(static_cast<uint32_t>(tree.splits));
}

/// Whether every walk may as well take as many steps as its tree is deep.
bool NeedsOneRound(const FlatForest& forest) {
  return std::ranges::all_of(forest.trees(), [](const FlatTree& tree) {
    return tree.depth <= std::max(BalancedDepth(tree) + 3, 8);
  });
}

/// What both costs are made of.
struct StepWork {
  StepWork(const FlatForest& forest, const Channels& channels)
      : trees(static_cast<double>(forest.trees().size())),
        bytes(2.0 * (channels.cuts.of_doubles() ? 16 : 8) * forest.split_count() +
              4.0 * static_cast<double>(forest.values().size())) {
    for (const FlatTree& tree : forest.trees())
      steps += std::min<double>(tree.depth, 0.75 * (BalancedDepth(tree) + 2) + 0.25 * tree.depth);
    if (channels.sets.count > 0) steps *= 1.3;
    int32_t previous = -1;
    for (const Scale& scale : channels.scales) {
      if (std::exchange(previous, scale.feature) != scale.feature) keys += scale.channel_count();
    }
    for (const CategoryFeature& feature : channels.sets.features)
      keys += 2.0 * static_cast<double>(feature.word_count());
    per_row = 30 + 0.2 * keys + 5.0 * static_cast<double>(channels.sets.features.size()) +
              trees * ((NeedsOneRound(forest) ? 1.2 : 3) + 0.07 * forest.leaf_width());
  }

  double RowNanoseconds() const {
    return per_row + steps * (0.85 + 1.2 * ShareMissed(bytes) + 5 * ShareMissed(bytes / 24));
  }

  double trees;
  double bytes;
  double steps = 0;
  double keys = 0;
  /// Apart from the steps.
  double per_row;
};

}  // namespace

Cost StepLayout::RowCost(const FlatForest& forest, const Channels& channels) {
  return {StepWork(forest, channels).RowNanoseconds()};
}

Cost StepLayout::TileCost(const FlatForest& forest, const Channels& channels) {
  const StepWork work(forest, channels);
  // The cache holds two groups of trees, and the rows' keys.
  const double group_bytes = work.bytes * kAbreast / std::max<double>(work.trees, kAbreast);
  const double per_row =
      work.per_row + 0.3 * work.keys + work.steps * (0.72 + 0.9 * ShareMissed(3 * group_bytes));
  const double key_bytes = std::min(16'000 + work.bytes / 16, 250'000.0);
  const double rows = std::clamp(key_bytes / (4 * work.keys + 4), 8.0, 256.0);
  // Fetching the trees in order costs what a few lone rows lose by waiting for them.
  return {per_row, 2 * work.trees + 6 * std::max(work.RowNanoseconds() - per_row, 0.0),
          static_cast<int64_t>(rows)};
}

StepLayout::StepLayout(const FlatForest& flat, const Channels& its_channels)
    : forest(flat), channels(its_channels), order(flat), needs_one_round(NeedsOneRound(flat)) {
  std::vector<size_t> slot_of_channel(channels.scale_channels);
  const size_t slots = AddStretches(channels, stretches, slot_of_channel);
  const auto is_small = [](const FlatTree& tree) { return 2 * tree.splits <= UINT16_MAX; };
  if (const Addresses narrow(channels, slot_of_channel, slots, ShortNode::kKeyBits);
      !channels.cuts.of_doubles() && narrow.Fit<ShortNode>() &&
      std::ranges::all_of(forest.trees(), is_small)) {
    AddNodes(narrow, *this, short_nodes);
  } else {
    const Addresses wide(channels, slot_of_channel, slots, LongNode::kKeyBits);
    if (!wide.Fit<LongNode>())
      Fail(ErrorCode::kUnsupported, "the forest has too many different features and sets");
    AddNodes(wide, *this, long_nodes);
  }
  first_steps.resize((order.trees().size() + kAbreast - 1) / kAbreast);
  for (size_t place = 0; place < order.trees().size(); ++place) {
    uint8_t& steps = first_steps[place / kAbreast];
    const FlatTree& tree = forest.trees()[order.trees()[place]];
    steps = std::max<int>(steps, needs_one_round ? tree.depth : BalancedDepth(tree));
  }
}

}  // namespace coppice::forests
