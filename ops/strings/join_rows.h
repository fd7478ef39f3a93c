#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace coppice {

/// The bytes that `JoinRows` may write for these words.
size_t JoinedBound(std::span<const std::string_view> words, std::string_view separator);

/// Joins each `width` words, at least one, into one of `lines`, whose text goes to `out`.
void JoinRows(std::span<const std::string_view> words, int64_t width, std::string_view separator,
              std::string_view* lines, char* out);

}  // namespace coppice
