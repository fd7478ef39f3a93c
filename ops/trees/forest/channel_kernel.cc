// The channels of one row, as channels.h describes them: a lane for each cut.

#include <bit>
#include <cstring>

#include "ops/common/simd_dispatch.h"
#include "ops/trees/forest/channels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/trees/forest/channel_kernel.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coppice::forests::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// How many cuts of a group are below a key. The last never is.
template <typename Key>
HWY_INLINE size_t CountBelow(const Key* group, Key key) {
  const hn::ScalableTag<Key> d;
  size_t count = 0;
  if constexpr (hn::MaxLanes(d) < 4) {
#pragma GCC unroll 4
    for (size_t step = Scale::kGroup / 2; step > 0; step /= 2)
      count += step * static_cast<size_t>(group[count + step - 1] < key);
  } else {
#pragma GCC unroll 4
    for (size_t i = 0; i < Scale::kGroup; i += hn::Lanes(d))
      count += hn::CountTrue(d, hn::Gt(hn::Set(d, key), hn::Load(d, group + i)));
  }
  return count;
}

template <typename T>
void RowChannels(const Channels& channels, Features features, int64_t row, uint8_t* bytes) {
  const KeyOf<T>* all_cuts = channels.cuts.data<T>();
  uint8_t* out = bytes;
  for (const Scale& scale : channels.scales) {
    const T value = *features.At<T>(row, scale.feature);
    const KeyOf<T>* cuts = all_cuts + scale.start;
    const size_t before = CountBelow(cuts, Key(value)) * Scale::kGroup;
    const size_t rank = before + CountBelow(cuts + Scale::kGroup + before, Key(value));
    const int missing = MissingMask<int>(value, LeastPresent<T>(scale.zero_is_missing));
    *out = static_cast<uint8_t>(rank & ~missing);
    out += static_cast<int>(scale.has_low);
    *out = static_cast<uint8_t>(rank | missing);
    out += static_cast<int>(scale.has_high);
  }
  if (channels.sets.count == 0) return;
  std::memset(out, 1, channels.sets.count);
  for (const CategoryFeature& feature : channels.sets.features) {
    const size_t slot = feature.SlotOf(*features.At<T>(row, feature.feature));
    feature.ForEachWord(slot, [sets = out + feature.first_set](size_t index, uint64_t left) {
      for (; left != 0; left &= left - 1)
        sets[index * CategoryFeature::kWordBits + std::countr_zero(left)] = 0;
    });
  }
}

void AnyRowChannels(const Channels& channels, const Features& features, int64_t row,
                    uint8_t* bytes) {
  if (channels.cuts.of_doubles()) return RowChannels<double>(channels, features, row, bytes);
  RowChannels<float>(channels, features, row, bytes);
}

}  // namespace
}  // namespace coppice::forests::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace coppice::forests {

COPPICE_SIMD_EXPORT(AnyRowChannels)

#if HWY_ONCE
void QuantizeRow(const Channels& channels, const Features& features, int64_t row, uint8_t* bytes) {
  COPPICE_SIMD_DISPATCH(AnyRowChannels)(channels, features, row, bytes);
}
#endif

}  // namespace coppice::forests
