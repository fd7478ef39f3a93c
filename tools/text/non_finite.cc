#include "tools/text/non_finite.h"

#include <algorithm>

namespace coppice {

std::string QuoteNonFinite(std::string_view text) {
  // There is room for a few pairs of quotes, and for a parser's padding.
  constexpr size_t kSpareBytes = 128;
  std::string quoted;
  quoted.reserve(text.size() + kSpareBytes);
  size_t copied = 0;
  size_t scanned = 0;
  bool in_string = false;
  // Strings are followed only as far as the next letter that could start one of the words.
  for (size_t nan = text.find('N'), infinity = text.find('I');
       nan != std::string_view::npos || infinity != std::string_view::npos;) {
    size_t start = std::min(nan, infinity);
    const std::string_view word = start == nan ? "NaN" : "Infinity";
    (start == nan ? nan : infinity) = text.find(word[0], start + 1);
    if (!text.substr(start).starts_with(word)) continue;
    for (; scanned < start; ++scanned) {
      if (text[scanned] == '"') in_string = !in_string;
      if (text[scanned] == '\\' && in_string) ++scanned;
    }
    const size_t end = start + word.size();
    if (in_string || start < copied) continue;
    if (word[0] == 'I' && start > copied && text[start - 1] == '-') --start;
    quoted.append(text, copied, start - copied) += '"';
    quoted.append(text, start, end - start) += '"';
    copied = end;
  }
  quoted.append(text, copied);
  return quoted;
}

}  // namespace coppice
