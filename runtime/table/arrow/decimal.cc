#include "runtime/table/arrow/decimal.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace coppice {

std::string DecimalText(std::span<const std::byte> bytes, int scale) {
  std::array<uint32_t, 8> storage{};
  std::memcpy(storage.data(), bytes.data(), bytes.size());
  std::span<uint32_t> words(storage.data(), bytes.size() / sizeof(uint32_t));
  const bool is_negative = static_cast<int32_t>(words.back()) < 0;
  if (is_negative) {
    bool carries = true;
    for (uint32_t& word : words) {
      word = ~word + (carries ? 1 : 0);
      carries = carries && word == 0;
    }
  }

  // Long division by ten gives the digits from the last to the first.
  std::string text(std::max(-scale, 0), '0');
  for (int place = 0;; ++place) {
    while (!words.empty() && words.back() == 0) words = words.first(words.size() - 1);
    if (words.empty() && place > std::max(scale, 0)) break;
    uint64_t remainder = 0;
    for (auto word = words.rbegin(); word != words.rend(); ++word) {
      const uint64_t dividend = remainder << 32U | *word;
      *word = static_cast<uint32_t>(dividend / 10);
      remainder = dividend % 10;
    }
    if (place == scale && scale > 0) text += '.';
    text += static_cast<char>('0' + remainder);
  }
  if (is_negative) text += '-';
  std::ranges::reverse(text);
  return text;
}

}  // namespace coppice
