#pragma once

#include "runtime/passes/program.h"

namespace coppice {

/// Goes back through the nodes that are sure to do nothing but give the same elements, in the same
/// order, another shape.
Output SkipViews(const Program& program, Output output);

}  // namespace coppice
