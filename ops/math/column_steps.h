#pragma once

#include "runtime/passes/rewriter.h"

namespace coppice {

/// The same float32 matrix. If it is joined from columns, has its gaps filled and is scaled, or two
/// of those, one step does it all.
///
/// It is for the fusion of what reads the matrix to call, as it hides those nodes from the others.
Output MergeColumnSteps(Rewriter& rewriter, Output matrix);

}  // namespace coppice
