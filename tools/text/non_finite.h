#pragma once

#include <string>
#include <string_view>

namespace coppice {

/// Python and XGBoost write NaN and Infinity bare, which JSON does not allow. This puts them in
/// quotes, where they are read as numbers.
std::string QuoteNonFinite(std::string_view text);

}  // namespace coppice
