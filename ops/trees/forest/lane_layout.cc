#include "ops/trees/forest/lane_layout.h"

#include <cmath>

#include "ops/trees/forest/block_layout.h"
#include "ops/trees/forest/complete_tree.h"

namespace coppice::forests {

Cost LaneLayout::RowCost(const FlatForest& forest, const Channels& channels) {
  constexpr int64_t kMaxChannels = 256;
  constexpr int64_t kMostPadding = 16;
  const int64_t trees = std::ssize(forest.trees());
  if (forest.depth() > CompleteTree::kMaxDepth || channels.count() > kMaxChannels ||
      (trees + kGroup / 2) << forest.depth() > kMostPadding * (forest.split_count() + trees))
    return {};
  const int64_t lanes = BlockLayout::Rows() / 8;
  const double vectors = std::ceil(static_cast<double>(trees) / static_cast<double>(lanes));
  const auto leaves = static_cast<double>(trees << forest.depth());
  const double missed = ShareMissed(leaves * (2 + 4 * forest.leaf_width()));
  const double choosing = (0.8 + missed) * (1 << forest.depth());
  const double looking_up = forest.depth() * (0.7 + 0.07 * channels.count());
  const double adding = (0.5 + 0.07 * forest.leaf_width()) * (1 + missed);
  return {20 + 2.0 * static_cast<double>(channels.scales.size()) +
          5.0 * static_cast<double>(channels.sets.features.size()) +
          vectors * (choosing + looking_up) + static_cast<double>(trees) * adding};
}

LaneLayout::LaneLayout(const FlatForest& forest, const Channels& channels)
    : order(forest),
      depth(forest.depth()),
      leaves(1 << depth),
      channel_count(channels.count()),
      groups((std::ssize(forest.trees()) + kGroup - 1) / kGroup) {
  positions.resize(groups * (leaves - 1));
  values = ValueList(forest.value_type(), forest.trees().size() * leaves * forest.leaf_width());
  size_t next_value = 0;
  for (size_t place = 0; place < order.trees().size(); ++place) {
    const FlatTree& tree = forest.trees()[order.trees()[place]];
    const CompleteTree complete(forest, tree, depth);
    Position* group = positions.data() + place / kGroup * (leaves - 1);
    for (int position = 1; position < leaves; ++position) {
      if (complete[position] < 0) continue;
      const ByteTest test = channels.tests[tree.first_split + complete[position]];
      group[position - 1].channels[place % kGroup] = test.channel;
      group[position - 1].levels[place % kGroup] = test.level;
    }
    for (int way = 0; way < leaves; ++way) {
      for (int32_t i = 0; i < forest.leaf_width(); ++i)
        values.Set(next_value++, forest.value(tree, complete[leaves + way], i));
    }
  }
}

}  // namespace coppice::forests
