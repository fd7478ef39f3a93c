#include <algorithm>
#include <filesystem>

#include "coppice/compose.h"
#include "runtime/fail.h"
#include "runtime/file/files.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/sample/take_sample.h"
#include "runtime/values/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/rows/input_file.h"
#include "tools/text/graph_text.h"

namespace coppice::cli {
namespace {

/// Has every signature give just these outputs or nodes, and drops those that have no such outputs
/// if another has.
void KeepOutputs(Graph& graph, const std::vector<std::string>& names) {
  const auto lacks_one = [&](const Signature& signature) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return std::ranges::count(signature.outputs, name, &SignatureOutput::name) == 0 &&
             std::ranges::count(graph.nodes, SplitReference(name).first, &Node::name) == 0;
    });
  };
  if (!std::ranges::all_of(graph.signatures, lacks_one)) std::erase_if(graph.signatures, lacks_one);
  for (Signature& signature : graph.signatures) {
    std::vector<SignatureOutput> kept;
    for (const std::string& name : names) {
      if (std::ranges::count(kept, name, &SignatureOutput::name) > 0) continue;
      const auto found = std::ranges::find(signature.outputs, name, &SignatureOutput::name);
      kept.push_back(found != signature.outputs.end()
                         ? *found
                         : SignatureOutput{name, graph.FindOutput(name)});
    }
    signature.outputs = std::move(kept);
  }
  DropUnused(graph);
}

/// The signatures that are named go with the sources in order, or a single one with the last.
Graph JoinSources(const Flags& flags) {
  const std::vector<std::string>& names = flags.import.signatures;
  if (names.size() > 1 && names.size() != flags.graphs.size())
    throw UsageError("name one signature, or one for each source");
  std::optional<Graph> joined;
  for (size_t i = 0; i < flags.graphs.size(); ++i) {
    Flags own = flags;
    if (names.size() > 1) own.import.signatures = {names[i]};
    if (names.size() == 1 && i + 1 < flags.graphs.size()) own.import.signatures.clear();
    Graph next = OpenGraph(own, i);
    joined = joined ? At(flags.graphs[i], [&] { return Compose(*joined, next); }) : std::move(next);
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
  Graph graph = flags.graphs.size() == 1 ? OpenGraph(flags) : JoinSources(flags);
  if (!flags.fetch.empty()) KeepOutputs(graph, flags.fetch);
  for (const std::string& entry : flags.metadata) {
    const size_t equals = entry.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw UsageError("--meta takes KEY=VALUE, got " + Quote(entry));
    graph.metadata[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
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
