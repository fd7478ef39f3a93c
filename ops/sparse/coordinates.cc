#include "ops/sparse/coordinates.h"

#include <algorithm>
#include <numeric>

#include "ops/common/indices.h"
#include "ops/sparse/moves.h"

namespace coppice {

Coordinates CoordinatesOf(const RunContext& context, const Tensor& indices,
                          const Tensor& dense_shape) {
  RequireRank(indices.shape(), 2, "the indices");
  const Shape shape = ShapeFrom(dense_shape, "the dense shape");
  Require(indices.dim(1) == shape.rank(), "indices of the shape {} do not suit the dense shape {}",
          indices.shape(), shape);
  // Indices without columns take no memory, so nothing else would bound their number.
  Require(shape.rank() > 0 || indices.dim(0) <= 1, "a scalar cannot have {} entries",
          indices.dim(0));
  return {Indices(context, indices).data(), indices.dim(0), shape};
}

Coordinates CoordinatesOf(const RunContext& context, const Tensor& indices, const Tensor& values,
                          const Tensor& dense_shape) {
  const Coordinates coordinates = CoordinatesOf(context, indices, dense_shape);
  Require(values.rank() == 1 && values.size() == coordinates.count,
          "expected a vector of {} values, got the shape {}", coordinates.count, values.shape());
  return coordinates;
}

std::span<int64_t> DensePositions(const RunContext& context, const Coordinates& coordinates,
                                  const Shape& within) {
  const int rank = coordinates.rank();
  const int64_t* sizes = coordinates.shape.begin();
  std::array<uint64_t, Shape::kMaxRank> strides{};
  uint64_t stride = 1;
  for (int axis = rank; axis-- > 0; stride *= within[axis])
    strides[axis] = within[axis] == 1 ? 0 : stride;

  const auto positions = context.Scratch<int64_t>(coordinates.count);
  const int64_t* index = coordinates.indices;
  for (int64_t& position : positions) {
    uint64_t sum = 0;
    for (int axis = 0; axis < rank; ++axis) {
      if (static_cast<uint64_t>(index[axis]) >= static_cast<uint64_t>(sizes[axis])) {
        Fail("the index {} is outside the shape {}", Shape(std::span(index, rank)),
             coordinates.shape);
      }
      sum += index[axis] * strides[axis];
    }
    position = static_cast<int64_t>(sum);
    index += rank;
  }
  return positions;
}

std::span<int64_t> RowMajorOrder(const RunContext& context, const Coordinates& coordinates) {
  const auto order = context.Scratch<int64_t>(coordinates.count);
  std::iota(order.begin(), order.end(), int64_t{0});
  const auto precedes = [rank = coordinates.rank(), all = coordinates.indices](int64_t a,
                                                                               int64_t b) {
    for (int axis = 0; axis < rank; ++axis) {
      if (all[a * rank + axis] != all[b * rank + axis])
        return all[a * rank + axis] < all[b * rank + axis];
    }
    return a < b;
  };
  if (!std::is_sorted(order.begin(), order.end(), precedes))
    std::sort(order.begin(), order.end(), precedes);
  return order;
}

std::span<int64_t> OutputEntries(Context& context, const Coordinates& coordinates,
                                 const Tensor& values, std::span<const int64_t> chosen) {
  const auto indices = context.Allocate<int64_t>(0, {std::ssize(chosen), coordinates.rank()});
  int64_t* out = indices.data();
  for (const int64_t entry : chosen) {
    for (const int64_t index : coordinates[entry]) *out++ = index;
  }
  GatherElements(values, chosen, context.Allocate(1, {std::ssize(chosen)}));
  return indices;
}

Shape SpelledShape(const NodeInfo& node, int input) {
  if (const Tensor* sizes = node.constant(input)) return ShapeFrom(*sizes, "the dense shape");
  const int64_t rank = LengthOf(node.input(input).shape);
  if (rank < 0) return Shape::Unknown();
  Shape shape;
  for (int64_t axis = 0; axis < rank; ++axis) shape.push_back(Shape::kUnknown);
  return shape;
}

void SetSparseShapes(std::span<ValueType> outputs, int64_t rank) {
  outputs[0].shape = {Shape::kUnknown, rank};
  outputs[1].shape = {Shape::kUnknown};
  outputs[2].shape = {rank};
}

}  // namespace coppice
