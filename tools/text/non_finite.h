#pragma once

#include <string>
#include <string_view>

namespace coppice {

/// Python and XGBoost write NaN and Infinity bare, which JSON does not allow. This puts them in
/// quotes, where they are read as numbers.
std::string QuoteNonFinite(std::string_view text, std::string_view nan_as = "NaN");

/// The same for integers of more than 64 bits, which JSON allows but its parser does not.
std::string QuoteLongIntegers(std::string_view text);

}  // namespace coppice
