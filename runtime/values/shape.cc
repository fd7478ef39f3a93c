#include "coppice/shape.h"

#include "runtime/fail.h"

namespace coppice {

Shape Shape::With(int axis, int64_t size) const {
  if (!has_rank()) return *this;
  if (axis < 0 || axis >= rank_) FailAxis(axis);
  Shape changed = *this;
  changed.sizes_[axis] = size;
  return changed;
}

Shape Shape::WithInserted(int axis, int64_t size) const {
  Shape longer = First(axis);
  longer.push_back(size);
  for (int i = axis; i < rank_; ++i) longer.push_back(sizes_[i]);
  return longer;
}

Shape Shape::Without(int axis) const { return First(axis).Then(From(axis + 1)); }

Shape Shape::First(int count) const {
  if (!has_rank()) return *this;
  if (count < 0 || count > rank_) FailAxis(count - 1);
  Shape first = *this;
  first.rank_ = count;
  return first;
}

Shape Shape::From(int axis) const {
  if (!has_rank()) return *this;
  if (axis < 0 || axis > rank_) FailAxis(axis - 1);
  return Shape(std::span(begin() + axis, end()));
}

Shape Shape::Then(const Shape& rest) const {
  if (!rest.has_rank()) return rest;
  Shape joined = *this;
  for (const int64_t size : rest) joined.push_back(size);
  return joined;
}

void Shape::FailAxis(int axis) const { Fail("the shape {} has no dimension {}", *this, axis); }

void Shape::FailOverflow() const {
  Fail(ErrorCode::kLimit, "the shape {} has too many elements", *this);
}

void Shape::FailRank() {
  Fail(ErrorCode::kLimit, "a tensor's rank is past the limit of {}", kMaxRank);
}

std::string ToString(const Shape& shape) {
  if (!shape.has_rank()) return "?";
  std::string text;
  for (const int64_t size : shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", size);
  return "[" + text + "]";
}

}  // namespace coppice
