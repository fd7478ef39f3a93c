#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/partial_shape.h"

namespace coppice {

// Arithmetic on sizes that may be unknown, so that a shape rule and a kernel can share it.

/// Stands for an element of an `IndexList` that only a run will tell.
inline constexpr int64_t kNotKnown = std::numeric_limits<int64_t>::min();

/// The elements of a short tensor of sizes, positions or axes.
class IndexList {
 public:
  static constexpr int kMost = 32;

  IndexList() = default;
  /// `what` names the tensor in messages.
  IndexList(const Tensor& tensor, std::string_view what) {
    Require(tensor.size() <= kMost, "{} is too long: it has {} elements", what, tensor.size());
    for (int64_t i = 0; i < tensor.size(); ++i)
      push_back(std::max(IndexAt(tensor, i), kNotKnown + 1));
  }
  static IndexList OfVector(const Tensor& vector, std::string_view what) {
    RequireRank(vector.shape(), 1, what);
    return {vector, what};
  }

  int size() const { return size_; }
  int64_t operator[](int i) const { return values_[i]; }
  int64_t& operator[](int i) { return values_[i]; }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return begin() + size_; }
  void push_back(int64_t value) { values_[size_++] = value; }

  /// The shape with these sizes, of which none may be negative.
  Shape ToShape(std::string_view what) const;

 private:
  int size_ = 0;
  std::array<int64_t, kMost> values_;
};

/// What planning can tell of an input's elements, or nothing if even their number is open.
std::optional<IndexList> KnownIndices(const NodeInfo& node, int input);

/// The value of an input that is a constant of one element.
std::optional<int64_t> KnownIndex(const NodeInfo& node, int input);

/// The only element of a tensor of any rank.
inline int64_t OnlyIndex(const Tensor& tensor, std::string_view what) {
  Require(tensor.size() == 1, "{} must be one number, got the shape {}", what, tensor.shape());
  return IndexAt(tensor, 0);
}

/// Gives a vector of indices the values of `values`, which must fit its type.
void SetIndices(Tensor& tensor, std::span<const int64_t> values);

[[noreturn]] void FailSizeOverflow();

inline int64_t AddSizes(int64_t a, int64_t b) {
  int64_t sum = Shape::kUnknown;
  if (a >= 0 && b >= 0 && __builtin_add_overflow(a, b, &sum)) FailSizeOverflow();
  return sum;
}

inline int64_t MultiplySizes(int64_t a, int64_t b) {
  int64_t product = Shape::kUnknown;
  if (a >= 0 && b >= 0 && __builtin_mul_overflow(a, b, &product)) FailSizeOverflow();
  return product;
}

inline bool SizesAgree(int64_t a, int64_t b) { return a == b || a < 0 || b < 0; }

/// Whether `axis` is sure to be another than the first of a tensor of this shape.
inline bool IsWithinRows(const Shape& shape, std::optional<int64_t> axis) {
  return axis && (*axis > 0 || (*axis < 0 && *axis > -shape.rank()));
}

/// A shape of which only the rank is known, if that is.
Shape UnknownSizes(int rank);

}  // namespace coppice
