#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/file/files.h"

namespace coppice::cli {

/// Results go to standard output, and everything else to standard error.
void Print(std::string_view text);
void Say(const std::string& message);

/// A file that appears on `Commit`, or standard output if the path is empty or "-".
class Sink {
 public:
  explicit Sink(const std::string& path);

  bool is_terminal() const;
  void Write(std::string_view text);
  /// As for `AtomicFile`.
  void Commit(bool flush = true);

 private:
  std::optional<AtomicFile> file_;
};

/// A line on standard error that shows how a long job is going, if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted = true);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// `fraction` is negative if the end is not known.
  void Show(double fraction, const std::string& status);
  /// With the rows so far, and their rate.
  void ShowRows(double fraction, const std::string& label, int64_t rows);

 private:
  bool enabled_;
  bool visible_ = false;
  std::chrono::steady_clock::time_point start_;
  std::chrono::steady_clock::time_point last_;
};

}  // namespace coppice::cli
