#pragma once

#include <fmt/core.h>

#include <concepts>
#include <new>
#include <string>
#include <string_view>

#include "coppice/attribute.h"
#include "coppice/error.h"
#include "coppice/value.h"

/// Lets messages hold types and shapes.
template <typename T>
  requires std::same_as<T, coppice::Shape> || std::same_as<T, coppice::ValueType> ||
           std::same_as<T, coppice::DType> || std::same_as<T, coppice::Layout> ||
           std::same_as<T, coppice::Attribute::Kind>
struct fmt::formatter<T> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const T& value, format_context& context) const {
    return fmt::format_to(context.out(), "{}", ToString(value));
  }
};

namespace coppice {

[[noreturn, gnu::cold]] void Throw(ErrorCode code, fmt::string_view format, fmt::format_args args);

template <typename... Args>
[[noreturn, gnu::cold]] void Fail(ErrorCode code, fmt::format_string<const Args&...> format,
                                  const Args&... args) {
  Throw(code, format, fmt::make_format_args(args...));
}

/// Reports a wrong graph or input.
template <typename... Args>
[[noreturn, gnu::cold]] void Fail(fmt::format_string<const Args&...> format, const Args&... args) {
  Throw(ErrorCode::kInvalid, format, fmt::make_format_args(args...));
}

/// Fails unless `condition` holds. The arguments are evaluated either way, so keep them cheap.
template <typename... Args>
void Require(bool condition, fmt::format_string<const Args&...> format, const Args&... args) {
  if (!condition) [[unlikely]] {
    Throw(ErrorCode::kInvalid, format, fmt::make_format_args(args...));
  }
}

/// Reports that `what` is past the limit of that name in `Limits`.
[[noreturn, gnu::cold]] void FailLimit(std::string_view what, std::string_view limit_name,
                                       int64_t limit);

/// In a catch block: throws the current exception again, as an `Error` that starts with `place`.
[[noreturn, gnu::cold]] void RethrowAt(std::string_view place);

/// Calls `work`, and puts `place` in front of any error's message.
template <typename Work>
decltype(auto) At(std::string_view place, const Work& work) {
  try {
    return work();
  } catch (...) {
    RethrowAt(place);
  }
}

/// A user's text for a message: in quotes, shortened, with control characters escaped.
std::string Quote(std::string_view text);

/// The quoted names of a list's items, for a message that says what there is to choose from.
template <typename List>
std::string QuoteNames(const List& list) {
  std::string names;
  for (const auto& item : list) {
    if (!names.empty()) names += ", ";
    if constexpr (requires { item.name; }) {
      names += Quote(item.name);
    } else {
      names += Quote(item);
    }
  }
  return names.empty() ? "none" : names;
}

}  // namespace coppice
