#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/fail.h"

namespace coppice::formulas {

/// Thrown within this folder. A place is a count of bytes from the start of the text.
struct Mistake {
  size_t place = 0;
  std::string cause;
  ErrorCode code = ErrorCode::kInvalid;
};

template <typename... Args>
[[noreturn]] void FailAt(size_t place, fmt::format_string<const Args&...> format,
                         const Args&... args) {
  throw Mistake{place, fmt::vformat(format, fmt::make_format_args(args...))};
}

/// Throws the `Error` that shows the mistake's line, with a caret under its place.
[[noreturn]] void Report(const Mistake& mistake, std::string_view text);

}  // namespace coppice::formulas
