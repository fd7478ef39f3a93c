#include "tools/import/tensorflow/forest_signature.h"

#include <algorithm>
#include <array>
#include <optional>

#include "runtime/graph/graph_tools.h"
#include "tools/import/tensorflow/support.h"

namespace coppice {
namespace {

constexpr std::array<const char*, 3> kOutputs = {"prediction", "margin", "leaves"};

bool HasSignature(const Graph& graph, std::string_view name) {
  return std::ranges::count(graph.signatures, name, &Signature::name) > 0;
}

std::optional<int> LastForestOf(const Graph& graph, const Signature& signature) {
  const std::vector<bool> reached = NodesOfSignature(graph, signature);
  for (int i = static_cast<int>(reached.size()) - 1; i >= 0; --i) {
    if (reached[i] && graph.nodes[i].op == "BoostedTreesPredict") return i;
  }
  return std::nullopt;
}

/// An Estimator's head has the link. With two classes, `logistic` is the second one's probability.
Output PredictionOf(const Signature& signature, Output margin) {
  for (const char* name : {"logistic", "probabilities", "predictions", "scores"}) {
    const auto found = std::ranges::find(signature.outputs, name, &SignatureOutput::name);
    if (found != signature.outputs.end()) return found->tensor;
  }
  return signature.outputs.size() == 1 ? signature.outputs[0].tensor : margin;
}

Signature AddOutputs(Graph& graph, const Signature& host, int position) {
  UniqueNames names;
  for (const Node& node : graph.nodes) names.Take(node.name);
  const Output margin{position, 0};
  Node leaves = graph.nodes[position];
  leaves.op = "BoostedTreesLeaves";
  leaves.attrs.erase("logits_dimension");
  std::array<Node, kOutputs.size()> nodes = {
      {{"", "Identity", {PredictionOf(host, margin)}}, {"", "Identity", {margin}}, leaves}};
  Signature forest{std::string(kForestSignature), host.inputs};
  for (size_t i = 0; i < nodes.size(); ++i) {
    forest.outputs.push_back({kOutputs[i], {static_cast<int>(graph.nodes.size()), 0}});
    nodes[i].name = names.Take(kOutputs[i]);
    graph.nodes.push_back(std::move(nodes[i]));
  }
  return forest;
}

}  // namespace

void AddForestSignature(Graph& graph) {
  if (HasSignature(graph, kForestSignature)) return;
  // `predict` has the most outputs to choose from.
  std::vector<Signature> hosts = graph.signatures;
  if (HasSignature(graph, "predict")) hosts.insert(hosts.begin(), graph.FindSignature("predict"));
  for (const Signature& host : hosts) {
    const std::optional<int> position = LastForestOf(graph, host);
    if (!position) continue;
    graph.signatures.push_back(AddOutputs(graph, host, *position));
    return;
  }
}

void DropUnusedButForestOutputs(Graph& graph) {
  Signature kept;
  const auto has_forest = [&](const Signature& each) {
    return LastForestOf(graph, each).has_value();
  };
  if (std::ranges::any_of(graph.signatures, has_forest)) {
    for (int i = 0; i < std::ssize(graph.nodes); ++i) {
      if (std::ranges::count(kOutputs, graph.nodes[i].name) > 0)
        kept.outputs.push_back({graph.nodes[i].name, {i, 0}});
    }
  }
  graph.signatures.push_back(std::move(kept));
  DropUnused(graph);
  graph.signatures.pop_back();
}

}  // namespace coppice
