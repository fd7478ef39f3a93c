#pragma once

#include <cstdint>
#include <string_view>

namespace coppice {

/// Reads a number as TensorFlow does, whatever the locale, and throws if `text` is not one.
/// `T` is float, double, or an integer of 32 or 64 bits.
template <typename T>
T ParseNumber(std::string_view text);

constexpr bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Without the ASCII white space at either end.
constexpr std::string_view Strip(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace coppice
