#pragma once

#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "coppice/session.h"
#include "tools/cli/console.h"

namespace coppice::cli {

/// Writes each node's times as a trace that Perfetto opens, and sums them.
class Profile {
 public:
  explicit Profile(const std::string& path);

  /// Any thread may call it.
  void Record(const NodeTiming& timing);
  /// Completes the file, and prints the costliest nodes on standard error.
  void Finish();

 private:
  struct Total {
    double microseconds = 0;
    int64_t calls = 0;
  };

  Sink trace_;
  std::string unwritten_ = R"({"traceEvents": [)";
  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::map<std::thread::id, size_t> threads_;
  std::map<std::pair<std::string, std::string>, Total> totals_;
};

}  // namespace coppice::cli
