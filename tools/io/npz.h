#pragma once

#include <string>
#include <string_view>

#include "coppice/value.h"

namespace coppice {

// An .npz file has an array for each name. A sparse value is the arrays NAME/values, NAME/indices
// and NAME/dense_shape, and a ragged one NAME/values and NAME/row_splits_0 onwards.

NamedValues ReadNpz(std::string_view bytes, int64_t max_bytes);
std::string WriteNpz(const NamedValues& values);

}  // namespace coppice
