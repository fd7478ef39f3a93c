// What importers share in reading a model's weights and other files.

#pragma once

#include <string>
#include <string_view>

#include "coppice/tensor.h"

namespace coppice {

/// A tensor with a copy of raw, little-endian elements.
Tensor TensorFromBytes(DType dtype, const Shape& shape, std::string_view bytes);

/// Where a path that a model names really leads, through any links. That must be within `folder`.
std::string PathWithinModel(const std::string& folder, const std::string& path);

}  // namespace coppice
