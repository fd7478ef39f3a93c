#pragma once

#include <cstdint>

namespace coppice {

/// For each part in turn, CombineHashes makes a key `m * (key + m * part)` with this m.
inline constexpr uint64_t kHashMultiplier = 0x4906BA494954CB65;

}  // namespace coppice
