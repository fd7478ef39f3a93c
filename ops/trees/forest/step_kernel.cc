// The kernel of step_layout.h.

#include <array>
#include <cstring>
#include <span>

#include "ops/common/simd_dispatch.h"
#include "ops/trees/forest/step_layout.h"
#include "ops/trees/forest/tile_sums.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/forest/step_kernel.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::forests::HWY_NAMESPACE {
namespace {

constexpr size_t kAbreast = StepLayout::kAbreast;
/// Marks a walk on the list that has reached its leaf.
constexpr uint32_t kFinished = UINT32_MAX;

/// Takes those off a list of whole groups, and returns how many are left.
HWY_NOINLINE size_t DropFinished(uint32_t* list, size_t count) {
  size_t kept = 0;
  for (size_t first = 0; first < count; first += kAbreast) {
    std::array<uint32_t, kAbreast> walks;
#pragma GCC unroll 8
    for (size_t i = 0; i < kAbreast; ++i) walks[i] = list[first + i];
#pragma GCC unroll 8
    for (const uint32_t walk : walks) {
      list[kept] = walk;
      kept += static_cast<size_t>(walk < kFinished);
    }
  }
  return kept;
}

template <typename Node, typename T, typename Key = typename Node::Key>
HWY_NOINLINE void ReadKeys(const StepLayout& layout, const Features& features, int64_t row,
                           Key* HWY_RESTRICT keys) {
  *keys++ = 0;
  for (const StepLayout::Stretch& stretch : layout.stretches) {
    const T* HWY_RESTRICT values = features.At<T>(row, stretch.first_feature);
    const KeyOf<T> least = LeastPresent<T>(stretch.zero_is_missing);
    const Key if_missing = stretch.missing_is_least ? 0 : ~Key{0};
    const auto convert = [&](int64_t stride) HWY_ATTR {
      for (int64_t i = 0, count = stretch.count; i < count; ++i) {
        const T value = values[i * stride];
        const Key missing = MissingMask<Key>(value, least);
        keys[i] = ((static_cast<Key>(forests::Key(value)) ^ Node::kTopBit) & ~missing) |
                  (if_missing & missing);
      }
    };
    features.feature_stride == 1 ? convert(1) : convert(features.feature_stride);
    keys += stretch.count;
  }
  auto* words = reinterpret_cast<uint8_t*>(keys);
  for (const CategoryFeature& feature : layout.channels.sets.features) {
    const size_t bytes = feature.word_count() * sizeof(uint64_t);
    if (!feature.lists_every_word()) std::memset(words, 0xFF, bytes);
    feature.ForEachWord(feature.SlotOf(*features.At<T>(row, feature.feature)),
                        [words](size_t index, uint64_t left) HWY_ATTR {
                          const uint64_t right = ~left;
                          std::memcpy(words + index * sizeof(right), &right, sizeof(right));
                        });
    words += bytes;
  }
}

/// Fetches memory into the cache a part at a time. A tree read in order comes many times faster
/// than one whose lines are asked for by the walks.
class Lines {
 public:
  Lines(std::span<const std::byte> memory, size_t parts)
      : rest_(memory), part_(std::min(memory.size() / parts + kLine, kLargestPart)) {}

  HWY_INLINE void FetchPart() {
    const size_t size = std::min(part_, rest_.size());
    for (size_t i = 0; i < size; i += kLine) __builtin_prefetch(&rest_[i], 0, 2);
    rest_ = rest_.subspan(size);
  }

 private:
  static constexpr size_t kLine = 64;
  /// A few walks would not use more.
  static constexpr size_t kLargestPart = 64 * kLine;

  std::span<const std::byte> rest_;
  size_t part_;
};

/// The walks of up to some number of rows, in a call's scratch memory.
template <typename NodeType, bool HasSets>
class Stepper {
 public:
  using Node = NodeType;
  using Key = typename Node::Key;

  Stepper(const StepLayout& layout, const std::vector<Node>& nodes, size_t rows, uint8_t* scratch)
      : layout_(layout),
        nodes_(nodes.data()),
        keys_(scratch),
        positions_(reinterpret_cast<uint32_t*>(scratch + rows * layout.row_bytes)),
        unfinished_(positions_ + layout.MostWalks(rows)) {}

  void Read(const Features& features, int64_t first_row, size_t rows) const {
    for (size_t row = 0; row < rows; ++row) {
      Key* keys = reinterpret_cast<Key*>(keys_ + row * layout_.row_bytes);
      if constexpr (sizeof(Key) == sizeof(double)) {
        if (layout_.channels.cuts.of_doubles()) {
          ReadKeys<Node, double>(layout_, features, first_row + row, keys);
          continue;
        }
      }
      ReadKeys<Node, float>(layout_, features, first_row + row, keys);
    }
  }

  /// Returns the first row's leaf in each place, and meanwhile fetches memory that is needed next.
  HWY_NOINLINE const uint32_t* WalkRow(std::span<const std::byte> next) const {
    const size_t trees = layout_.order.trees().size();
    Lines lines(next, trees / kAbreast + 1);
    for (size_t place = 0; place < trees; place += kAbreast) {
      lines.FetchPart();
      Start(place, keys_, place);
    }
    return Finish(trees, [keys = keys_](size_t /*walk*/) { return keys; });
  }

  /// Returns each row's leaves in the `kAbreast` trees from a place on.
  HWY_NOINLINE const uint32_t* WalkTile(size_t place, size_t rows) const {
    const size_t stride = layout_.row_bytes;
    const uint32_t* roots = &layout_.roots[place + kAbreast];
    Lines next_trees(std::as_bytes(std::span(nodes_ + roots[0], nodes_ + roots[kAbreast])), rows);
    for (size_t row = 0; row < rows; ++row) {
      next_trees.FetchPart();
      Start(place, keys_ + row * stride, row * kAbreast);
    }
    return Finish(rows * kAbreast,
                  [keys = keys_, stride](size_t walk) { return keys + walk / kAbreast * stride; });
  }

 private:
  static HWY_INLINE size_t Step(const Node* nodes, size_t position, const uint8_t* row) {
    const Node& node = nodes[position];
    const auto* keys = reinterpret_cast<const Key*>(row);
    const size_t slot = node.slot;
    const Key key = HasSets ? keys[slot / Node::kKeyBits] << (slot % Node::kKeyBits) : keys[slot];
    return position + node.distance + static_cast<size_t>(key > node.cut);
  }

  using Group = std::array<size_t, kAbreast>;

  /// The functions are given 0, 1 and so on.
  template <typename PositionAt, typename KeysAt>
  HWY_INLINE Group Advance(PositionAt position_at, KeysAt keys_at, int steps) const {
    const Node* nodes = nodes_;
    Group at;
#pragma GCC unroll 8
    for (size_t i = 0; i < kAbreast; ++i) at[i] = position_at(i);
    for (; steps > 0; --steps) {
#pragma GCC unroll 8
      for (size_t i = 0; i < kAbreast; ++i) at[i] = Step(nodes, at[i], keys_at(i));
    }
    return at;
  }

  /// Notes where a group's walks are, and lists them.
  template <typename WalkAt>
  HWY_INLINE void Pause(const Group& at, WalkAt walk_at, uint32_t* list) const {
#pragma GCC unroll 8
    for (size_t i = 0; i < kAbreast; ++i) {
      const size_t walk = walk_at(i);
      positions_[walk] = at[i];
      list[i] = walk | -static_cast<uint32_t>(nodes_[at[i]].distance == 0);
    }
  }

  /// The first round of a row's walks through the trees from a place on.
  HWY_INLINE void Start(size_t place, const uint8_t* keys, size_t first_walk) const {
    const Group at =
        Advance([roots = &layout_.roots[place]](size_t i) { return roots[i]; },
                [=](size_t /*i*/) { return keys; }, layout_.first_steps[place / kAbreast]);
    if (!layout_.needs_one_round)
      return Pause(at, [=](size_t i) { return first_walk + i; }, unfinished_ + first_walk);
#pragma GCC unroll 8
    for (size_t i = 0; i < kAbreast; ++i) positions_[first_walk + i] = nodes_[at[i]].cut;
  }

  /// Takes the walks that were started on to their leaves, and returns those.
  template <typename KeysOf>
  HWY_INLINE const uint32_t* Finish(size_t total, KeysOf keys_of) const {
    if (layout_.needs_one_round) return positions_;
    constexpr int kStepsPerRound = 2;
    uint32_t* positions = positions_;
    uint32_t* unfinished = unfinished_;
    // A walk that fills out the last group. The key it reads is whatever follows the rows' keys.
    positions[total] = layout_.roots.back();
    for (size_t count = total; (count = DropFinished(unfinished, count)) > 0;) {
      std::fill_n(unfinished + count, kAbreast, total);
      for (uint32_t* next = unfinished; next < unfinished + count; next += kAbreast) {
        Pause(
            Advance([=](size_t i) { return positions[next[i]]; },
                    [=](size_t i) { return keys_of(next[i]); }, kStepsPerRound),
            [=](size_t i) { return next[i]; }, next);
      }
    }
    for (size_t walk = 0; walk < total; ++walk) positions[walk] = nodes_[positions[walk]].cut;
    return positions;
  }

  const StepLayout& layout_;
  const Node* nodes_;
  uint8_t* keys_;
  /// By walk: its node, and in the end its leaf.
  uint32_t* positions_;
  uint32_t* unfinished_;
};

template <typename Work>
HWY_INLINE auto WithStepper(const StepLayout& layout, size_t rows, uint8_t* scratch,
                            const Work& work) {
  using LongNode = StepLayout::LongNode;
  using ShortNode = StepLayout::ShortNode;
  const bool has_sets = layout.channels.sets.count > 0;
  if (layout.long_nodes.empty()) {
    return has_sets ? work(Stepper<ShortNode, true>(layout, layout.short_nodes, rows, scratch))
                    : work(Stepper<ShortNode, false>(layout, layout.short_nodes, rows, scratch));
  }
  return has_sets ? work(Stepper<LongNode, true>(layout, layout.long_nodes, rows, scratch))
                  : work(Stepper<LongNode, false>(layout, layout.long_nodes, rows, scratch));
}

const uint32_t* FindLeaves(const StepLayout& layout, const Features& features, int64_t row,
                           std::span<const std::byte> next, uint8_t* scratch) {
  return WithStepper(layout, 1, scratch, [&](const auto& stepper) HWY_ATTR {
    stepper.Read(features, row, 1);
    return stepper.WalkRow(next);
  });
}

void AddAllTiles(const StepLayout& layout, const Features& features, int64_t first_row,
                 int64_t rows, uint8_t* scratch, void* outputs) {
  const FlatForest& forest = layout.forest;
  WithStepper(layout, rows, scratch,
              [&](const auto& stepper) HWY_ATTR { stepper.Read(features, first_row, rows); });
  const uint32_t* leaves = nullptr;
  for (const TreeOrder::Run& run : layout.order.runs()) {
    for (size_t place = run.begin, trees = 0; place < run.end; place += trees) {
      if (place % kAbreast == 0) {
        leaves = WithStepper(layout, rows, scratch, [&](const auto& stepper) HWY_ATTR {
          return stepper.WalkTile(place, rows);
        });
      }
      trees = std::min(kAbreast - place % kAbreast, run.end - place);
      AddTile(
          forest.values(), forest.leaf_width(), {leaves + place % kAbreast, trees, kAbreast}, rows,
          {outputs, static_cast<size_t>(run.output), static_cast<size_t>(forest.output_count())});
    }
  }
}

}  // namespace
}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice::forests {

COPPICE_SIMD_EXPORT(FindLeaves)
COPPICE_SIMD_EXPORT(AddAllTiles)

#if HWY_ONCE
void StepLayout::AddRow(const Features& features, int64_t row, bool is_last, uint8_t* scratch,
                        void* outputs) const {
  // A wide row takes as long to come from memory as to go through the trees.
  std::span<const std::byte> next;
  if (!is_last && features.feature_stride == 1) {
    const size_t size =
        features.row_stride * (channels.cuts.of_doubles() ? sizeof(double) : sizeof(float));
    next = {static_cast<const std::byte*>(features.data) + (row + 1) * size, size};
  }
  const uint32_t* leaves = COPPICE_SIMD_DISPATCH(FindLeaves)(*this, features, row, next, scratch);
  order.AddLeaves(forest.values(), [=](size_t place) { return size_t{leaves[place]}; }, outputs);
}

void StepLayout::AddTiles(const Features& features, int64_t first_row, int64_t rows,
                          uint8_t* scratch, void* outputs) const {
  COPPICE_SIMD_DISPATCH(AddAllTiles)(*this, features, first_row, rows, scratch, outputs);
}

void StepLayout::NumberLeaves(const Features& features, int64_t row, uint8_t* scratch,
                              int32_t* numbers) const {
  const uint32_t* leaves = COPPICE_SIMD_DISPATCH(FindLeaves)(*this, features, row, {}, scratch);
  for (const int32_t tree : order.trees()) numbers[tree] = forest.leaf_numbers()[*leaves++];
}
#endif

}  // namespace coppice::forests
