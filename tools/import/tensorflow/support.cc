#include "tools/import/tensorflow/support.h"

#include <map>
#include <set>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"

namespace coppice {

std::vector<bool> NodesOfSignature(const Graph& graph, const Signature& signature) {
  std::set<Output> fed;
  for (const SignatureInput& input : signature.inputs) {
    fed.insert(input.tensor);
    if (input.type.layout == Layout::kDense) continue;
    const std::vector<Output>& parts = graph.nodes[input.tensor.node].inputs;
    fed.insert(parts.begin(), parts.end());
  }
  std::vector<int> roots;
  for (const SignatureOutput& output : signature.outputs) {
    if (!fed.contains(output.tensor)) roots.push_back(output.tensor.node);
  }
  return NodesNeededBy(graph.nodes, roots, [&](Output output) { return fed.contains(output); });
}

void ForEachReachedNode(const Graph& graph, const std::vector<bool>& marked,
                        const std::function<void(const Node&)>& visit) {
  std::map<std::string, const Function*> unseen;
  for (const Function& function : graph.functions) unseen[function.name] = &function;
  std::vector<const Node*> reached;
  for (size_t i = 0; i < marked.size(); ++i) {
    if (marked[i]) reached.push_back(&graph.nodes[i]);
  }
  for (size_t next = 0; next < reached.size(); ++next) {
    visit(*reached[next]);
    for (const std::string& name : FunctionsNamedBy(*reached[next])) {
      const auto function = unseen.extract(name);
      if (function.empty()) continue;
      for (const Node& node : function.mapped()->nodes) reached.push_back(&node);
    }
  }
}

void CheckSupport(const Graph& graph, const std::vector<std::vector<int>>& initializers,
                  const Registry& registry) {
  std::map<std::string, std::string> node_using;
  std::string convertible;
  for (size_t s = 0; s < graph.signatures.size(); ++s) {
    bool is_supported = true;
    const auto check = [&](const Node& node) {
      if (FindOp(registry, node.op) != nullptr) return;
      node_using.emplace(node.op, node.name);
      is_supported = false;
    };
    ForEachReachedNode(graph, NodesOfSignature(graph, graph.signatures[s]), check);
    ForEachReachedNode(graph, NodesNeededBy(graph.nodes, initializers[s]), check);
    if (is_supported) convertible += " --signature " + Quote(graph.signatures[s].name);
  }
  if (node_using.empty()) return;
  std::string message = "the model needs ops that Coppice does not have:";
  for (const auto& [op, node] : node_using)
    message += fmt::format("\n  {}, in the node {}", op, Quote(node));
  if (node_using.contains("NextIteration")) {
    message +=
        "\nThese form a TensorFlow 1 while loop. Export with "
        "tf.compat.v1.enable_control_flow_v2().";
  }
  Fail(ErrorCode::kUnsupported, "{}\n{}", message,
       convertible.empty() ? "No signature converts without them."
                           : "The rest converts with" + convertible);
}

}  // namespace coppice
