// The kernel of lane_layout.h.

#include "ops/common/simd_dispatch.h"
#include "ops/trees/forest/complete_tree.h"
#include "ops/trees/forest/lane_layout.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/forest/lane_kernel.cc"
#include <hwy/foreach_target.h>

#include "ops/trees/forest/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace coppice::forests::HWY_NAMESPACE {
namespace {

using Position = LaneLayout::Position;

#if HWY_TARGET == HWY_SCALAR

constexpr size_t kLanes = 8;

HWY_INLINE void FindWays(const LaneLayout& layout, const Position* group, size_t lane,
                         const uint8_t* row, uint8_t* ways) {
  std::array<size_t, kLanes> way{};
  for (size_t width = 1; width < size_t{1} << layout.depth; width *= 2) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes; ++i) {
      const Position& at = group[width - 1 + way[i]];
      way[i] += width & -static_cast<size_t>(row[at.channels[lane + i]] > at.levels[lane + i]);
    }
  }
  std::ranges::copy(way, ways);
}

#else

constexpr size_t kLanes = hn::MaxLanes(ByteTag());

using Turns = std::array<hn::Mask<ByteTag>, CompleteTree::kMaxDepth>;

struct Tests {
  ByteVector channels;
  ByteVector levels;
};

/// Of the 2^Level positions from `first` on, the one that each lane's turns lead to.
template <int Level>
HWY_INLINE Tests Reached(const Position* first, size_t lane, const Turns& turns) {
  if constexpr (Level == 0) {
    return {hn::Load(ByteTag(), &first->channels[lane]), hn::Load(ByteTag(), &first->levels[lane])};
  } else {
    const Tests left = Reached<Level - 1>(first, lane, turns);
    const Tests right = Reached<Level - 1>(first + (1 << (Level - 1)), lane, turns);
    return {hn::IfThenElse(turns[Level - 1], right.channels, left.channels),
            hn::IfThenElse(turns[Level - 1], right.levels, left.levels)};
  }
}

template <int Level>
HWY_INLINE ByteVector Descend(const LaneLayout& layout, const Position* group, size_t lane,
                              const uint8_t* row, Turns& turns) {
  if constexpr (Level < CompleteTree::kMaxDepth) {
    if (Level < layout.depth) {
      const Tests tests = Reached<Level>(group + (1 << Level) - 1, lane, turns);
      turns[Level] = hn::Gt(LookUpBytes(row, layout.channel_count, tests.channels), tests.levels);
      return hn::Or(hn::IfThenElseZero(turns[Level], hn::Set(ByteTag(), 1 << Level)),
                    Descend<Level + 1>(layout, group, lane, row, turns));
    }
  }
  return hn::Zero(ByteTag());
}

HWY_INLINE void FindWays(const LaneLayout& layout, const Position* group, size_t lane,
                         const uint8_t* row, uint8_t* ways) {
  Turns turns;
  hn::StoreU(Descend<0>(layout, group, lane, row, turns), ByteTag(), ways);
}

#endif

void FindAllWays(const LaneLayout& layout, const uint8_t* row, uint8_t* ways) {
  constexpr size_t kGroup = LaneLayout::kGroup;
  const size_t group_size = layout.leaves - 1;
  const size_t trees = layout.order.trees().size();
  for (size_t place = 0; place < trees; place += kLanes) {
    FindWays(layout, layout.positions.data() + place / kGroup * group_size, place % kGroup, row,
             ways + place);
  }
}

}  // namespace
}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice::forests {

COPPICE_SIMD_EXPORT(FindAllWays)

#if HWY_ONCE
void LaneLayout::AddLeaves(const uint8_t* row, uint8_t* scratch, void* outputs) const {
  COPPICE_SIMD_DISPATCH(FindAllWays)(*this, row, scratch);
  order.AddLeaves(
      values,
      [stride = static_cast<size_t>(leaves), scratch](size_t place) {
        return place * stride + scratch[place];
      },
      outputs);
}
#endif

}  // namespace coppice::forests
