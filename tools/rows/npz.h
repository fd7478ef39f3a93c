#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "coppice/value.h"

namespace coppice {

// An .npz file has an array for each name. A sparse value is the arrays NAME/values, NAME/indices
// and NAME/dense_shape, and a ragged one NAME/values and NAME/row_splits_0 onwards.

/// With a `note` to tell, an array of a type that no tensor has is left out, and is no error.
NamedValues ReadNpz(std::string_view bytes, int64_t max_bytes,
                    const std::function<void(const std::string&)>& note = nullptr);
std::string WriteNpz(const NamedValues& values);

}  // namespace coppice
