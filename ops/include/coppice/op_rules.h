#pragma once

#include <span>

#include "coppice/op.h"

namespace coppice {

// For `Op::shape`.

/// Every output has the shape of input 0.
COPPICE_API void SameShape(const NodeInfo& node, std::span<ValueType> outputs);
/// Every output is a scalar.
COPPICE_API void ScalarShape(const NodeInfo& node, std::span<ValueType> outputs);
/// The output has the shape that all inputs broadcast to.
COPPICE_API void BroadcastShape(const NodeInfo& node, std::span<ValueType> outputs);

// For `Op::rows`.

/// For an op that maps each element or row of input 0 on its own, and whose other inputs are
/// settings.
COPPICE_API bool RowsOfFirstInput(const NodeInfo& node);
/// For an op that broadcasts its inputs.
COPPICE_API bool RowsIfBroadcast(const NodeInfo& node);

}  // namespace coppice
