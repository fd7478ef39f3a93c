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
  if constexpr (std::is_integral_v<T>) {
    const auto [stop, error] = std::from_chars(digits.begin(), end, number);
    if (error == std::errc() && stop == end) return number;
  } else {
    // What is out of range becomes infinity or zero.
    const auto [stop, error] = fast_float::from_chars(digits.begin(), end, number);
    if (error != std::errc::invalid_argument && stop == end) return number;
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
