#pragma once

#include <re2/re2.h>

#include <memory>
#include <string_view>

#include "coppice/limits.h"

namespace coppice {

/// Which of the matches that start at one place is taken.
enum class Preferred : uint8_t { kFirstAlternative, kLongest };

std::shared_ptr<const RE2> CompileRegex(std::string_view pattern, const Limits& limits,
                                        Preferred preferred = Preferred::kFirstAlternative);

/// The bytes of a text's first character; 1 if it is malformed or there is none.
size_t FirstCharacterSize(std::string_view text);

}  // namespace coppice
