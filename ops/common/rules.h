#pragma once

#include <span>

#include "coppice/op.h"

namespace coppice {

// For `Op::shape`.

/// Every output has the shape of input 0.
void SameShape(const NodeInfo& node, std::span<ValueType> outputs);
/// Every output is a scalar.
void ScalarShape(const NodeInfo& node, std::span<ValueType> outputs);
/// The output has the shape that all inputs broadcast to.
void BroadcastShape(const NodeInfo& node, std::span<ValueType> outputs);

// For `Op::rows`.

/// For an op that maps each element or row of input 0 on its own, and whose other inputs are
/// settings.
bool RowsOfFirstInput(const NodeInfo& node);
/// For an op that broadcasts its inputs.
bool RowsIfBroadcast(const NodeInfo& node);

// For `Op::expand`.

/// Has an op whose attribute T is float16 compute in float32, so that it needs no kernel for that.
Replacement HalfAsFloat(Rewriter& rewriter, const NodeInfo& node);

}  // namespace coppice
