#pragma once

#include "coppice/op.h"

namespace coppice {

/// Turns each Merge of the two sides of a Switch into an If, with a function for each side.
/// Any other Merge is left as it is.
void RewriteConditionals(Graph& graph, const Registry& registry);

}  // namespace coppice
