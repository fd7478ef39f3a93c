#pragma once

#include <string_view>

#include "coppice/dtype.h"

namespace coppice {

/// Arrow's letters for the types of `DType` from bool to string, in that order.
inline constexpr std::string_view kArrowLetters = "bcsilCSILefgu";

inline char ArrowLetter(DType dtype) { return kArrowLetters[static_cast<size_t>(dtype) - 1]; }

/// kNone for any other format.
inline DType TypeOfArrowLetter(std::string_view format) {
  const size_t place = format.size() == 1 ? kArrowLetters.find(format[0]) : std::string_view::npos;
  return place == std::string_view::npos ? DType::kNone : static_cast<DType>(place + 1);
}

}  // namespace coppice
