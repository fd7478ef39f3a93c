#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace coppice {

/// The digits of a little-endian, two's complement integer of 4 to 32 bytes, with a point `scale`
/// places from their end. As text, it is then rounded once, just as a file's cell is.
std::string DecimalText(std::span<const std::byte> bytes, int scale);

}  // namespace coppice
