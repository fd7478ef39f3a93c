#include "ops/trees/forest/step_layout.h"

#include <bit>
#include <utility>

namespace coppice {
namespace {

constexpr unsigned kChannelShift = 8;
template <typename Word>
constexpr unsigned kDistanceShift = sizeof(Word) == sizeof(uint32_t) ? 20 : 32;
/// No channel is above its level, and its distance is 0.
constexpr uint8_t kLeaf = 255;

bool FitsShortWords(const FlatForest& forest, const Channels& channels) {
  constexpr unsigned kShift = kDistanceShift<uint32_t>;
  return channels.count() <= 1 << (kShift - kChannelShift) &&
         std::ranges::all_of(forest.trees(), [](const FlatTree& tree) {
           return 2 * tree.splits < 1 << (32 - kShift);
         });
}

/// Moves each tree's position from its root to a leaf.
template <typename Word>
void StepToLeaves(const Word* nodes, const uint8_t* row, std::span<const uint32_t> roots,
                  uint32_t* positions, uint32_t* unfinished) {
  constexpr int kStepsPerRound = 3;
  constexpr Word kTestMask = (Word{1} << kDistanceShift<Word>)-1;
  size_t kept = 0;
  const auto advance = [&](uint32_t tree, size_t position) {
#pragma GCC unroll 8
    for (int step = 0; step < kStepsPerRound; ++step) {
      const Word node = nodes[position];
      const bool right = row[(node & kTestMask) >> kChannelShift] > static_cast<uint8_t>(node);
      position += (node >> kDistanceShift<Word>)+static_cast<size_t>(right);
    }
    positions[tree] = static_cast<uint32_t>(position);
    unfinished[kept] = tree;
    kept += static_cast<size_t>(nodes[position] != kLeaf);
  };
  for (uint32_t tree = 0; tree < roots.size(); ++tree) advance(tree, roots[tree]);
  while (kept > 0) {
    for (const uint32_t tree : std::span(unfinished, std::exchange(kept, 0)))
      advance(tree, positions[tree]);
  }
}

}  // namespace

StepLayout::StepLayout(const FlatForest& forest, const Channels& channels) : order_(forest) {
  if (FitsShortWords(forest, channels)) {
    Fill(forest, channels, short_nodes_);
  } else {
    Fill(forest, channels, long_nodes_);
  }
  for (const FlatTree& tree : forest.trees())
    nanoseconds_ +=
        3 + std::bit_width(static_cast<uint32_t>(tree.splits)) + 0.3 * forest.leaf_width();
}

template <typename Word>
void StepLayout::Fill(const FlatForest& forest, const Channels& channels,
                      std::vector<Word>& nodes) {
  const size_t width = forest.leaf_width();
  nodes.resize(2 * static_cast<size_t>(forest.split_count()) + forest.trees().size(), kLeaf);
  values_.resize(nodes.size() * width);
  numbers_.resize(nodes.size());
  uint32_t root = 0;
  for (const int32_t index : order_.trees()) {
    const FlatTree& tree = forest.trees()[index];
    const auto place = [&](int32_t node, uint32_t position) {
      if (node < 0) {
        std::ranges::copy(forest.values(tree, node), &values_[position * width]);
        numbers_[position] = forest.leaf_number(tree, node);
        return;
      }
      const ByteTest test = channels.tests[tree.first_split + node];
      const Word distance = root + 1 + 2 * node - position;
      nodes[position] =
          distance << kDistanceShift<Word> | Word{test.channel} << kChannelShift | test.level;
    };
    place(tree.root(), root);
    for (int32_t i = 0; i < 2 * tree.splits; ++i)
      place(forest.child(tree, i / 2, i % 2 != 0), root + 1 + i);
    roots_.push_back(root);
    root += 2 * tree.splits + 1;
  }
}

const uint32_t* StepLayout::FindLeaves(const uint8_t* row, uint8_t* scratch) const {
  auto* positions = reinterpret_cast<uint32_t*>(scratch);
  if (long_nodes_.empty()) {
    StepToLeaves(short_nodes_.data(), row, roots_, positions, positions + roots_.size());
  } else {
    StepToLeaves(long_nodes_.data(), row, roots_, positions, positions + roots_.size());
  }
  return positions;
}

void StepLayout::AddLeaves(const uint8_t* row, uint8_t* scratch, float* outputs) const {
  const uint32_t* leaves = FindLeaves(row, scratch);
  order_.AddLeaves(values_.data(), [=](size_t place) { return size_t{leaves[place]}; }, outputs);
}

void StepLayout::NumberLeaves(const uint8_t* row, uint8_t* scratch, int32_t* numbers) const {
  const uint32_t* leaves = FindLeaves(row, scratch);
  for (const int32_t tree : order_.trees()) numbers[tree] = numbers_[*leaves++];
}

}  // namespace coppice
