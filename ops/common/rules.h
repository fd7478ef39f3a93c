#pragma once

#include "coppice/op_rules.h"

namespace coppice {

// For `Op::expand`.

/// Has an op whose attribute T is float16 compute in float32, so that it needs no kernel for that.
Replacement HalfAsFloat(Rewriter& rewriter, const NodeInfo& node);

/// For `Op::shape`, of an op whose outputs are vectors of unknown lengths.
void VectorShapes(const NodeInfo& node, std::span<ValueType> outputs);

/// For `Op::rows`, of an op that makes each row from that row of all its inputs.
bool AllInputsAreRows(const NodeInfo& node);

/// How many tensors there are in the list whose types the attribute `types` gives, if the op has
/// it.
int ListLength(const NodeInfo& node, std::string_view types);

}  // namespace coppice
