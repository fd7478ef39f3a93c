#pragma once

#include <string_view>

namespace coppice {

/// A number in a model's file, of type float, double, int32_t or uint32_t.
template <typename T>
T ParseModelNumber(std::string_view text);

}  // namespace coppice
