#pragma once

#include "runtime/graph/signatures.h"

namespace coppice {

/// Gives a graph of TensorFlow's boosted trees the outputs that other forests have: `prediction`,
/// `margin` and `leaves`, as nodes of those names and as the signature `forest`. TensorFlow saves
/// no node weights, so there are no `contributions`.
void AddForestSignature(Graph& graph);

/// Like `DropUnused`, but the nodes of those outputs stay for as long as their forest does.
void DropUnusedButForestOutputs(Graph& graph);

}  // namespace coppice
