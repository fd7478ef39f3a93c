#pragma once

#include <string>
#include <string_view>

namespace coppice {

bool IsUtf8(std::string_view text);

std::string EncodeBase64(std::string_view bytes);
std::string DecodeBase64(std::string_view text);

}  // namespace coppice
