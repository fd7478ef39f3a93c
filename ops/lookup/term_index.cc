#include "ops/lookup/term_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/fail.h"

namespace coppice {

// The seed varies with the address, so that no fixed set of strings always collides.
TermIndex::TermIndex(const Tensor& terms)
    : owner_(terms.Owning()),
      terms_(owner_.values<std::string_view>()),
      slots_(terms_.size() + terms_.size() / 2 + 1),
      position_mask_(static_cast<uint32_t>(std::bit_ceil(terms_.size() + 1) - 1)),
      seed_(reinterpret_cast<uintptr_t>(this)) {
  ForEachKey(terms_, false, [&](size_t i, Key key) {
    uint32_t& slot = slots_[Probe(key, terms_[i])];
    if (slot != 0) Fail("the key {} is given two different values", Quote(terms_[i]));
    slot = key.tag | static_cast<uint32_t>(i + 1);
  });
}

void TermIndex::FindAll(std::span<const std::string_view> texts, int64_t* positions) const {
  ForEachKey(texts, true,
             [&](size_t i, Key key) { positions[i] = PositionAt(Probe(key, texts[i])); });
}

// A group of strings waits for each of its three misses together.
template <typename Visit>
void TermIndex::ForEachKey(std::span<const std::string_view> texts, bool likely_there,
                           const Visit& visit) const {
  std::array<Key, 32> keys;
  for (size_t first = 0; first < texts.size(); first += keys.size()) {
    const size_t count = std::min(keys.size(), texts.size() - first);
    for (size_t i = 0; i < count; ++i) {
      const std::string_view text = texts[first + i];
      const uint64_t hash = XXH3_64bits_withSeed(text.data(), text.size(), seed_);
      keys[i] = {(hash >> 32U) * slots_.size() >> 32U,
                 static_cast<uint32_t>(hash) & ~position_mask_};
      __builtin_prefetch(&slots_[keys[i].place]);
    }
    const auto likeliest = [&](size_t i) -> const std::string_view& {
      keys[i].place = NextCandidate(keys[i]);
      return terms_[std::max<int64_t>(PositionAt(keys[i].place), 0)];
    };
    if (likely_there && !terms_.empty()) {
      for (size_t i = 0; i < count; ++i) __builtin_prefetch(&likeliest(i));
      for (size_t i = 0; i < count; ++i) __builtin_prefetch(likeliest(i).data());
    }
    for (size_t i = 0; i < count; ++i) visit(first + i, keys[i]);
  }
}

size_t TermIndex::NextCandidate(Key key) const {
  for (size_t place = key.place;; ++place) {
    if (place == slots_.size()) place = 0;
    if (slots_[place] == 0 || (slots_[place] & ~position_mask_) == key.tag) return place;
  }
}

size_t TermIndex::Probe(Key key, std::string_view text) const {
  for (;; ++key.place) {
    key.place = NextCandidate(key);
    if (slots_[key.place] == 0 || terms_[PositionAt(key.place)] == text) return key.place;
  }
}

}  // namespace coppice
