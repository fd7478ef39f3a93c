#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "coppice/op.h"

namespace coppice {

/// Where the values of a sparse tensor lie: `count` rows of `rank` indices, not yet known to be
/// within `shape`.
struct Coordinates {
  const int64_t* indices;
  int64_t count;
  Shape shape;

  int rank() const { return shape.rank(); }
  std::span<const int64_t> operator[](int64_t entry) const {
    return {indices + entry * rank(), static_cast<size_t>(rank())};
  }
};

/// Checks that a matrix of indices and a dense shape belong together.
Coordinates CoordinatesOf(const RunContext& context, const Tensor& indices,
                          const Tensor& dense_shape);
/// Also checks that there is one value for each index.
Coordinates CoordinatesOf(const RunContext& context, const Tensor& indices, const Tensor& values,
                          const Tensor& dense_shape);

/// Each entry's position in a dense tensor, in scratch memory. Fails if one lies outside. Along an
/// axis where `within` has size 1, all entries fall on one position, as in a broadcast.
std::span<int64_t> DensePositions(const RunContext& context, const Coordinates& coordinates,
                                  const Shape& within);
inline std::span<int64_t> DensePositions(const RunContext& context,
                                         const Coordinates& coordinates) {
  return DensePositions(context, coordinates, coordinates.shape);
}

/// The entries in row-major order. Equal ones keep their order.
std::span<int64_t> RowMajorOrder(const RunContext& context, const Coordinates& coordinates);

/// Gives outputs 0 and 1 the indices and values of the chosen entries, and returns the indices.
std::span<int64_t> OutputEntries(Context& context, const Coordinates& coordinates,
                                 const Tensor& values, std::span<const int64_t> chosen);

// For shape rules.

/// The length of a vector, or unknown.
inline int64_t LengthOf(const Shape& vector) {
  return vector.rank() == 1 ? vector[0] : Shape::kUnknown;
}
/// What is known of the shape that an input spells out.
Shape SpelledShape(const NodeInfo& node, int input);
/// Shapes the outputs indices, values and dense shape.
void SetSparseShapes(std::span<ValueType> outputs, int64_t rank);

}  // namespace coppice
