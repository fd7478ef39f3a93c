#include "runtime/fail.h"

#include <stdexcept>

namespace coppice {

void Throw(ErrorCode code, fmt::string_view format, fmt::format_args args) {
  throw Error(code, fmt::vformat(format, args));
}

void FailLimit(std::string_view what, std::string_view limit_name, int64_t limit) {
  Fail(ErrorCode::kLimit, "{} is past the limit {} = {}", what, limit_name, limit);
}

void RethrowAt(std::string_view place) {
  try {
    throw;
  } catch (const Error& error) {
    Fail(error.code(), "{}: {}", place, error.what());
  } catch (const std::bad_alloc&) {
    Fail(ErrorCode::kLimit, "{}: out of memory", place);
  } catch (const std::length_error&) {
    Fail(ErrorCode::kLimit, "{}: out of memory", place);
  } catch (const std::exception& error) {
    Fail("{}: {}", place, error.what());
  }
}

std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 200;
  std::string quoted = "'";
  for (const char byte : text.substr(0, kLongest)) {
    if (static_cast<unsigned char>(byte) < ' ' || byte == '\x7f') {
      quoted += fmt::format("\\x{:02x}", static_cast<int>(byte));
    } else {
      quoted += byte;
    }
  }
  return quoted + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace coppice
