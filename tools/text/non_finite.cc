#include "tools/text/non_finite.h"

#include <algorithm>

namespace coppice {

std::string QuoteNonFinite(std::string_view text) {
  std::string quoted;
  quoted.reserve(text.size());
  for (bool in_string = false; !text.empty();) {
    size_t size = in_string && text[0] == '\\' ? 2 : 1;
    if (text[0] == '"') in_string = !in_string;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (!in_string && text[0] == word[0] && text.starts_with(word)) size = word.size();
    }
    const std::string_view quote = size > 2 ? "\"" : "";
    quoted.append(quote).append(text.substr(0, size)).append(quote);
    text.remove_prefix(std::min(size, text.size()));
  }
  return quoted;
}

}  // namespace coppice
