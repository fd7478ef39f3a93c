#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

namespace coppice {

/// Numbers distinct integers from 0, in the order in which they came, as `StringIndex` does
/// strings.
class IntegerIndex {
 public:
  static constexpr int32_t kAbsent = -1;

  explicit IntegerIndex(std::pmr::memory_resource* memory);

  int32_t size() const { return static_cast<int32_t>(keys_.size()); }
  int64_t operator[](int32_t id) const { return keys_[id]; }

  int32_t Find(int64_t key) const { return slots_[Probe(key)].id; }

  /// The same for a group of keys, small enough that all their slots fit in the cache.
  template <typename Key>
  void FindAll(std::span<const Key> keys, int32_t* ids) const {
    if (slots_.size() > kCachedSlots) {
      for (const Key key : keys) __builtin_prefetch(&slots_[Home(key)]);
    }
    for (const Key key : keys) *ids++ = Find(key);
  }

  /// The key's number, which is `size()` if it is new.
  int32_t Insert(int64_t key);

  void Reserve(size_t count);

 private:
  struct Slot {
    int64_t key = 0;
    int32_t id = kAbsent;
  };
  /// Up to this many slots a table is kept sparse, as a collision costs more than its memory.
  static constexpr size_t kCachedSlots = 2048;

  size_t Home(int64_t key) const {
    const uint64_t bits = (static_cast<uint64_t>(key) ^ seed_) * 0xD6E8FEB86659FD93;
    return (bits ^ bits >> 32U) * 0x9E3779B97F4A7C15 >> shift_;
  }

  /// The slot that holds the key, or the empty one where it belongs.
  size_t Probe(int64_t key) const {
    size_t place = Home(key);
    while (slots_[place].key != key && slots_[place].id != kAbsent) place = (place + 1) & mask_;
    return place;
  }

  std::pmr::vector<Slot> slots_;
  std::pmr::vector<int64_t> keys_;
  size_t mask_ = 0;
  unsigned shift_ = 0;
  uint64_t seed_;
};

}  // namespace coppice
