#pragma once

#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

namespace coppice {

/// Numbers distinct strings from 0, in the order in which they came. It keeps its own copies.
///
/// A slot holds a string of up to 16 bytes whole, so finding one touches a single cache line.
class StringIndex {
 public:
  static constexpr int32_t kAbsent = -1;

  explicit StringIndex(std::pmr::memory_resource* memory = std::pmr::new_delete_resource());

  int32_t size() const { return static_cast<int32_t>(ends_.size()) - 1; }

  /// Valid until the next insertion.
  std::string_view operator[](int32_t id) const {
    return {text_.data() + ends_[id], ends_[id + 1] - ends_[id]};
  }

  int32_t Find(std::string_view text) const {
    const Slot key = KeyOf(text);
    return slots_[Probe(key, Home(key), text)].id;
  }
  /// The string's number, which is `size()` if it is new.
  int32_t Insert(std::string_view text) {
    const Slot key = KeyOf(text);
    const size_t place = Probe(key, Home(key), text);
    return slots_[place].id != kAbsent ? slots_[place].id : Fill(place, key, text);
  }

  /// The same for many strings, which is faster on a table that is larger than the cache.
  void FindAll(std::span<const std::string_view> texts, int32_t* ids) const;
  void InsertAll(std::span<const std::string_view> texts, int32_t* ids);

  void Reserve(size_t count);
  /// Frees most of its memory. Nothing can be found or inserted afterwards.
  void KeepOnlyStrings();

 private:
  struct Slot {
    /// The bytes of a short string, or the hash of a long one.
    uint64_t low = 0;
    uint64_t high = 0;
    uint32_t size = 0;
    int32_t id = kAbsent;
  };
  static constexpr size_t kShort = 16;

  static Slot KeyOf(std::string_view text) {
    const size_t size = text.size();
    const auto word = [&](size_t offset) {
      uint32_t bits = 0;
      std::memcpy(&bits, text.data() + offset, sizeof(bits));
      return uint64_t{bits};
    };
    const auto byte = [&](size_t offset) { return uint64_t{static_cast<uint8_t>(text[offset])}; };
    Slot key{.size = static_cast<uint32_t>(size)};
    if (size - 4 <= kShort - 4) [[likely]] {
      const size_t inner = size / 8 * 4;
      key.low = word(0) | word(inner) << 32U;
      key.high = word(size - 4) | word(size - 4 - inner) << 32U;
    } else if (size > kShort) {
      key.low = HashLong(text);
    } else if (size > 0) {
      key.low = byte(0) | byte(size / 2) << 8U | byte(size - 1) << 16U;
    }
    return key;
  }
  static uint64_t HashLong(std::string_view text);

  size_t Home(const Slot& key) const {
    const auto product =
        static_cast<__uint128_t>(key.low ^ seed_) * ((key.high ^ 0xD6E8FEB86659FD93) + key.size);
    return (static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U)) *
               0x9E3779B97F4A7C15 >>
           shift_;
  }

  /// The slot that holds the string, or the empty one where it belongs.
  size_t Probe(const Slot& key, size_t place, std::string_view text) const {
    for (;; place = (place + 1) & mask_) {
      const Slot& slot = slots_[place];
      const bool same_key =
          ((slot.low ^ key.low) | (slot.high ^ key.high) | (slot.size ^ key.size)) == 0;
      if (same_key && text.size() <= kShort) [[likely]]
        return place;
      if (slot.id == kAbsent || (same_key && (*this)[slot.id] == text)) return place;
    }
  }
  int32_t Fill(size_t place, Slot key, std::string_view text);
  template <typename Visit>
  void ProbeAll(std::span<const std::string_view> texts, const Visit& visit) const;

  std::pmr::vector<Slot> slots_;
  std::pmr::vector<char> text_;
  std::pmr::vector<size_t> ends_;
  size_t mask_ = 0;
  unsigned shift_ = 0;
  uint64_t seed_;
};

}  // namespace coppice
