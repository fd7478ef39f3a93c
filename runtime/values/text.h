#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace coppice {

/// Also trims the no-break spaces that spreadsheets leave.
std::string_view TrimSpace(std::string_view text);
std::string_view WithoutByteOrderMark(std::string_view text);
/// Changes only the letters of ASCII.
std::string Lowercase(std::string_view text);
/// Without their ends, which may be those of Windows.
std::vector<std::string_view> SplitLines(std::string_view text);
std::vector<std::string_view> Split(std::string_view text, char separator);

/// The texts that `format` gives for a list's items, with `separator` between them.
template <typename List, typename Format>
std::string Join(const List& list, std::string_view separator, const Format& format) {
  std::string text;
  std::string_view before;
  for (const auto& item : list) {
    text += before;
    text += format(item);
    before = separator;
  }
  return text;
}

}  // namespace coppice
