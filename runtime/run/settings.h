#pragma once

#include <cstdint>
#include <string_view>

#include "coppice/session.h"

namespace coppice {

/// Sets `threads` or one of the `Limits` by its name, for hosts that are not written in C++.
void ApplySetting(std::string_view name, int64_t value, SessionOptions& options);

}  // namespace coppice
