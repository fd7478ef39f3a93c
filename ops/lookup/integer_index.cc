#include "ops/lookup/integer_index.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "runtime/fail.h"

namespace coppice {

// The seed varies with the address, so that no fixed set of keys always collides.
IntegerIndex::IntegerIndex(std::pmr::memory_resource* memory)
    : slots_(memory), keys_(memory), seed_(reinterpret_cast<uintptr_t>(this) * 0xA24BAED4963EE407) {
  Reserve(1);
}

int32_t IntegerIndex::Insert(int64_t key) {
  Reserve(keys_.size() + 1);
  Slot& slot = slots_[Probe(key)];
  if (slot.id == kAbsent) {
    slot = {key, size()};
    keys_.push_back(key);
  }
  return slot.id;
}

void IntegerIndex::Reserve(size_t count) {
  const size_t wanted = std::max(std::min(16 * count, kCachedSlots), 2 * count + 1);
  if (wanted <= slots_.size()) return;
  if (count >= std::numeric_limits<int32_t>::max())
    Fail(ErrorCode::kLimit, "{} distinct keys are too many", count);
  slots_.assign(std::bit_ceil(wanted), Slot());
  mask_ = slots_.size() - 1;
  shift_ = std::countl_zero(mask_);
  for (int32_t id = 0; id < size(); ++id) slots_[Probe(keys_[id])] = {keys_[id], id};
}

}  // namespace coppice
