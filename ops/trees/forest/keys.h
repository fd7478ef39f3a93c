#pragma once

// Floats compare as integers here. A key has the order of its number, and neighbouring numbers have
// neighbouring keys, so `x < t` is `key(x) <= key(t) - 1` for any t. Nothing depends on how the
// processor has been told to treat denormals.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "ops/trees/forest/aligned_vector.h"
#include "ops/trees/forest/forest.h"

namespace coppice::forests {

template <typename T>
using KeyOf = std::conditional_t<sizeof(T) == sizeof(int32_t), int32_t, int64_t>;

template <typename T>
constexpr KeyOf<T> Magnitude(T value) {
  return std::bit_cast<KeyOf<T>>(value) & std::numeric_limits<KeyOf<T>>::max();
}

template <typename T>
constexpr KeyOf<T> Key(T value) {
  const KeyOf<T> sign = std::bit_cast<KeyOf<T>>(value) < 0 ? -1 : 0;
  return (Magnitude(value) ^ sign) - sign;
}

/// A value is missing if its magnitude is below the least or above the most.
template <typename T>
constexpr KeyOf<T> LeastPresent(bool zero_is_missing) {
  return zero_is_missing ? Magnitude(T{TreeNode::kZeroBound}) + 1 : 0;
}
template <typename T>
constexpr KeyOf<T> kMostPresent = Magnitude(std::numeric_limits<T>::infinity());

/// All bits set if the value is missing, and otherwise none. A branch on that could not be
/// predicted.
template <typename Mask, typename T>
constexpr Mask MissingMask(T value, KeyOf<T> least_present) {
  return -(static_cast<Mask>(Magnitude(value) > kMostPresent<T>) |
           static_cast<Mask>(Magnitude(value) < least_present));
}

/// The key of the greatest `T` that goes left at a split.
template <typename T>
KeyOf<T> CutAt(TreeNode::Test test, double threshold) {
  const auto nearest = static_cast<T>(threshold);
  const bool goes_left = test == TreeNode::Test::kLess ? nearest < threshold : nearest <= threshold;
  return Key(nearest) - (goes_left ? 0 : 1);
}

/// A list of the keys of either floats or doubles.
class KeyList {
 public:
  /// No key is above it.
  static constexpr int64_t kPadding = std::numeric_limits<int64_t>::max();

  explicit KeyList(bool of_doubles) : of_doubles_(of_doubles) {}

  bool of_doubles() const { return of_doubles_; }
  size_t size() const { return narrow_.size() + wide_.size(); }
  int64_t operator[](size_t index) const { return of_doubles_ ? wide_[index] : narrow_[index]; }

  void push_back(int64_t key) {
    if (of_doubles_) return wide_.push_back(key);
    narrow_.push_back(
        static_cast<int32_t>(std::min<int64_t>(key, std::numeric_limits<int32_t>::max())));
  }

  template <typename T>
  const KeyOf<T>* data() const {
    if constexpr (std::is_same_v<T, double>) {
      return wide_.data();
    } else {
      return narrow_.data();
    }
  }

 private:
  bool of_doubles_;
  AlignedVector<int32_t> narrow_;
  AlignedVector<int64_t> wide_;
};

}  // namespace coppice::forests
