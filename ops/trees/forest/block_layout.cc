#include "ops/trees/forest/block_layout.h"

#include <bit>

#include "ops/trees/forest/complete_tree.h"

namespace coppice::forests {
namespace {

constexpr int kLevels = 256;
constexpr uint32_t kOffsetUnit = BlockLayout::kOffsetUnit;

using Form = BlockLayout::Form;

/// Whether all the leaves are on the last level, and each level's splits ask the same.
bool IsSymmetric(const FlatForest& forest, const FlatTree& tree, const Channels& channels) {
  constexpr int kDeepest = 16;
  if (tree.depth > kDeepest || tree.splits + 1 != 1 << tree.depth) return false;
  const ByteTest* tests = channels.tests.data() + tree.first_split;
  // Neighbours on a level lie along the inner edges of some split's two subtrees.
  for (int32_t split = 0; split < tree.splits; ++split) {
    int32_t left = forest.child(tree, split, false);
    int32_t right = forest.child(tree, split, true);
    for (; left >= 0;
         left = forest.child(tree, left, true), right = forest.child(tree, right, false)) {
      if (tests[left] != tests[right]) return false;
    }
  }
  return true;
}

Form FormOf(const FlatForest& forest, const FlatTree& tree, const Channels& channels) {
  if (IsSymmetric(forest, tree, channels)) return Form::kSymmetric;
  // A position of a complete tree costs about a third of what a split of an uneven one does.
  if (tree.depth <= CompleteTree::kMaxDepth && 1 << tree.depth <= 3 * (tree.splits + 1))
    return Form::kComplete;
  return Form::kUneven;
}

void AddSearches(const Channels& channels, BlockLayout& layout) {
  for (const Scale& scale : channels.scales) {
    const int depth = std::bit_width(scale.cut_count);
    layout.searches.push_back({layout.cuts.size(), depth});
    layout.cuts.push_back(KeyList::kPadding);
    for (int step = 1 << depth; step > 1; step /= 2) {
      for (int rank = step / 2 - 1; rank < 1 << depth; rank += step) {
        layout.cuts.push_back(rank < scale.cut_count
                                  ? channels.cuts[scale.start + Scale::kGroup + rank]
                                  : KeyList::kPadding);
      }
    }
  }
  // A narrow level is read as a whole vector.
  for (int i = 0; i < Scale::kGroup; ++i) layout.cuts.push_back(KeyList::kPadding);
}

/// Lists the conditions, and returns that of each split.
std::vector<uint32_t> NumberConditions(const Channels& channels, BlockLayout& layout) {
  const uint32_t first_set = channels.scale_channels;
  std::vector<bool> used(size_t{first_set} * kLevels);
  for (const ByteTest test : channels.tests) {
    if (test.channel < first_set) used[size_t{test.channel} * kLevels + test.level] = true;
  }
  layout.level_starts.push_back(0);
  for (size_t channel = 0; channel < first_set; ++channel) {
    for (int level = 0; level < kLevels; ++level) {
      if (used[channel * kLevels + level]) layout.levels.push_back(static_cast<uint8_t>(level));
    }
    layout.level_starts.push_back(static_cast<uint32_t>(layout.levels.size()));
  }
  layout.condition_count = std::ssize(layout.levels) +
                           static_cast<int64_t>(channels.sets.count + CategoryFeature::kWordBits);

  std::vector<uint32_t> numbers;
  numbers.reserve(channels.tests.size());
  const auto levels = layout.levels.begin();
  for (const ByteTest test : channels.tests) {
    numbers.push_back(test.channel >= first_set
                          ? layout.levels.size() + (test.channel - first_set)
                          : std::lower_bound(levels + layout.level_starts[test.channel],
                                             levels + layout.level_starts[test.channel + 1],
                                             static_cast<uint8_t>(test.level)) -
                                levels);
  }
  return numbers;
}

// These three add a tree's splits, and return its leaves in the order of their numbers.

std::vector<int32_t> AddSymmetricTree(const FlatForest& forest, const FlatTree& tree,
                                      const uint32_t* conditions, BlockLayout& layout) {
  std::vector<int32_t> nodes(tree.splits + 1, tree.root());
  for (size_t count = 1; count < nodes.size(); count *= 2) {
    layout.conditions.push_back(conditions[nodes[0]] * kOffsetUnit);
    for (size_t way = 0; way < count; ++way) {
      nodes[count + way] = forest.child(tree, nodes[way], true);
      nodes[way] = forest.child(tree, nodes[way], false);
    }
  }
  return nodes;
}

std::vector<int32_t> AddCompleteTree(const FlatForest& forest, const FlatTree& tree,
                                     const uint32_t* conditions, BlockLayout& layout) {
  const CompleteTree complete(forest, tree, tree.depth);
  const int count = 1 << tree.depth;
  for (int position = 1; position < count; ++position)
    layout.conditions.push_back(conditions[std::max(complete[position], 0)] * kOffsetUnit);
  std::vector<int32_t> leaves(count);
  for (int way = 0; way < count; ++way) leaves[way] = complete[count + way];
  return leaves;
}

std::vector<int32_t> AddUnevenTree(const FlatForest& forest, const FlatTree& tree,
                                   const uint32_t* conditions, int root_mask, BlockLayout& layout) {
  // Level by level, so that a split seldom waits for the one before it.
  std::vector<int32_t> node_of_mask = {tree.root()};
  for (int level = 0; level < tree.depth; ++level) {
    for (size_t mask = 0, count = node_of_mask.size(); mask < count; ++mask) {
      const int32_t split = node_of_mask[mask];
      if (split < 0) continue;
      layout.conditions.push_back(conditions[split] * kOffsetUnit);
      layout.divided.push_back(static_cast<uint16_t>((root_mask + mask) * kOffsetUnit));
      node_of_mask[mask] = forest.child(tree, split, false);
      node_of_mask.push_back(forest.child(tree, split, true));
    }
  }
  return node_of_mask;
}

/// Adds a table for each of a leaf's values, with `leaves` from entry `first` on.
void AddTables(const FlatForest& forest, const FlatTree& tree, std::span<const int32_t> leaves,
               size_t first, size_t entries, BlockLayout& layout) {
  for (int32_t output = 0; output < forest.leaf_width(); ++output) {
    if (forest.value_type() == DType::kFloat64) {
      const size_t start = layout.doubles.size();
      layout.doubles.resize(start + entries);
      for (size_t i = 0; i < leaves.size(); ++i)
        layout.doubles[start + first + i] = forest.value(tree, leaves[i], output);
      continue;
    }
    const size_t start = layout.values.size();
    layout.values.resize(start + entries);
    layout.value_bytes.resize(sizeof(float) * (start + entries));
    for (size_t i = 0; i < leaves.size(); ++i) {
      const auto value = static_cast<float>(forest.value(tree, leaves[i], output));
      layout.values[start + first + i] = value;
      const auto bytes = std::bit_cast<std::array<uint8_t, sizeof(float)>>(value);
      for (size_t byte = 0; byte < bytes.size(); ++byte)
        layout.value_bytes[sizeof(float) * start + byte * entries + first + i] = bytes[byte];
    }
    if (entries == 64 && BlockLayout::ChainsTables()) {
      uint8_t* bytes = &layout.value_bytes[sizeof(float) * start];
      for (size_t i = sizeof(float) * entries - 1; i > 0; --i)
        bytes[i] ^= i % entries < 16 ? 0 : bytes[i - 16];
    }
  }
}

void AddTree(const FlatForest& forest, const FlatTree& tree, Form form, const uint32_t* conditions,
             BlockLayout& layout) {
  constexpr int32_t kMaxEntries = BlockLayout::kMaxEntries;
  const uint8_t root_mask = form == Form::kUneven && tree.splits >= kMaxEntries ? 1 : 0;
  const size_t first_condition = layout.conditions.size();
  const std::vector<int32_t> leaves =
      form == Form::kSymmetric  ? AddSymmetricTree(forest, tree, conditions, layout)
      : form == Form::kComplete ? AddCompleteTree(forest, tree, conditions, layout)
                                : AddUnevenTree(forest, tree, conditions, root_mask, layout);
  int32_t entries = 16;
  while (entries < (root_mask == 0 ? std::ssize(leaves) : kMaxEntries)) entries *= 4;
  int32_t tables = 0;
  for (std::span rest = leaves; !rest.empty(); ++tables) {
    const size_t count = std::min<size_t>(rest.size(), entries - root_mask);
    AddTables(forest, tree, rest.first(count), root_mask, entries, layout);
    rest = rest.subspan(count);
  }
  layout.trees.push_back({form, static_cast<uint8_t>(form == Form::kUneven ? 0 : tree.depth),
                          root_mask,
                          static_cast<int32_t>(layout.conditions.size() - first_condition),
                          tree.first_output, tables, entries});
  // With room for the kernel to fill out its last group of masks.
  if (form == Form::kUneven)
    layout.mask_count = std::max<int64_t>(layout.mask_count, tree.splits + 32);
}

}  // namespace

Cost BlockLayout::BlockCost(const FlatForest& forest, const Channels& channels) {
  // Vectors take about the same time whatever their width.
  const double per_vector = 32.0 * 8 / static_cast<double>(Rows());
  auto conditions = static_cast<double>(channels.sets.count);
  Cost cost = {0.5 * forest.output_count(), 100 + 2.5 * conditions, Rows()};
  for (const Scale& scale : channels.scales) {
    conditions += scale.cut_count;
    cost.per_group += 60 + 1.5 * scale.cut_count;
    cost.per_row += 0.5 + 0.15 * per_vector * std::bit_width(scale.cut_count);
  }
  for (const CategoryFeature& feature : channels.sets.features)
    cost.per_row += 2 + 0.7 * static_cast<double>(feature.word_count());
  const double fetching = 1.1 + 1.5 * ShareMissed(conditions * static_cast<double>(Rows()) / 8);
  const bool of_doubles = forest.value_type() == DType::kFloat64;
  for (const FlatTree& tree : forest.trees()) {
    const Form form = FormOf(forest, tree, channels);
    if (form == Form::kUneven && tree.splits > kMaxSplits) return {};
    const int32_t tables = form == Form::kUneven ? 1 + tree.splits / kMaxEntries : 1;
    const double logic = form == Form::kSymmetric  ? tree.depth
                         : form == Form::kComplete ? 0.6 * (1 << tree.depth)
                                                   : 1.3 * tree.splits;
    const double adding = of_doubles ? 0.45
                                     : per_vector * (tree.splits < 16   ? 0.08
                                                     : tree.splits < 64 ? 0.2
                                                                        : 0.4);
    cost.per_group += 12 * tables + logic * fetching;
    cost.per_row += adding * tables * forest.leaf_width();
  }
  return cost;
}

BlockLayout::BlockLayout(const FlatForest& forest, const Channels& channels)
    : cuts(channels.cuts.of_doubles()), leaf_width(forest.leaf_width()) {
  AddSearches(channels, *this);
  const std::vector<uint32_t> numbers = NumberConditions(channels, *this);
  for (const FlatTree& tree : forest.trees())
    AddTree(forest, tree, FormOf(forest, tree, channels), numbers.data() + tree.first_split, *this);
  // A small table is read as a whole vector.
  value_bytes.resize(value_bytes.size() + kAlignment);
}

}  // namespace coppice::forests
