#include "runtime/values/text.h"

#include <algorithm>
#include <utility>

namespace coppice {

std::string_view TrimSpace(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  for (size_t size = 0; std::exchange(size, text.size()) != text.size() && !text.empty();) {
    text.remove_prefix(text.starts_with(kNoBreakSpace)
                           ? 2
                           : std::min(text.size(), text.find_first_not_of(kSpace)));
    text.remove_suffix(
        text.ends_with(kNoBreakSpace) ? 2 : text.size() - (text.find_last_not_of(kSpace) + 1));
  }
  return text;
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if ('A' <= letter && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start < text.size(); start += parts.back().size() + 1) {
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

std::vector<std::string_view> SplitLines(std::string_view text) {
  std::vector<std::string_view> lines = Split(text, '\n');
  for (std::string_view& line : lines) line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  return lines;
}

}  // namespace coppice
