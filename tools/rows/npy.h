#pragma once

#include <string>

#include "coppice/tensor.h"
#include "runtime/file/files.h"

namespace coppice {

/// One array in NumPy's format. Strings are of fixed width, as bytes or as code points.
Tensor ReadNpy(const SharedBytes& file);
std::string WriteNpy(const Tensor& tensor);

}  // namespace coppice
