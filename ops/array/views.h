#pragma once

#include "runtime/passes/program.h"

namespace coppice {

/// The elements of one row of a tensor, or `Shape::kUnknown`.
inline int64_t RowWidth(const Shape& shape) {
  return shape.rank() < 1 ? Shape::kUnknown : shape.From(1).elements();
}

/// Goes back through the nodes that are sure to do nothing but give the same elements, in the same
/// order, another shape.
Output SkipViews(const Program& program, Output output);

}  // namespace coppice
