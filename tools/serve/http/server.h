#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tools/serve/http/message.h"
#include "tools/serve/options.h"

namespace coppice::serve {

/// What answers requests. Any thread may call it, and it throws nothing but `std::bad_alloc`.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  /// With `on_loop`, other connections are waiting. Then it gives nothing for a request that would
  /// take long, sets its `is_batch`, and is asked again on a worker's thread.
  virtual std::optional<HttpResponse> Answer(HttpRequest& request, bool on_loop) = 0;

  /// Is told of a request that was past one of the server's limits.
  virtual void OnRefusal(HttpStatus status) = 0;
  virtual void OnConnections(int change) = 0;
};

/// An event loop for each thread, and workers for what would hold a loop up.
class HttpServer {
 public:
  /// Starts to answer at once.
  HttpServer(const ServeOptions& options, HttpHandler& handler);
  /// Stops listening, and finishes the requests that have begun.
  ~HttpServer();

  const std::string& url() const { return url_; }

 private:
  struct Running;

  std::string url_;
  std::unique_ptr<Running> running_;
};

}  // namespace coppice::serve
