#include "ops/trees/forest/step_layout.h"

#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace coppice::forests {
namespace {

constexpr unsigned kChannelShift = 8;
template <typename Word>
constexpr unsigned kDistanceShift = sizeof(Word) == sizeof(uint32_t) ? 20 : 32;
/// No channel is above its level, and its distance is 0.
constexpr uint8_t kLeaf = 255;
/// The trees whose steps are interleaved.
constexpr size_t kAbreast = 8;

bool FitsShortWords(const FlatForest& forest, const Channels& channels) {
  constexpr unsigned kShift = kDistanceShift<uint32_t>;
  return channels.count() <= 1 << (kShift - kChannelShift) &&
         std::ranges::all_of(forest.trees(), [](const FlatTree& tree) {
           return 2 * tree.splits < 1 << (32 - kShift);
         });
}

/// Moves each tree's position on to a leaf. `unfinished` lists the trees, and has room for a
/// further `kAbreast`; the position after theirs is that of a leaf.
template <typename Word>
void StepToLeaves(const Word* nodes, const uint8_t* row, uint32_t trees, uint32_t* positions,
                  uint32_t* unfinished) {
  constexpr int kStepsPerRound = 3;
  constexpr Word kTestMask = (Word{1} << kDistanceShift<Word>)-1;
  for (size_t count = trees, kept = 0; count > 0; count = std::exchange(kept, 0)) {
    std::fill_n(unfinished + count, kAbreast, trees);
    for (const uint32_t* next = unfinished; next < unfinished + count; next += kAbreast) {
      std::array<size_t, kAbreast> at;
#pragma GCC unroll 8
      for (size_t i = 0; i < kAbreast; ++i) at[i] = positions[next[i]];
      for (int step = 0; step < kStepsPerRound; ++step) {
#pragma GCC unroll 8
        for (size_t& position : at) {
          const Word node = nodes[position];
          const bool right = row[(node & kTestMask) >> kChannelShift] > static_cast<uint8_t>(node);
          position += (node >> kDistanceShift<Word>)+static_cast<size_t>(right);
        }
      }
#pragma GCC unroll 8
      for (size_t i = 0; i < kAbreast; ++i) {
        const uint32_t tree = next[i];
        positions[tree] = static_cast<uint32_t>(at[i]);
        unfinished[kept] = tree;
        kept += static_cast<size_t>(nodes[at[i]] != kLeaf);
      }
    }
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
  nodes.resize(2 * static_cast<size_t>(forest.split_count()) + forest.trees().size() + 1, kLeaf);
  values_ = ValueList(forest.value_type(), nodes.size() * width);
  numbers_.resize(nodes.size());
  uint32_t root = 0;
  for (const int32_t index : order_.trees()) {
    const FlatTree& tree = forest.trees()[index];
    const auto place = [&](int32_t node, uint32_t position) {
      if (node < 0) {
        for (int32_t i = 0; i < forest.leaf_width(); ++i)
          values_.Set(position * width + i, forest.value(tree, node, i));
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
  roots_.push_back(root);
}

int64_t StepLayout::scratch_bytes() const {
  return static_cast<int64_t>((2 * roots_.size() + kAbreast) * sizeof(uint32_t));
}

const uint32_t* StepLayout::FindLeaves(const uint8_t* row, uint8_t* scratch) const {
  auto* positions = reinterpret_cast<uint32_t*>(scratch);
  uint32_t* unfinished = std::ranges::copy(roots_, positions).out;
  const auto trees = static_cast<uint32_t>(order_.trees().size());
  std::iota(unfinished, unfinished + trees, 0);
  if (long_nodes_.empty()) {
    StepToLeaves(short_nodes_.data(), row, trees, positions, unfinished);
  } else {
    StepToLeaves(long_nodes_.data(), row, trees, positions, unfinished);
  }
  return positions;
}

void StepLayout::AddLeaves(const uint8_t* row, uint8_t* scratch, void* outputs) const {
  const uint32_t* leaves = FindLeaves(row, scratch);
  order_.AddLeaves(values_, [=](size_t place) { return size_t{leaves[place]}; }, outputs);
}

void StepLayout::NumberLeaves(const uint8_t* row, uint8_t* scratch, int32_t* numbers) const {
  const uint32_t* leaves = FindLeaves(row, scratch);
  for (const int32_t tree : order_.trees()) numbers[tree] = numbers_[*leaves++];
}

}  // namespace coppice::forests
