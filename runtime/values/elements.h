#pragma once

#include <string>

#include "coppice/tensor.h"

namespace coppice {

/// The shortest text that reads back as the same number, or "NaN", "Infinity" or "-Infinity".
void AppendNumber(std::string& out, const Tensor& tensor, int64_t position);

/// A numeric element as a double, and any element as plain text.
double NumberAt(const Tensor& tensor, int64_t position);
std::string TextAt(const Tensor& tensor, int64_t position);

}  // namespace coppice
