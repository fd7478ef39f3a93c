#pragma once

#include "tools/arrow/module.h"

namespace coppice {

/// Loads it the first time, from the program's run path. The error says how to get it.
const ArrowModule& LoadArrowModule();

}  // namespace coppice
