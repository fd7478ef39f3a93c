#include "tools/serve/service.h"

#include "runtime/fail.h"
#include "runtime/table/name_index.h"
#include "runtime/values/text.h"
#include "tools/serve/log.h"
#include "tools/serve/protocols/protocols.h"
#include "tools/serve/protocols/routes.h"

namespace coppice::serve {
namespace {

const ModelVersions& FindModel(const ModelCatalog& catalog, std::string_view name) {
  if (const auto found = catalog.find(name); found != catalog.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(catalog.size());
  for (const auto& each : catalog) names.push_back(each.first);
  throw HttpError(kNotFound, fmt::format("there is no model {}; the server has {}", Quote(name),
                                         ListNames(names)));
}

/// Null if the URL names none.
const ModelVersion* FindNamedVersion(const ModelVersions& model, const UrlTarget& target) {
  if (target.version.empty() && target.label.empty()) return nullptr;
  const auto label = model.labels.find(target.label);
  const auto found = model.versions.find(
      label != model.labels.end() ? label->second : ParseVersion(target.version).value_or(-1));
  if (found != model.versions.end()) return &found->second;
  throw HttpError(kNotFound,
                  fmt::format("the model {} is not served with the {} {}", Quote(target.model),
                              target.label.empty() ? "version" : "label",
                              Quote(target.label.empty() ? target.version : target.label)));
}

HttpStatus StatusOf(ErrorCode code) {
  return code == ErrorCode::kLimit       ? kTooLarge
         : code == ErrorCode::kCancelled ? kUnavailable
         : code == ErrorCode::kFile      ? kServerFault
                                         : kBadRequest;
}

/// The Open Inference Protocol says no with a 4xx and no body.
HttpResponse Health(bool is_well) { return {.status = is_well ? kOk : kBadRequest}; }

}  // namespace

struct ModelService::Exchange {
  HttpRequest& request;
  bool on_loop;
  std::shared_ptr<const ModelCatalog> catalog;
  /// Absent until the path is understood.
  std::optional<UrlTarget> target = {};
  /// Null until it is found.
  const ModelVersion* version = nullptr;
};

std::optional<HttpResponse> ModelService::Answer(HttpRequest& request, bool on_loop) {
  Exchange exchange{request, on_loop, repository_.catalog()};
  HttpResponse response;
  try {
    response = Route(exchange);
  } catch (const NeedsWorker& deferred) {
    request.is_batch = deferred.is_batch;
    return std::nullopt;
  } catch (const HttpError& error) {
    response = ErrorResponse(error.status, error.what());
  } catch (const Error& error) {
    response = ErrorResponse(StatusOf(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    response = ErrorResponse(kUnavailable, "out of memory");
  } catch (const std::exception& error) {
    response = ErrorResponse(kServerFault, error.what());
  }
  if (response.status == kServerFault)
    LogLine(fmt::format("failed at {}: {}", Quote(request.path), TrimSpace(response.body)));
  const ModelVersion* const version = exchange.version;
  if (version != nullptr) {
    response.headers.reserve(response.headers.size() + 2);
    response.headers.emplace_back("X-Model-Version", version->model->version());
    response.headers.emplace_back("X-Model-Fingerprint", version->model->fingerprint());
  }
  // Probes and scrapes would drown a quiet model's figures.
  if (!exchange.target || exchange.target->has_body()) {
    (version != nullptr ? *version->meter : metrics_.unrouted())
        .CountRequest(response.status, ServerClock::now() - request.start);
  }
  return response;
}

HttpResponse ModelService::Route(Exchange& exchange) {
  const HttpRequest& request = exchange.request;
  const UrlTarget& target = exchange.target.emplace(ParseTarget(request.path));
  if (target.has_body() ? request.method != "POST"
                        : request.method != "GET" && request.method != "HEAD") {
    const std::string allowed = target.has_body() ? "POST" : "GET, HEAD";
    HttpResponse response = ErrorResponse(kWrongMethod, "this path takes " + allowed);
    response.headers.emplace_back("Allow", allowed);
    return response;
  }
  const ModelCatalog* const catalog = exchange.catalog.get();
  if (target.endpoint == Endpoint::kLive) return Health(true);
  if (target.endpoint == Endpoint::kReady) return Health(catalog != nullptr && !is_closing_);
  if (target.endpoint == Endpoint::kMetrics) return ReportMetrics(catalog);
  if (target.endpoint == Endpoint::kServerMetadata) return DescribeServer();
  if (catalog == nullptr && target.endpoint == Endpoint::kModelReady) return Health(false);
  if (catalog == nullptr) throw HttpError(kUnavailable, "the models are still being loaded");

  const ModelVersions& model = FindModel(*catalog, target.model);
  const ModelVersion* const named = FindNamedVersion(model, target);
  const ModelVersion* const version = named != nullptr ? named : model.newest();
  if (version != nullptr && version->model != nullptr) exchange.version = version;
  if (target.endpoint == Endpoint::kStatus) return DescribeStatus(model, named);
  if (target.endpoint == Endpoint::kModelReady) return Health(exchange.version != nullptr);
  if (exchange.version == nullptr) {
    const ModelVersion& refused = named != nullptr ? *named : model.versions.begin()->second;
    throw HttpError(kNotFound, "that model is not served: " + refused.failure);
  }
  if (target.endpoint == Endpoint::kSignatures) return DescribeSignatures(*version->model);
  if (target.endpoint == Endpoint::kModelMetadata)
    return DescribeModel(model, *version->model, request.parameters.Find("signature"));
  return Infer(exchange);
}

HttpResponse ModelService::Infer(Exchange& exchange) {
  if (!exchange.on_loop) {
    if (ServerClock::now() >= exchange.request.deadline)
      throw HttpError(kUnavailable, "the request waited past --timeout for its turn");
    Decompress(exchange.request, options_.max_body_bytes);
  }
  Inference inference{*exchange.version->model, exchange.request, exchange.on_loop, log_.Draw()};
  HttpResponse response = inference.Answer(exchange.target->endpoint);
  exchange.version->meter->CountRows(InputRowsOf(inference.scores.batch).value_or(1));
  log_.Add(inference.model, inference.scores, inference.wants_inputs);
  return response;
}

HttpResponse ModelService::ReportMetrics(const ModelCatalog* catalog) const {
  std::string text = metrics_.Report() +
                     MetricHeading("coppice_model_info", "gauge", "The versions that are served.");
  const ModelCatalog none;
  for (const auto& [name, model] : catalog != nullptr ? *catalog : none) {
    for (const auto& [number, version] : model.versions) {
      if (version.model == nullptr) continue;
      text += fmt::format("coppice_model_info{{{},fingerprint=\"{}\"}} 1\n",
                          version.meter->labels(), version.model->fingerprint());
    }
  }
  return {std::move(text), "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace coppice::serve
