#include <algorithm>
#include <set>

#include "runtime/fail.h"
#include "runtime/graph/metadata.h"
#include "tools/import/tensorflow/conditionals.h"
#include "tools/import/tensorflow/node_importer.h"
#include "tools/import/tensorflow/protos.h"
#include "tools/import/tensorflow/support.h"
#include "tools/import/tensorflow/tensorflow.h"
#include "tools/text/graph_text.h"

namespace coppice {
namespace {

/// The nodes that nothing reads, which are the likely outputs.
std::string LastNodes(const tf::GraphDef& source) {
  constexpr size_t kMostShown = 10;
  std::set<std::string_view> read;
  for (const tf::NodeDef& node : source.node()) {
    for (const std::string_view input : node.input())
      read.insert(SplitReference(input.substr(input.starts_with('^') ? 1 : 0)).first);
  }
  std::vector<std::string_view> last;
  for (const tf::NodeDef& node : source.node()) {
    if (!read.contains(node.name()) && last.size() < kMostShown) last.emplace_back(node.name());
  }
  return QuoteNames(last);
}

}  // namespace

Graph ImportGraphDef(std::string_view bytes, bool is_text, const ImportOptions& options) {
  tf::GraphDef source;
  (is_text ? ParseText : ParseBinary)(bytes, source);
  Require(source.node_size() > 0, "it holds no nodes, so it is not a TensorFlow GraphDef");
  if (options.fetch.empty())
    Fail("a GraphDef does not name its outputs: choose them with --fetch. Its last nodes are {}",
         LastNodes(source));

  Graph graph;
  NodeImporter importer(source, graph, AllOps());
  Signature signature{std::string(kDefaultSignature)};
  for (const tf::NodeDef& node : source.node()) {
    if (node.op() != "Placeholder") continue;
    const Output input = importer.Import(node.name());
    // One of a type that Coppice lacks has another op name by now, and matters only if it is
    // needed.
    if (graph.nodes[input.node].op != "Placeholder") continue;
    const ValueType type = PlaceholderType(graph.nodes[input.node]);
    graph.nodes[input.node] = MakePlaceholder(node.name(), type);
    signature.inputs.push_back({node.name(), input, type});
  }
  for (const std::string& fetch : options.fetch) {
    if (std::ranges::count(signature.outputs, fetch, &SignatureOutput::name) == 0)
      signature.outputs.push_back({fetch, importer.Import(fetch)});
  }
  graph.signatures.push_back(std::move(signature));
  RewriteConditionals(graph, AllOps());
  CheckSupport(graph, {{}}, AllOps());
  DropUnused(graph);
  graph.metadata[kSourceKey] = "TensorFlow GraphDef";
  return graph;
}

}  // namespace coppice
