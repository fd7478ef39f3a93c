#include "ops/trees/growing/cell_offsets.h"

#include <bit>

#include "ops/common/simd_dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/growing/cell_offsets.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace coppice::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Does the rows from `row` on that fill whole vectors, and returns the highest of their buckets.
template <typename Tag>
uint32_t OffsetVectors(Tag tag, const uint32_t* first_cells, const uint32_t* buckets, int64_t row,
                       int64_t count, CellOffset* offsets) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(tag));
  auto highest = hn::Zero(tag);
  for (; row + lanes <= count; row += lanes) {
    const auto bucket = hn::LoadU(tag, buckets + row);
    highest = hn::Max(highest, bucket);
    const auto cell = hn::Add(hn::LoadU(tag, first_cells + row), bucket);
    hn::StoreU(hn::ShiftLeft<std::countr_zero(sizeof(HistogramCell))>(cell), tag,
               &offsets[row].bytes);
  }
  return hn::GetLane(hn::MaxOfLanes(tag, highest));
}

bool FindOffsets(const uint32_t* first_cells, const uint32_t* buckets, int64_t count,
                 uint32_t bucket_count, CellOffset* offsets) {
  const hn::ScalableTag<uint32_t> wide;
  const hn::CappedTag<uint32_t, 1> single;
  const int64_t tail = count - count % static_cast<int64_t>(hn::Lanes(wide));
  return OffsetVectors(wide, first_cells, buckets, 0, count, offsets) < bucket_count &&
         OffsetVectors(single, first_cells, buckets, tail, count, offsets) < bucket_count;
}

}  // namespace
}  // namespace coppice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice {

COPPICE_SIMD_EXPORT(FindOffsets)

#if HWY_ONCE
bool FindCellOffsets(const uint32_t* first_cells, const int32_t* buckets, int64_t count,
                     uint32_t bucket_count, CellOffset* offsets) {
  // Read as unsigned, a negative bucket is too high.
  return COPPICE_SIMD_DISPATCH(FindOffsets)(first_cells, reinterpret_cast<const uint32_t*>(buckets),
                                            count, bucket_count, offsets);
}
#endif

}  // namespace coppice
