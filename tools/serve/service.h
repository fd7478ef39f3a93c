#pragma once

#include <atomic>

#include "tools/serve/http/server.h"
#include "tools/serve/models/metrics.h"
#include "tools/serve/models/repository.h"
#include "tools/serve/models/row_log.h"

namespace coppice::serve {

/// Takes each request to its model and its protocol, and turns errors into statuses.
class ModelService : public HttpHandler {
 public:
  ModelService(const ServeOptions& options, const ModelRepository& repository,
               ServerMetrics& metrics, RowLog& log)
      : options_(options), repository_(repository), metrics_(metrics), log_(log) {}

  std::optional<HttpResponse> Answer(HttpRequest& request, bool on_loop) override;
  void OnRefusal(HttpStatus status) override { metrics_.unrouted().CountRefusal(status); }
  void OnConnections(int change) override { metrics_.CountConnections(change); }

  /// From now on it says that it is not ready.
  void BeginClosing() { is_closing_ = true; }

 private:
  struct Exchange;

  HttpResponse Route(Exchange& exchange);
  HttpResponse Infer(Exchange& exchange);
  HttpResponse ReportMetrics(const ModelCatalog* catalog) const;

  const ServeOptions& options_;
  const ModelRepository& repository_;
  ServerMetrics& metrics_;
  RowLog& log_;
  std::atomic<bool> is_closing_ = false;
};

}  // namespace coppice::serve
