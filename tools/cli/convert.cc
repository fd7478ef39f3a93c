#include <algorithm>
#include <filesystem>

#include "runtime/fail.h"
#include "runtime/file/files.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/graph/metadata.h"
#include "runtime/graph/signatures.h"
#include "runtime/sample/take_sample.h"
#include "runtime/values/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/import/stages.h"
#include "tools/inspect/reasons.h"
#include "tools/rows/input_file.h"
#include "tools/text/graph_text.h"

namespace coppice::cli {
namespace {

/// Has every signature give just these outputs or nodes, and drops those that have no such outputs
/// if another has.
void KeepOutputs(Graph& graph, const std::vector<std::string>& names) {
  const auto lacks_one = [&](const Signature& signature) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return FindOutputNamed(graph, signature, name) == nullptr &&
             std::ranges::count(graph.nodes, SplitReference(name).first, &Node::name) == 0;
    });
  };
  const bool any_has_all = !std::ranges::all_of(graph.signatures, lacks_one);
  std::vector<Signature> kept;
  for (const Signature& signature : graph.signatures) {
    if ((any_has_all && lacks_one(signature)) ||
        (IsOfStages(signature) && graph.signatures.size() > 1))
      continue;
    auto& outputs =
        kept.emplace_back(Signature{signature.name, signature.inputs, {}, signature.variant_of})
            .outputs;
    for (const std::string& name : names) {
      if (std::ranges::count(outputs, name, &SignatureOutput::name) > 0) continue;
      const SignatureOutput* found = FindOutputNamed(graph, signature, name);
      outputs.push_back(found != nullptr ? *found : SignatureOutput{name, graph.FindOutput(name)});
    }
  }
  graph.signatures = std::move(kept);
  DropUnused(graph);
  graph.metadata.erase(kBaselineKey);
}

/// Takes NAME= off the front of a source, unless that is part of its path.
std::string TakeModelName(std::string& source) {
  const size_t equals = source.find('=');
  std::error_code ignored;
  if (equals == 0 || equals == std::string::npos || source.find('/') < equals ||
      std::filesystem::exists(source, ignored))
    return "";
  std::string name = source.substr(0, equals);
  source.erase(0, equals + 1);
  return name;
}

/// Sources in a row that have names are one stage, side by side. The signatures that are named go
/// with the sources in order, or a single one with the last.
Graph JoinSources(Flags flags) {
  const size_t count = flags.graphs.size();
  std::vector<std::string> names(count);
  std::ranges::transform(flags.graphs, names.begin(), TakeModelName);
  if (count == 1 && names[0].empty()) return OpenGraph(flags);
  const std::vector<std::string> signatures = std::exchange(flags.import.signatures, {});
  if (signatures.size() > 1 && signatures.size() != count)
    throw UsageError("name one signature, or one for each source");

  std::optional<Graph> joined;
  std::vector<NamedGraph> beside;
  for (size_t i = 0; i < count; ++i) {
    if (signatures.size() > 1) flags.import.signatures = {signatures[i]};
    if (signatures.size() == 1 && i + 1 == count) flags.import.signatures = signatures;
    if (joined) flags.import.offered = OfferedBy(*joined);
    Graph next = OpenGraph(flags, i);
    if (!names[i].empty()) {
      beside.push_back({names[i], std::move(next)});
      if (i + 1 < count && !names[i + 1].empty()) continue;
      next = SideBySide(std::exchange(beside, {}));
    }
    const auto note = [&](const std::string& text) { Say(flags.graphs[i] + ": " + text); };
    joined = joined ? At(flags.graphs[i], [&] { return AddStage(*joined, next, note); })
                    : std::move(next);
  }
  return *std::move(joined);
}

}  // namespace

Graph OpenGraph(const Flags& flags, size_t which) {
  ImportOptions options = flags.import;
  options.fetch = flags.fetch;
  options.note = Say;
  // Of a SavedModel, only what is asked for has to be supported.
  if (!flags.signature.empty() && !flags.graphs[which].ends_with(".cpg"))
    options.signatures = {flags.signature};
  return Import(flags.graphs[which], options);
}

Graph AddReasons(Graph graph, const Flags& flags) {
  if (flags.reasons == 0) return graph;
  return WithReasons(Session(std::move(graph), flags.session),
                     {flags.reasons, flags.reasons_down, flags.signature});
}

std::vector<std::string> FetchesWithReasons(const Flags& flags) {
  std::vector<std::string> names = flags.fetch;
  for (const std::string& name : ReasonOutputs(flags.fetch.empty() ? 0 : flags.reasons)) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

void CheckWritable(const std::string& path) {
  if (path != "-" && !std::filesystem::is_other(path)) const AtomicFile never_committed(path);
}

void WriteGraph(const Graph& graph, const std::string& path) {
  Sink sink(path);
  sink.Write(path == "-" || Lowercase(path).ends_with(".json") ? WriteGraphText(graph)
                                                               : SaveBytes(graph));
  sink.Commit();
}

int Convert(const Flags& flags) {
  Graph graph = AddReasons(JoinSources(flags), flags);
  if (!flags.fetch.empty()) KeepOutputs(graph, FetchesWithReasons(flags));
  for (const std::string& entry : flags.metadata) {
    const size_t equals = entry.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw UsageError("--meta takes KEY=VALUE, got " + Quote(entry));
    graph.metadata[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  graph = WithBaseline(std::move(graph), flags);
  // Making a session checks the graph and runs its initializer.
  const Session session =
      At(flags.graphs.back(), [&] { return Session(std::move(graph), flags.session); });
  if (flags.sample.empty()) {
    WriteGraph(session.graph(), flags.output);
  } else {
    InputFile rows(flags.sample, flags.read);
    const bool names_one = flags.graphs.size() == 1 && !flags.import.signatures.empty();
    WriteGraph(TakeSample(session, rows, names_one ? flags.import.signatures[0] : ""),
               flags.output);
  }
  return 0;
}

}  // namespace coppice::cli
