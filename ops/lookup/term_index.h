#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "coppice/tensor.h"

namespace coppice {

/// Finds strings' positions in a tensor that it shares, in 6 bytes for each.
///
/// A `StringIndex` takes ten times that, and finds a string with one miss of the cache where this
/// has three. So this is for vocabularies that are far past the cache either way.
class TermIndex {
 public:
  static constexpr int64_t kAbsent = -1;

  /// Throws if a term comes twice. There are fewer than 2^31.
  explicit TermIndex(const Tensor& terms);

  void FindAll(std::span<const std::string_view> texts, int64_t* positions) const;

 private:
  /// Where a string's search starts, and more bits of its hash.
  struct Key {
    size_t place;
    uint32_t tag;
  };

  template <typename Visit>
  void ForEachKey(std::span<const std::string_view> texts, bool likely_there,
                  const Visit& visit) const;
  /// The first slot from the key's place on that is empty or has its tag.
  size_t NextCandidate(Key key) const;
  /// The slot that holds the string, or the empty one where it belongs.
  size_t Probe(Key key, std::string_view text) const;
  int64_t PositionAt(size_t place) const { return int64_t{slots_[place] & position_mask_} - 1; }

  Tensor owner_;
  std::span<const std::string_view> terms_;
  /// One more than a position in the low bits and a tag in the others, or 0.
  std::vector<uint32_t> slots_;
  uint32_t position_mask_;
  uint64_t seed_;
};

}  // namespace coppice
