#include <charconv>
#include <map>

#include "runtime/fail.h"
#include "tools/cli/commands.h"

namespace coppice::cli {

void ApplyLimits(Flags& flags) {
  Limits& limits = flags.session.limits;
  const std::map<std::string_view, int64_t*> settings = {
      {"max_file_bytes", &limits.max_file_bytes},
      {"max_nodes", &limits.max_nodes},
      {"max_nesting", &limits.max_nesting},
      {"max_run_bytes", &limits.max_run_bytes},
      {"max_fold_bytes", &limits.max_fold_bytes},
      {"max_loop_turns", &limits.max_loop_turns},
      {"max_distinct_terms", &limits.max_distinct_terms},
      {"max_row_bytes", &flags.read.max_row_bytes},
      {"max_batch_bytes", &flags.read.max_batch_bytes}};
  for (const std::string_view text : flags.limits) {
    const size_t equals = std::min(text.find('='), text.size());
    const auto setting = settings.find(text.substr(0, equals));
    const std::string_view number = text.substr(std::min(equals + 1, text.size()));
    int64_t value = -1;
    const char* end = std::from_chars(number.data(), number.data() + number.size(), value).ptr;
    if (setting == settings.end() || value < 0 || end != number.data() + number.size()) {
      std::vector<std::string_view> names;
      for (const auto& [name, place] : settings) names.push_back(name);
      throw UsageError(fmt::format("--limit takes NAME=N for one of {}, got {}", QuoteNames(names),
                                   Quote(text)));
    }
    *setting->second = value;
  }
  // A cell's position in a batch has 32 bits.
  for (int64_t* bytes : {&flags.read.max_row_bytes, &flags.read.max_batch_bytes})
    *bytes = std::min(*bytes, ReadOptions().max_batch_bytes);
  flags.import.limits = limits;
}

}  // namespace coppice::cli
