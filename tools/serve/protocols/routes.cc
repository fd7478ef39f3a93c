#include "tools/serve/protocols/routes.h"

#include <algorithm>
#include <array>

#include "runtime/fail.h"
#include "tools/serve/http/message.h"

namespace coppice::serve {
namespace {

/// Between `prefix` and `suffix` is NAME, NAME/versions/N or NAME/labels/LABEL, if there is a
/// prefix. The first that fits is taken, in any letter case, as TensorFlow Serving has it.
struct UrlPattern {
  std::string_view prefix;
  std::string_view suffix;
  Endpoint endpoint;
};

constexpr auto kUrlPatterns = std::to_array<UrlPattern>({
    {"/v1/models/", ":predict", Endpoint::kPredict},
    {"/v2/models/", "/infer", Endpoint::kInfer},
    {"/v1/models/", ":classify", Endpoint::kClassify},
    {"/v1/models/", ":regress", Endpoint::kRegress},
    {"/v1/models/", "/metadata", Endpoint::kSignatures},
    {"/v1/models/", "", Endpoint::kStatus},
    {"/v2/models/", "/ready", Endpoint::kModelReady},
    {"/v2/models/", "", Endpoint::kModelMetadata},
    {"", "/v2", Endpoint::kServerMetadata},
    {"", "/v2/health/live", Endpoint::kLive},
    {"", "/v2/health/ready", Endpoint::kReady},
    {"", "/metrics", Endpoint::kMetrics},
    {"", "/monitoring/prometheus/metrics", Endpoint::kMetrics},
});

std::optional<UrlTarget> MatchPattern(const UrlPattern& pattern, std::string_view path) {
  if (!EqualInAnyCase(path.substr(0, pattern.prefix.size()), pattern.prefix)) return std::nullopt;
  path.remove_prefix(pattern.prefix.size());
  const size_t end = path.size() - std::min(path.size(), pattern.suffix.size());
  if (!EqualInAnyCase(path.substr(end), pattern.suffix)) return std::nullopt;
  path.remove_suffix(pattern.suffix.size());
  if (pattern.prefix.empty() != path.empty()) return std::nullopt;
  UrlTarget target{pattern.endpoint, path.substr(0, path.find('/'))};
  path.remove_prefix(target.model.size());
  if (pattern.prefix.empty() != target.model.empty() ||
      target.model.find(':') != std::string_view::npos)
    return std::nullopt;
  if (path.empty()) return target;
  const std::string_view last = path.substr(path.rfind('/') + 1);
  path.remove_suffix(last.size());
  const bool is_version = EqualInAnyCase(path, "/versions/");
  if (last.empty() || (!is_version && !EqualInAnyCase(path, "/labels/"))) return std::nullopt;
  (is_version ? target.version : target.label) = last;
  return target;
}

}  // namespace

UrlTarget ParseTarget(std::string_view path) {
  const std::string_view trimmed = path.substr(0, path.size() - (path.ends_with('/') ? 1 : 0));
  for (const UrlPattern& pattern : kUrlPatterns) {
    if (const std::optional<UrlTarget> target = MatchPattern(pattern, trimmed)) return *target;
  }
  throw HttpError(kNotFound, fmt::format("there is nothing at {}; a model answers at "
                                         "/v1/models/NAME:predict and /v2/models/NAME/infer",
                                         Quote(path)));
}

}  // namespace coppice::serve
