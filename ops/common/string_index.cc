#include "ops/common/string_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "runtime/fail.h"

namespace coppice {
namespace {

constexpr size_t kGroup = 128;
/// Up to this many slots a table is kept sparse, as a collision costs more than its memory.
constexpr size_t kCachedSlots = 8192;
/// Up to this many it is at most half full, and then three quarters.
constexpr size_t kRoomySlots = 1 << 20;

}  // namespace

// The seed varies with the address, so that no fixed set of strings always collides.
StringIndex::StringIndex(std::pmr::memory_resource* memory)
    : slots_(memory),
      text_(memory),
      ends_(1, 0, memory),
      seed_(reinterpret_cast<uintptr_t>(this) * 0xA24BAED4963EE407) {
  Reserve(1);
}

uint64_t StringIndex::HashLong(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

void StringIndex::Reserve(size_t count) {
  const size_t roomy = std::max(std::min(16 * count, kCachedSlots), 2 * count + 1);
  const size_t wanted = std::max(std::min(roomy, kRoomySlots), count + count / 3 + 1);
  if (wanted <= slots_.size()) return;
  if (count >= std::numeric_limits<int32_t>::max())
    Fail(ErrorCode::kLimit, "{} distinct strings are too many", count);
  std::pmr::vector<Slot> old(slots_.get_allocator());
  old.reserve(std::bit_ceil(wanted));
  old.swap(slots_);
  // The strings have all that the old slots had, so those go before the new ones are touched.
  old = decltype(old)(old.get_allocator());
  slots_.resize(std::bit_ceil(wanted));
  mask_ = slots_.size() - 1;
  shift_ = std::countl_zero(mask_);
  std::array<std::string_view, kGroup> group;
  for (int32_t first = 0; first < size(); first += kGroup) {
    const int32_t taken = std::min<int32_t>(kGroup, size() - first);
    for (int32_t i = 0; i < taken; ++i) group[i] = (*this)[first + i];
    ProbeAll(std::span(group).first(taken), [&](size_t i, size_t place, Slot key) {
      key.id = first + static_cast<int32_t>(i);
      slots_[place] = key;
    });
  }
}

void StringIndex::KeepOnlyStrings() { slots_ = decltype(slots_)(slots_.get_allocator()); }

int32_t StringIndex::Fill(size_t place, Slot key, std::string_view text) {
  key.id = size();
  text_.insert(text_.end(), text.begin(), text.end());
  ends_.push_back(text_.size());
  slots_[place] = key;
  Reserve(size());
  return key.id;
}

template <typename Visit>
void StringIndex::ProbeAll(std::span<const std::string_view> texts, const Visit& visit) const {
  std::array<Slot, kGroup> keys;
  std::array<size_t, kGroup> homes;
  for (size_t i = 0; i < texts.size(); ++i) {
    keys[i] = KeyOf(texts[i]);
    homes[i] = Home(keys[i]);
    __builtin_prefetch(&slots_[homes[i]]);
    __builtin_prefetch(reinterpret_cast<const char*>(&slots_[homes[i]]) + sizeof(Slot) - 1);
  }
  for (size_t i = 0; i < texts.size(); ++i) visit(i, Probe(keys[i], homes[i], texts[i]), keys[i]);
}

void StringIndex::FindAll(std::span<const std::string_view> texts, int32_t* ids) const {
  if (slots_.size() <= kCachedSlots || texts.size() < kGroup) {
    for (const std::string_view text : texts) *ids++ = Find(text);
    return;
  }
  for (size_t start = 0; start < texts.size(); start += kGroup) {
    ProbeAll(
        texts.subspan(start, std::min(kGroup, texts.size() - start)),
        [&](size_t i, size_t place, const Slot& /*key*/) { ids[start + i] = slots_[place].id; });
  }
}

void StringIndex::InsertAll(std::span<const std::string_view> texts, int32_t* ids) {
  for (size_t start = 0; start < texts.size(); start += kGroup) {
    // The table must not move while a group's places are worked out.
    Reserve(size() + kGroup);
    const auto group = texts.subspan(start, std::min(kGroup, texts.size() - start));
    ProbeAll(group, [&](size_t i, size_t place, const Slot& key) {
      ids[start + i] = slots_[place].id != kAbsent ? slots_[place].id : Fill(place, key, group[i]);
    });
  }
}

}  // namespace coppice
