#include "coppice/dtype.h"

#include <algorithm>

namespace coppice {
namespace {

constexpr std::array<std::string_view, 16> kNames = {
    "none",   "bool",   "int8",    "int16",   "int32",   "int64",  "uint8",    "uint16",
    "uint32", "uint64", "float16", "float32", "float64", "string", "resource", "variant"};

}  // namespace

std::string_view ToString(DType dtype) { return kNames[static_cast<size_t>(dtype)]; }

std::optional<DType> ParseDType(std::string_view name) {
  const auto* found = std::find(kNames.begin() + 1, kNames.end(), name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<DType>(found - kNames.begin());
}

}  // namespace coppice
