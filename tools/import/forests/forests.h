#pragma once

#include <string_view>

#include "tools/import/import.h"

namespace coppice {

/// `is_binary` means UBJSON.
Graph ImportXgboost(std::string_view bytes, bool is_binary, const ImportOptions& options);
Graph ImportLightgbm(std::string_view text, const ImportOptions& options);

}  // namespace coppice
