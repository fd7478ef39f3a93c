#pragma once

#include "coppice/op.h"

namespace coppice {

/// The ops that the passes themselves make or remove: constants, inputs, and sparse and ragged
/// groups. None of them becomes a step.
void RegisterStructuralOps(Registry& registry);

/// The number of row splits of a ragged value: its dimensions after the first, up to the last one
/// of unknown size.
int RaggedRank(const Shape& dense_shape);

}  // namespace coppice
