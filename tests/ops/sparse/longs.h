#pragma once

#include "coppice/tensor.h"

namespace coppice {

inline Tensor Longs(std::initializer_list<int64_t> values) { return Tensor::Of(values); }

}  // namespace coppice
