#pragma once

#include "tools/serve/models/model.h"

namespace coppice::serve {

/// Throws unless `next` takes what `old` does, and answers in the same form.
void CheckSuccessor(const ServedModel& old, const ServedModel& next);

}  // namespace coppice::serve
