#include "tools/serve/http/server.h"

#include <sys/resource.h>

#include <list>
#include <thread>

#include "runtime/fail.h"
#include "runtime/parallel/cpus.h"
#include "tools/serve/http/event_loop.h"
#include "tools/serve/http/listener.h"
#include "tools/serve/log.h"

namespace coppice::serve {
namespace {

/// Makes the options say what this machine allows.
ServeOptions FitToMachine(ServeOptions options) {
  if (options.threads == 0) options.threads = AvailableCpus();
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  // The rest are for models' files, and for connections that are being told of the limit.
  const auto most = static_cast<int64_t>(files.rlim_cur / 4 * 3);
  if (options.max_connections > most) {
    LogLine(fmt::format("ulimit -n allows only {} connections", most));
    options.max_connections = most;
  }
  return options;
}

}  // namespace

// Threads end first, then workers, then the loops that they wake, and last what the loops share.
struct HttpServer::Running {
  Running(const ServeOptions& given, HttpHandler& handler)
      : options(FitToMachine(given)), shared{options, handler} {}

  ServeOptions options;
  SharedByLoops shared;
  std::list<EventLoop> loops;
  Workers workers = {WorkerQueue(options.threads), WorkerQueue(options.threads)};
  std::vector<std::jthread> threads;
};

HttpServer::HttpServer(const ServeOptions& options, HttpHandler& handler) {
  const Listener listener(options.host, static_cast<int>(options.port));
  url_ = listener.Url();
  running_ = std::make_unique<Running>(options, handler);
  while (std::ssize(running_->loops) < running_->options.threads) {
    EventLoop& loop =
        running_->loops.emplace_back(running_->shared, running_->workers, listener.descriptor());
    running_->threads.emplace_back([&loop](const std::stop_token& stop) { loop.Run(stop); });
  }
}

HttpServer::~HttpServer() {
  for (std::jthread& thread : running_->threads) thread.request_stop();
}

}  // namespace coppice::serve
