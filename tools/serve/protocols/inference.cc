#include "tools/serve/protocols/protocols.h"

namespace coppice::serve {

HttpResponse Inference::Answer(Endpoint endpoint) {
  if (endpoint == Endpoint::kClassify) return AnswerClassify(*this);
  if (endpoint == Endpoint::kRegress) return AnswerRegress(*this);
  if (std::optional<HttpResponse> table = AnswerTable(*this)) return *std::move(table);
  return endpoint == Endpoint::kPredict ? AnswerPredict(*this) : AnswerInfer(*this);
}

Query Inference::QueryFor(std::string_view signature, std::vector<std::string> outputs) const {
  return {model.FindSignature(signature.empty() ? request.parameters.Find("signature") : signature),
          outputs.empty() ? request.parameters.FindAll("fetch") : std::move(outputs),
          request.deadline,
          on_loop,
          wants_inputs,
          request.body.size()};
}

}  // namespace coppice::serve
