#include "tools/cli/profile.h"

#include <algorithm>

#include "runtime/fail.h"
#include "tools/rows/row_writer.h"
#include "tools/text/json_writer.h"

namespace coppice::cli {

Profile::Profile(const std::string& path) : trace_(path) {}

void Profile::Record(const NodeTiming& timing) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  constexpr size_t kWriteSize = 1 << 20;
  const double duration = Microseconds(timing.end - timing.start).count();
  const std::lock_guard lock(mutex_);
  unwritten_ += fmt::format(
      R"({}{{"name": {}, "cat": "{}", "ph": "X", "ts": {:.3f}, "dur": {:.3f}, "pid": 1, "tid": {}}})",
      totals_.empty() ? "\n" : ",\n", JsonString(Printable(timing.node)), timing.op,
      Microseconds(timing.start - origin_).count(), duration,
      threads_.try_emplace(std::this_thread::get_id(), threads_.size() + 1).first->second);
  if (unwritten_.size() > kWriteSize) trace_.Write(std::exchange(unwritten_, ""));
  Total& total = totals_[{std::string(timing.node), std::string(timing.op)}];
  total.microseconds += duration;
  ++total.calls;
}

void Profile::Finish() {
  constexpr size_t kShown = 10;
  trace_.Write(unwritten_ + "\n]}\n");
  trace_.Commit();
  std::vector<const decltype(totals_)::value_type*> ranked;
  double all = 0;
  for (const auto& entry : totals_) {
    ranked.push_back(&entry);
    all += entry.second.microseconds;
  }
  std::ranges::sort(ranked, std::greater(),
                    [](const auto* entry) { return entry->second.microseconds; });
  ranked.resize(std::min(ranked.size(), kShown));
  std::vector<std::vector<std::string>> lines = {{"share", "microseconds", "calls", "op", "node"}};
  for (const auto* entry : ranked) {
    const auto& [names, total] = *entry;
    lines.push_back({fmt::format("{:.1f}%", 100 * total.microseconds / all),
                     fmt::format("{:.1f}", total.microseconds), std::to_string(total.calls),
                     names.second, Printable(names.first)});
  }
  std::string table = AlignColumns(lines, "  ");
  table.pop_back();
  Say("the costliest nodes:\n" + table);
}

}  // namespace coppice::cli
