#pragma once

#include <simdjson.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/fail.h"

namespace coppice::serve {

using JsonValue = simdjson::dom::element;

/// The string that stands for a bare NaN, which is not the word "NaN". It ends in a noncharacter,
/// which Unicode keeps for such use within a program.
inline constexpr std::string_view kBareNan = "NaN\uFDD0";

/// The JSON object of a request, in which NaN and Infinity may be bare. Its values last as long as
/// it does, and a thread has one at a time.
class JsonBody {
 public:
  explicit JsonBody(std::string_view text);
  ~JsonBody();

  simdjson::dom::object root() const { return root_; }

 private:
  struct Parser;

  /// For a large text. Small ones share their thread's, whose buffers stay.
  std::unique_ptr<Parser> own_;
  simdjson::dom::object root_;
};

/// `what` names the value, for the error if it is of another type.
template <typename T>
T JsonAs(JsonValue value, std::string_view what) {
  T typed = {};
  if (value.get(typed) == simdjson::SUCCESS) return typed;
  Fail("{} must be {}", what,
       std::is_same_v<T, simdjson::dom::object>  ? "an object"
       : std::is_same_v<T, simdjson::dom::array> ? "a list"
       : std::is_same_v<T, std::string_view>     ? "a string"
       : std::is_same_v<T, bool>                 ? "true or false"
                                                 : "a whole number that is not negative");
}

/// A null is as good as no member.
template <typename T = JsonValue>
std::optional<T> OptionalMember(simdjson::dom::object object, std::string_view key) {
  JsonValue value;
  if (object.at_key(key).get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  if constexpr (std::is_same_v<T, JsonValue>) {
    return value;
  } else {
    return JsonAs<T>(value, key);
  }
}

template <typename T>
T RequiredMember(simdjson::dom::object object, std::string_view key) {
  const std::optional<T> value = OptionalMember<T>(object, key);
  Require(value.has_value(), "the key '{}' is missing", key);
  return *value;
}

}  // namespace coppice::serve
