#include "tools/text/model_number.h"

#include <fast_float/fast_float.h>

#include <charconv>

#include "runtime/fail.h"
#include "runtime/values/text.h"

namespace coppice {

template <typename T>
T ParseModelNumber(std::string_view text) {
  std::string_view digits = TrimSpace(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  const char* const end = digits.end();
  T number = 0;
  const auto is_whole = [&](auto parsed) { return parsed.ec == std::errc() && parsed.ptr == end; };
  if constexpr (std::is_integral_v<T>) {
    if (is_whole(std::from_chars(digits.begin(), end, number))) return number;
  } else {
    if (is_whole(fast_float::from_chars(digits.begin(), end, number))) return number;
  }
  Fail("expected a number of type {}, got {}", kDTypeOf<T>, Quote(text));
}
template float ParseModelNumber(std::string_view);
template double ParseModelNumber(std::string_view);
template int32_t ParseModelNumber(std::string_view);
template int64_t ParseModelNumber(std::string_view);
template uint64_t ParseModelNumber(std::string_view);
template uint32_t ParseModelNumber(std::string_view);

}  // namespace coppice
