#include "ops/common/broadcast.h"

#include <algorithm>

#include "runtime/fail.h"

namespace coppice {
namespace {

int64_t SizeFromBack(const Shape& shape, int place) {
  return place < shape.rank() ? shape[shape.rank() - 1 - place] : 1;
}

}  // namespace

Shape BroadcastShapes(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return Shape::Unknown();
  Shape result;
  for (int place = std::max(a.rank(), b.rank()); place-- > 0;) {
    const int64_t x = SizeFromBack(a, place);
    const int64_t y = SizeFromBack(b, place);
    Require(x == y || x == 1 || y == 1 || x < 0 || y < 0, "the shapes {} and {} do not broadcast",
            a, b);
    result.push_back(x == 1 || (x < 0 && y != 1) ? y : x);
  }
  return result;
}

Broadcast::Broadcast(const Shape& result, std::initializer_list<const Shape*> operands) {
  Offsets inner = {1, 1, 1};
  for (int place = 0; place < result.rank(); ++place) {
    const int64_t size = SizeFromBack(result, place);
    if (size == 1) continue;
    Offsets strides = {};
    bool continues_last = rank_ > 0;
    for (int k = 0; k < std::ssize(operands); ++k) {
      if (SizeFromBack(*std::data(operands)[k], place) != 1)
        strides[k] = std::exchange(inner[k], inner[k] * size);
      continues_last = continues_last && (strides[k] == 0) == (strides_[rank_ - 1][k] == 0);
    }
    if (continues_last) {
      sizes_[rank_ - 1] *= size;
    } else {
      sizes_[rank_] = size;
      strides_[rank_++] = strides;
    }
  }
}

void Broadcast::ForEachRun(int64_t begin, int64_t end,
                           FunctionRef<void(int64_t, const Offsets&, int64_t)> visit) const {
  if (begin >= end) return;
  std::array<int64_t, Shape::kMaxRank> index = {};
  Offsets offsets = {};
  const auto move = [&](int axis, int64_t steps) {
    index[axis] += steps;
    for (int k = 0; k < kMostOperands; ++k) offsets[k] += steps * strides_[axis][k];
  };
  for (int64_t axis = 0, rest = begin; rest > 0; rest /= sizes_[axis++])
    move(static_cast<int>(axis), rest % sizes_[axis]);
  for (int64_t position = begin; position < end;) {
    const int64_t count = std::min(sizes_[0] - index[0], end - position);
    visit(position, offsets, count);
    position += count;
    move(0, -index[0]);
    for (int axis = 1; axis < rank_; ++axis) {
      move(axis, 1);
      if (index[axis] < sizes_[axis]) break;
      move(axis, -sizes_[axis]);
    }
  }
}

}  // namespace coppice
