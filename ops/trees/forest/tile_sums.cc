#include "ops/trees/forest/tile_sums.h"

#include <array>

#include "ops/common/simd_dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/forest/tile_sums.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::forests::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Adds as many of each leaf's values, from `first` on, as fill groups of `Count` vectors. Those
/// stay in registers for all the trees. Returns where it stopped.
template <size_t Count, typename D, typename V = hn::TFromD<D>>
HWY_INLINE size_t AddVectors(D d, const V* values, size_t first, size_t width, TileLeaves tile,
                             size_t rows, V* outputs, size_t stride) {
  constexpr size_t kLanes = hn::MaxLanes(D());
  for (; first + Count * kLanes <= width; first += Count * kLanes) {
    for (size_t row = 0; row < rows; ++row) {
      V* out = outputs + row * stride + first;
      std::array<hn::Vec<D>, Count> sums;
#pragma GCC unroll 4
      for (size_t i = 0; i < Count; ++i) sums[i] = hn::LoadU(d, out + i * kLanes);
      for (size_t tree = 0; tree < tile.trees; ++tree) {
        const V* leaf = values + tile.leaves[row * tile.stride + tree] * width + first;
#pragma GCC unroll 4
        for (size_t i = 0; i < Count; ++i)
          sums[i] = hn::Add(sums[i], hn::LoadU(d, leaf + i * kLanes));
      }
#pragma GCC unroll 4
      for (size_t i = 0; i < Count; ++i) hn::StoreU(sums[i], d, out + i * kLanes);
    }
  }
  return first;
}

template <typename V>
void AddTileOf(const V* values, size_t width, TileLeaves tile, size_t rows, TileOutputs outputs) {
  V* out = static_cast<V*>(outputs.data) + outputs.first;
  const size_t stride = outputs.stride;
  size_t done = AddVectors<4>(hn::ScalableTag<V>(), values, 0, width, tile, rows, out, stride);
  done = AddVectors<1>(hn::ScalableTag<V>(), values, done, width, tile, rows, out, stride);
  done = AddVectors<1>(hn::CappedTag<V, 4>(), values, done, width, tile, rows, out, stride);
  done = AddVectors<1>(hn::CappedTag<V, 2>(), values, done, width, tile, rows, out, stride);
  AddVectors<1>(hn::CappedTag<V, 1>(), values, done, width, tile, rows, out, stride);
}

void AddAnyTile(const ValueList& values, size_t width, TileLeaves tile, size_t rows,
                TileOutputs outputs) {
  if (values.dtype() == DType::kFloat32)
    return AddTileOf(values.data<float>(), width, tile, rows, outputs);
  AddTileOf(values.data<double>(), width, tile, rows, outputs);
}

}  // namespace
}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice::forests {

COPPICE_SIMD_EXPORT(AddAnyTile)

#if HWY_ONCE
void AddTile(const ValueList& values, size_t width, TileLeaves tile, size_t rows,
             TileOutputs outputs) {
  COPPICE_SIMD_DISPATCH(AddAnyTile)(values, width, tile, rows, outputs);
}
#endif

}  // namespace coppice::forests
