#include "tools/text/encodings.h"

#include <absl/strings/escaping.h>
#include <simdjson.h>

#include "runtime/fail.h"

namespace coppice {

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

std::string EncodeBase64(std::string_view bytes) {
  return absl::Base64Escape({bytes.data(), bytes.size()});
}

std::string DecodeBase64(std::string_view text) {
  std::string bytes;
  if (!absl::Base64Unescape({text.data(), text.size()}, &bytes))
    Fail("{} is not base64", Quote(text));
  return bytes;
}

}  // namespace coppice
