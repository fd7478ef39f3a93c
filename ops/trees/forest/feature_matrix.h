#pragma once

#include <cstdint>

namespace coppice::forests {

/// Rows of floats or doubles, whichever the forest was laid out for. Strides count elements.
struct Features {
  template <typename T>
  const T* At(int64_t row, int64_t feature) const {
    return static_cast<const T*>(data) + row * row_stride + feature * feature_stride;
  }

  const void* data;
  int64_t row_stride;
  int64_t feature_stride;
};

}  // namespace coppice::forests
