#include "ops/common/parse_number.h"

#include <fast_float/fast_float.h>

#include <charconv>

#include "runtime/fail.h"

namespace coppice {
namespace {

template <std::integral T>
bool Parse(std::string_view text, T& number, int base = 10) {
  text = Strip(text);
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto result = std::from_chars(begin, end, number, base);
  return result.ec == std::errc() && result.ptr == end;
}

template <std::floating_point T>
bool ParseHex(std::string_view digits, T& number) {
  __uint128_t whole = 0;
  for (const char digit : digits) {
    uint32_t value = 0;
    if (!Parse({&digit, 1}, value, 16)) return false;
    whole = whole << 4U | value;
  }
  number = static_cast<T>(whole);
  return true;
}

template <std::floating_point T>
bool ParseMagnitude(std::string_view text, T& number) {
  if (text.empty() || text[0] == '-') return false;
  if (text.size() > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
    return ParseHex(text.substr(2), number);
  // The only words are "inf" and "nan".
  if (text[0] > '9' && text.size() != 3) return false;
  // What is out of range becomes infinity or zero.
  const char* begin = text.data();
  const char* end = begin + text.size();
  return fast_float::from_chars(begin, end, number).ptr == end;
}

template <std::floating_point T>
bool Parse(std::string_view text, T& number) {
  constexpr size_t kLongest = 31;
  if (text.empty() || text.size() > kLongest) return false;
  text = Strip(text);
  // TensorFlow takes white space alone for zero.
  if (text.empty()) return true;
  const bool negative = text[0] == '-';
  text.remove_prefix(negative || text[0] == '+' ? 1 : 0);
  if (!ParseMagnitude(text, number)) return false;
  number = negative ? -number : number;
  return true;
}

}  // namespace

template <typename T>
T ParseNumber(std::string_view text) {
  T number = 0;
  if (!Parse(text, number)) Fail("expected a number of type {}, got {}", kDTypeOf<T>, Quote(text));
  return number;
}

template float ParseNumber(std::string_view text);
template double ParseNumber(std::string_view text);
template int32_t ParseNumber(std::string_view text);
template int64_t ParseNumber(std::string_view text);
template uint32_t ParseNumber(std::string_view text);
template uint64_t ParseNumber(std::string_view text);

}  // namespace coppice
