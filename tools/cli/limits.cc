#include <charconv>

#include "runtime/fail.h"
#include "runtime/run/settings.h"
#include "tools/cli/commands.h"

namespace coppice::cli {

void ApplyLimits(Flags& flags) {
  for (const std::string_view text : flags.limits) {
    const size_t equals = std::min(text.find('='), text.size());
    const std::string_view name = text.substr(0, equals);
    const std::string_view number = text.substr(std::min(equals + 1, text.size()));
    int64_t value = -1;
    const char* end = std::from_chars(number.data(), number.data() + number.size(), value).ptr;
    if (value < 0 || end != number.data() + number.size())
      throw UsageError("--limit takes NAME=N, got " + Quote(text));
    if (name == "max_row_bytes" || name == "max_batch_bytes") {
      // A cell's position in a batch has 32 bits.
      (name == "max_row_bytes" ? flags.read.max_row_bytes : flags.read.max_batch_bytes) =
          std::min(value, ReadOptions().max_batch_bytes);
      continue;
    }
    try {
      ApplySetting(name, value, flags.session);
    } catch (const Error& error) {
      throw UsageError(
          fmt::format("--limit: {}, 'max_row_bytes', 'max_batch_bytes'", error.what()));
    }
  }
  flags.import.limits = flags.session.limits;
}

}  // namespace coppice::cli
