#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "coppice/export.h"

namespace coppice {

/// The sizes of a tensor's dimensions. Before a run, any size and even the rank may be unknown.
class COPPICE_API Shape {
 public:
  static constexpr int kMaxRank = 8;
  static constexpr int64_t kUnknown = -1;

  /// The shape of a scalar.
  Shape() = default;
  Shape(std::initializer_list<int64_t> sizes) : Shape(std::span(sizes.begin(), sizes.size())) {}
  explicit Shape(std::span<const int64_t> sizes) {
    for (const int64_t size : sizes) push_back(size);
  }

  /// A shape of unknown rank.
  static Shape Unknown() {
    Shape shape;
    shape.rank_ = kUnknown;
    return shape;
  }

  /// The number of dimensions, or `kUnknown`.
  int rank() const { return static_cast<int>(rank_); }
  bool has_rank() const { return rank_ != kUnknown; }

  /// The size of a dimension, which must exist; `kUnknown` if the rank is.
  int64_t operator[](int axis) const {
    if (!has_rank()) return kUnknown;
    if (axis < 0 || axis >= rank_) FailAxis(axis);
    return sizes_[axis];
  }
  int64_t back() const { return (*this)[rank() - 1]; }
  const int64_t* begin() const { return sizes_.data(); }
  const int64_t* end() const { return begin() + std::max<int64_t>(rank_, 0); }

  /// The product of the sizes, or `kUnknown`. Throws if the sizes other than 0 overflow.
  int64_t elements() const {
    int64_t product = 1;
    int64_t least = has_rank() ? 1 : kUnknown;
    for (const int64_t size : *this) {
      least = std::min(least, size);
      if (size > 0 && __builtin_mul_overflow(product, size, &product)) FailOverflow();
    }
    return least > 0 ? product : std::max(least, kUnknown);
  }

  // These leave a shape of unknown rank as it is.
  void push_back(int64_t size) {
    if (rank_ == kMaxRank) FailRank();
    if (has_rank()) sizes_[rank_++] = size;
  }
  [[nodiscard]] Shape With(int axis, int64_t size) const;
  [[nodiscard]] Shape WithInserted(int axis, int64_t size) const;
  [[nodiscard]] Shape Without(int axis) const;
  [[nodiscard]] Shape First(int count) const;
  [[nodiscard]] Shape From(int axis) const;
  [[nodiscard]] Shape Then(const Shape& rest) const;

  /// Whether one tensor could have both shapes.
  bool IsCompatibleWith(const Shape& other) const {
    if (!has_rank() || !other.has_rank()) return true;
    return std::equal(begin(), end(), other.begin(), other.end(), [](int64_t a, int64_t b) {
      return a == b || a == kUnknown || b == kUnknown;
    });
  }

  friend bool operator==(const Shape& a, const Shape& b) {
    return a.rank_ == b.rank_ &&
           std::equal(a.begin(), a.end(), b.begin(), [](int64_t x, int64_t y) { return x == y; });
  }

 private:
  [[noreturn]] void FailAxis(int axis) const;
  [[noreturn]] void FailOverflow() const;
  [[noreturn]] static void FailRank();

  int64_t rank_ = 0;
  std::array<int64_t, kMaxRank> sizes_{};
};

/// Such as "[-1, 3]", or "?" for an unknown rank.
COPPICE_API std::string ToString(const Shape& shape);

}  // namespace coppice
