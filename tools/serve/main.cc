#include <malloc.h>

#include <charconv>
#include <condition_variable>
#include <csignal>
#include <thread>

#include "runtime/fail.h"
#include "tools/serve/log.h"
#include "tools/serve/service.h"

namespace coppice::serve {
namespace {

/// Nothing unless the arguments are those that the command hands over.
std::optional<ServeOptions> ReadHandedOptions(std::span<char* const> arguments) {
  ServeOptions options;
  bool is_whole = true;
  ForEachServeFlag(options, [&]<typename T>(const ServeFlag& flag, T& value) {
    const std::string prefix = std::string(flag.name) + '=';
    is_whole = is_whole && !arguments.empty() && std::string_view(arguments[0]).starts_with(prefix);
    if (!is_whole) return;
    const std::string_view text = arguments[0] + prefix.size();
    arguments = arguments.subspan(1);
    if constexpr (std::is_arithmetic_v<T>) {
      is_whole = std::from_chars(text.begin(), text.end(), value).ec == std::errc();
    } else {
      value = text;
    }
  });
  return is_whole && arguments.empty() ? std::optional(options) : std::nullopt;
}

/// Calls `chore` again and again on a thread of its own, until that is stopped.
std::jthread Repeat(double seconds, const std::function<void()>& chore) {
  return std::jthread([=](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (
        !never.wait_for(lock, stop, DurationOf(seconds), [&] { return stop.stop_requested(); })) {
      try {
        chore();
      } catch (const std::exception& error) {
        LogLine(error.what());
      }
    }
  });
}

sigset_t MaskSignals(int how, std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  pthread_sigmask(how, &set, nullptr);
  return set;
}

void ServeUntilSignalled(const ServeOptions& options) {
  // Threads inherit this, so the signals wait for `sigwait`. But Ctrl-C waits neither for the first
  // load nor, the second time, for requests.
  const sigset_t endings = MaskSignals(SIG_BLOCK, {SIGTERM, SIGINT});
  ServerMetrics metrics;
  ModelRepository repository(options, metrics);
  RowLog log(options.log_folder, options.log_share);
  ModelService service(options, repository, metrics, log);
  {
    // A port that is taken is reported before a long load, and liveness is answered during it.
    std::optional<HttpServer> server(std::in_place, options, service);
    MaskSignals(SIG_UNBLOCK, {SIGINT});
    repository.Refresh();
    MaskSignals(SIG_BLOCK, {SIGINT});
    const std::jthread watcher = Repeat(options.poll_seconds, [&] { repository.Refresh(); });
    const std::jthread writer = Repeat(0.25, [&] { log.Flush(); });
    WriteAll(STDOUT_FILENO, fmt::format("listening on {}\n", server->url()));

    int signal = 0;
    sigwait(&endings, &signal);
    service.BeginClosing();
    LogLine("stopping once the requests under way are answered");
    MaskSignals(SIG_UNBLOCK, {SIGINT});
    server.reset();
  }
  log.Flush();
}

}  // namespace
}  // namespace coppice::serve

// NOLINTNEXTLINE(bugprone-exception-escape): only a failing message could
int main(int argc, char** argv) try {
  std::signal(SIGPIPE, SIG_IGN);
  // Left to itself, the allocator raises these with each large body that is freed, and then keeps
  // that much for each thread.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
  const auto options = coppice::serve::ReadHandedOptions({argv + 1, argv + argc});
  if (!options) {
    coppice::serve::LogLine("this program is started by `coppice serve`, of the same release");
    return 2;
  }
  coppice::serve::ServeUntilSignalled(*options);
} catch (const std::exception& error) {
  coppice::serve::LogLine(error.what());
  return 1;
}
