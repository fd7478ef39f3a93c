#pragma once

#include <optional>

#include "tools/serve/http/message.h"
#include "tools/serve/models/model.h"
#include "tools/serve/models/repository.h"
#include "tools/serve/protocols/routes.h"

namespace coppice::serve {

/// A request for a model's answers. Each protocol turns its body into a table, has the model score
/// that, and writes the scores. They throw an `Error`, an `HttpError` or `NeedsWorker`.
struct Inference {
  /// By the protocol that the endpoint and the body call for.
  HttpResponse Answer(Endpoint endpoint);
  /// What the body does not name, the URL's `signature` and `fetch` may.
  Query QueryFor(std::string_view signature = {}, std::vector<std::string> outputs = {}) const;

  const ServedModel& model;
  const HttpRequest& request;
  bool on_loop = false;
  bool wants_inputs = false;
  /// Set by the protocol, for the metrics and the log.
  ScoredRows scores = {};
};

// TensorFlow Serving's REST API.
HttpResponse AnswerPredict(Inference& inference);
HttpResponse AnswerClassify(Inference& inference);
HttpResponse AnswerRegress(Inference& inference);
/// Of one version, or else of all.
HttpResponse DescribeStatus(const ModelVersions& model, const ModelVersion* only);
HttpResponse DescribeSignatures(const ServedModel& model);

// The Open Inference Protocol.
HttpResponse AnswerInfer(Inference& inference);
HttpResponse DescribeServer();
HttpResponse DescribeModel(const ModelVersions& all, const ServedModel& model,
                           std::string_view signature);

/// Answers a body of CSV, JSON rows or Arrow in kind. Nothing for any other body.
std::optional<HttpResponse> AnswerTable(Inference& inference);

}  // namespace coppice::serve
