#pragma once

#include <cstdint>

namespace coppice {

/// For tests: has Highway dispatch only among these of its targets. All bits set lifts the limit.
void LimitSimdTargets(int64_t targets);

}  // namespace coppice
