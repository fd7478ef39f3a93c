#pragma once

#include <vector>

#include "tools/import/typed_scope.h"

namespace coppice::onnx {

/// The numbers from `first` up to `end`.
std::vector<int64_t> Counting(int64_t first, int64_t end);

/// Exchanges an axis with the last, for ops that work only on that. Doing so again undoes it.
Output SwappedWithLast(TypedScope& scope, Output x, int64_t axis);

/// A matrix with the dimensions before `axis` as its rows, and the others as its columns.
Output Flattened(TypedScope& scope, Output x, int64_t axis);

/// Indices that count from the front, where negative ones counted back from `size`.
Output FromFront(TypedScope& scope, Output indices, Output size);

/// The input of a model of ai.onnx.ml as a matrix of that type. A vector is one row.
Output AsRows(TypedScope& scope, Output x, DType dtype);

}  // namespace coppice::onnx
