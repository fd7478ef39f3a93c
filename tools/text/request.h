#pragma once

#include <string_view>

#include "coppice/value.h"

namespace coppice {

/// Reads {"inputs": {name: tensor}}.
NamedValues ReadRequest(std::string_view text);

}  // namespace coppice
