#pragma once

#include "tools/import/typed_scope.h"

namespace coppice::onnx {

enum class EqualKeys : uint8_t { kFirstCounts, kLastCounts };

/// For each element of `x`, the value beside its key, or else `otherwise`. Keys may be strings or
/// numbers of any type. NaN is a key like any other.
Output LookUp(TypedScope& scope, Output x, const Tensor& keys, const Tensor& values,
              const Tensor& otherwise, EqualKeys equal_keys = EqualKeys::kLastCounts);

/// Each element's last position among `keys`, or -1.
Output PositionAmong(TypedScope& scope, Output x, const Tensor& keys);

}  // namespace coppice::onnx
