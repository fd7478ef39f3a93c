#include "tools/cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "runtime/fail.h"

namespace coppice::cli {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

}  // namespace

void Print(std::string_view text) {
  if (WriteAll(STDOUT_FILENO, text)) return;
  // The reader has all that it wants. This is reached if SIGPIPE is being ignored.
  if (errno == EPIPE) _exit(128 + SIGPIPE);
  Fail(ErrorCode::kFile, "cannot write to standard output: {}", LastSystemError());
}

void Say(const std::string& message) {
  WriteAll(STDERR_FILENO,
           fmt::format("{}coppice: {}\n", isatty(STDERR_FILENO) != 0 ? kClearLine : "", message));
}

Sink::Sink(const std::string& path) {
  if (!path.empty() && path != "-") file_.emplace(path);
}

bool Sink::is_terminal() const { return !file_ && isatty(STDOUT_FILENO) != 0; }

void Sink::Write(std::string_view text) { file_ ? file_->Write(text) : Print(text); }

void Sink::Commit(bool flush) {
  if (file_) file_->Commit(flush);
}

ProgressBar::ProgressBar(bool wanted)
    : enabled_(wanted && isatty(STDERR_FILENO) != 0),
      start_(std::chrono::steady_clock::now()),
      last_(start_) {}

ProgressBar::~ProgressBar() {
  if (visible_) WriteAll(STDERR_FILENO, kClearLine);
}

void ProgressBar::Show(double fraction, const std::string& status) {
  constexpr auto kInterval = std::chrono::milliseconds(100);
  constexpr int kWidth = 24;
  if (!enabled_ || std::chrono::steady_clock::now() - last_ < kInterval) return;
  last_ = std::chrono::steady_clock::now();
  std::string bar;
  if (fraction >= 0) {
    fraction = std::min(fraction, 1.0);
    bar =
        fmt::format("[{:<{}}] {:3.0f}%  ", std::string(static_cast<size_t>(fraction * kWidth), '#'),
                    kWidth, 100 * fraction);
  }
  visible_ = WriteAll(STDERR_FILENO, fmt::format("{}{}{}", kClearLine, bar, status));
}

void ProgressBar::ShowRows(double fraction, const std::string& label, int64_t rows) {
  if (!enabled_) return;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  Show(fraction, fmt::format("{}{} rows, {:.0f} rows/s", label, rows,
                             static_cast<double>(rows) / elapsed.count()));
}

}  // namespace coppice::cli
