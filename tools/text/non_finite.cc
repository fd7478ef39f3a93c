#include "tools/text/non_finite.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace coppice {
namespace {

bool HasOddQuotes(std::string_view text) {
  // A count of one byte takes a whole vector of them at a time.
  uint8_t quotes = 0;
  for (const char byte : text) quotes += byte == '"' ? 1 : 0;
  return quotes % 2 != 0;
}

template <typename Integer>
bool Overflows(std::string_view number) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
  return error == std::errc::result_out_of_range && end == number.end();
}

}  // namespace

std::string QuoteNonFinite(std::string_view text, std::string_view nan_as) {
  // There is room for a few pairs of quotes, and for a parser's padding.
  constexpr size_t kSpareBytes = 128;
  std::string quoted;
  quoted.reserve(text.size() + kSpareBytes);
  size_t copied = 0;
  size_t scanned = 0;
  bool in_string = false;
  const bool has_escapes = text.find('\\') != std::string_view::npos;
  // Strings are followed only as far as the next letter that could start one of the words.
  for (size_t nan = text.find('N'), infinity = text.find('I');
       nan != std::string_view::npos || infinity != std::string_view::npos;) {
    size_t start = std::min(nan, infinity);
    const std::string_view word = start == nan ? "NaN" : "Infinity";
    (start == nan ? nan : infinity) = text.find(word[0], start + 1);
    if (!text.substr(start).starts_with(word)) continue;
    if (!has_escapes) {
      const std::string_view passed = text.substr(scanned, start - scanned);
      in_string = in_string != HasOddQuotes(passed);
      scanned = start;
    }
    for (; scanned < start; ++scanned) {
      if (text[scanned] == '"') in_string = !in_string;
      if (text[scanned] == '\\' && in_string) ++scanned;
    }
    const size_t end = start + word.size();
    if (in_string || start < copied) continue;
    if (word[0] == 'I' && start > copied && text[start - 1] == '-') --start;
    quoted.append(text, copied, start - copied) += '"';
    quoted.append(word[0] == 'N' ? nan_as : text.substr(start, end - start)) += '"';
    copied = end;
  }
  quoted.append(text, copied);
  return quoted;
}

std::string QuoteLongIntegers(std::string_view text) {
  std::string quoted;
  size_t copied = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') in_string = !in_string;
    if (in_string) {
      if (text[at] == '\\') ++at;
      continue;
    }
    const std::string_view number =
        text.substr(at, text.find_first_not_of("0123456789+-.eE", at) - at);
    if (number.empty()) continue;
    if (number[0] == '-' ? Overflows<int64_t>(number) : Overflows<uint64_t>(number)) {
      quoted.append(text, copied, at - copied).append(1, '"').append(number) += '"';
      copied = at + number.size();
    }
    at += number.size() - 1;
  }
  return quoted.append(text, copied);
}

}  // namespace coppice
