#pragma once

#include <cstdint>
#include <string_view>

namespace coppice {

inline constexpr int32_t kMalformed = -1;
inline constexpr int32_t kReplacementCharacter = 0xFFFD;
inline constexpr int32_t kLastCodePoint = 0x10FFFF;
inline constexpr size_t kLongestCharacter = 4;

constexpr bool IsContinuation(char byte) { return (byte & 0xC0) == 0x80; }

/// Removes the first character of a text that is not empty, and returns it or `kMalformed`.
///
/// Like ICU, and unlike utf8proc, it takes the longest start of a valid sequence as one error.
inline int32_t TakeCharacter(std::string_view& text) {
  const int32_t lead = static_cast<uint8_t>(text[0]);
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xC2 || lead > 0xF4) return kMalformed;
  int rest = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
  int32_t code = lead & (0x3F >> rest);
  // The second byte rules out overlong forms, surrogates and what is past the last code point.
  int32_t least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  int32_t most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  for (; rest > 0; --rest, least = 0x80, most = 0xBF) {
    const int32_t byte = text.empty() ? 0 : static_cast<uint8_t>(text[0]);
    if (byte < least || byte > most) return kMalformed;
    code = code << 6 | (byte & 0x3F);
    text.remove_prefix(1);
  }
  return code;
}

/// Writes a code point and returns its end.
inline char* AppendCharacter(char* out, int32_t code) {
  const int rest = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  *out++ = static_cast<char>(rest == 0 ? code : 0xFF80 >> rest | code >> 6 * rest);
  for (int i = rest; i-- > 0;) *out++ = static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
  return out;
}

}  // namespace coppice
