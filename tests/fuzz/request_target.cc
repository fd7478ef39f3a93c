#include "tests/fuzz/targets.h"
#include "tools/import/import.h"
#include "tools/serve/protocols/protocols.h"
#include "tools/serve/protocols/routes.h"
#include "tools/text/graph_text.h"

namespace coppice {
namespace {

/// It gives back values of many kinds.
constexpr std::string_view kEchoGraph = R"({"inputs": {
    "any": {"dtype": "float32", "shape": null}, "n": {"dtype": "int32", "shape": [-1, 2]},
    "a_bytes": {"dtype": "string", "shape": [-1]}, "flag": {"dtype": "bool", "shape": []},
    "list": {"dtype": "int64", "shape": [-1, -1], "layout": "ragged"},
    "set": {"dtype": "string", "shape": [-1, -1], "layout": "sparse"}},
  "nodes": [],
  "outputs": {"scores": "any", "n": "n", "classes": "a_bytes", "flag": "flag", "list": "list", "set": "set"}})";

const serve::ServedModel& FuzzedModel(std::string_view name) {
  constexpr Limits kRunLimits = {.max_run_bytes = 4 << 20};
  static const serve::ServedModel echo("echo", 1, ReadGraphText(kEchoGraph), kRunLimits);
  static const serve::ServedModel forest(
      "forest", 1, Import(COPPICE_SOURCE_DIR "/tests/import/data/forests/lgb_binary.txt"),
      kRunLimits);
  return name == echo.name() ? echo : forest;
}

std::string_view TakeUntil(std::string_view& bytes, char end) {
  const std::string_view taken = bytes.substr(0, bytes.find(end));
  bytes.remove_prefix(std::min(taken.size() + 1, bytes.size()));
  return taken;
}

}  // namespace

void FuzzRequest(std::string_view bytes) try {
  serve::HttpRequest request;
  request.path = TakeUntil(bytes, '\n');
  for (std::string_view line; !(line = TakeUntil(bytes, '\n')).empty();) {
    const std::string_view name = TakeUntil(line, '=');
    request.headers.pairs.emplace_back(name, line);
  }
  request.parameters = request.headers;
  request.body = bytes;
  request.deadline = serve::ServerClock::now() + std::chrono::seconds(2);
  const serve::UrlTarget target = serve::ParseTarget(request.path);
  serve::Decompress(request, 1 << 20);
  serve::Inference inference{FuzzedModel(target.model), request};
  inference.Answer(target.endpoint);
} catch (const serve::HttpError& error) {
  throw Error(ErrorCode::kInvalid, error.what());
}

}  // namespace coppice
