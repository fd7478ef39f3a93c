#include "ops/trees/forest/lane_layout.h"

#include "ops/trees/forest/block_layout.h"
#include "ops/trees/forest/complete_tree.h"

namespace coppice::forests {

bool LaneLayout::Suits(const FlatForest& forest, const Channels& channels) {
  constexpr int64_t kMaxChannels = 256;
  constexpr int64_t kMostPadding = 16;
  const int64_t trees = std::ssize(forest.trees());
  return forest.depth() <= CompleteTree::kMaxDepth && channels.count() <= kMaxChannels &&
         (trees + kGroup / 2) << forest.depth() <= kMostPadding * (forest.split_count() + trees);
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

double LaneLayout::nanoseconds() const {
  const int64_t vectors =
      2 * std::ssize(positions) * (BlockLayout::kMostRows / BlockLayout::Rows());
  return 0.3 * static_cast<double>(vectors) + 0.3 * static_cast<double>(values.size() >> depth);
}

}  // namespace coppice::forests
