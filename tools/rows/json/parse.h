#pragma once

#include <simdjson.h>

#include <string_view>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/text/non_finite.h"

namespace coppice {

/// Takes a bare NaN or Infinity too, and any integer. The object lasts until the parser's next use.
inline simdjson::simdjson_result<simdjson::dom::object> TryParseObject(
    simdjson::dom::parser& parser, std::string_view text) {
  const auto parsed = parser.parse(text.data(), text.size()).get_object();
  if (parsed.error() == simdjson::SUCCESS) return parsed;
  const std::string quoted = QuoteLongIntegers(QuoteNonFinite(text));
  return parser.parse(quoted.data(), quoted.size()).get_object();
}

inline simdjson::dom::object ParseObject(simdjson::dom::parser& parser, std::string_view text) {
  simdjson::dom::object object;
  if (const simdjson::error_code error = TryParseObject(parser, text).get(object)) {
    Fail("{} is not a JSON object{}", Quote(TrimSpace(text)),
         text.starts_with('{') ? fmt::format(" ({})", simdjson::error_message(error)) : "");
  }
  return object;
}

}  // namespace coppice
