#pragma once

#include <string>

#include "runtime/file/files.h"
#include "tests/support/testing.h"

namespace coppice {

inline std::string ModelBytes(const std::string& name) {
  return std::string(ReadFile(SourcePath("tests/import/data/" + name), 1 << 20).view());
}

/// With the first `old` replaced. It throws if there is none.
inline std::string Replaced(std::string text, std::string_view old, std::string_view with) {
  return text.replace(text.find(old), old.size(), with);
}

}  // namespace coppice
