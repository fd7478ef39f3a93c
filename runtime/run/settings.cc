#include "runtime/run/settings.h"

#include <algorithm>
#include <array>
#include <limits>

#include "runtime/fail.h"

namespace coppice {

void ApplySetting(std::string_view name, int64_t value, SessionOptions& options) {
  struct Setting {
    std::string_view name;
    int64_t Limits::* limit;
  };
  static constexpr std::array<Setting, 8> kSettings = {{
      {"threads", nullptr},
      {"max_file_bytes", &Limits::max_file_bytes},
      {"max_nodes", &Limits::max_nodes},
      {"max_nesting", &Limits::max_nesting},
      {"max_run_bytes", &Limits::max_run_bytes},
      {"max_fold_bytes", &Limits::max_fold_bytes},
      {"max_loop_turns", &Limits::max_loop_turns},
      {"max_distinct_terms", &Limits::max_distinct_terms},
  }};
  const auto* found = std::ranges::find(kSettings, name, &Setting::name);
  if (found == kSettings.end())
    Fail("there is no setting {}; there are {}", Quote(name), QuoteNames(kSettings));
  Require(value >= 0, "{} cannot be {}", name, value);
  if (found->limit != nullptr) {
    options.limits.*found->limit = value;
  } else {
    options.threads = static_cast<int>(std::min<int64_t>(value, std::numeric_limits<int>::max()));
  }
}

}  // namespace coppice
