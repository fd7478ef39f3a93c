#pragma once

#include <string_view>

namespace coppice {

/// A number in a model's file, of type float or double, or an integer of 32 or 64 bits.
template <typename T>
T ParseModelNumber(std::string_view text);

}  // namespace coppice
