#include "coppice/scope.h"

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"

namespace coppice {

struct Scope::Names {
  UniqueNames unique;
  size_t nodes_seen = 0;
};

Scope::Scope(Graph& graph) : graph_(&graph), names_(std::make_shared<Names>()) {}

Scope Scope::WithName(std::string name) const {
  Scope scope = *this;
  scope.name_ = std::move(name);
  return scope;
}

Scope Scope::Within(const std::string& prefix) const {
  Scope scope = *this;
  scope.prefix_ += prefix + "/";
  return scope;
}

Scope Scope::After(int node) const {
  Scope scope = *this;
  scope.control_inputs_.push_back(node);
  return scope;
}

int Scope::AddNode(const std::string& op, const std::vector<InputList>& inputs,
                   Attributes attrs) const {
  Node node{prefix_ + (name_.empty() ? op : name_), op, {}, std::move(attrs), control_inputs_};
  for (const InputList& list : inputs) {
    for (const Input& input : list) {
      if (input.output_) {
        node.inputs.push_back(*input.output_);
      } else {
        node.inputs.push_back(
            {Append({node.name + "/Const", "Const", {}, {{"value", input.constant_}}})});
      }
    }
  }
  return Append(std::move(node));
}

void Scope::AddSignature(std::string name, std::vector<SignatureOutput> outputs) const {
  graph_->signatures.push_back({std::move(name), {}, std::move(outputs)});
  try {
    CheckStructure(*graph_);
  } catch (...) {
    graph_->signatures.pop_back();
    throw;
  }
  Signature& signature = graph_->signatures.back();
  std::vector<int> roots;
  roots.reserve(signature.outputs.size());
  for (const SignatureOutput& output : signature.outputs) roots.push_back(output.tensor.node);
  const std::vector<bool> needed = NodesNeededBy(graph_->nodes, roots);
  for (int i = 0; i < std::ssize(needed); ++i) {
    const Node& node = graph_->nodes[i];
    if (needed[i] && node.op == "Placeholder") {
      signature.inputs.push_back({node.name, {i, 0}, PlaceholderType(node)});
    }
  }
}

void Scope::AddInitializer(int node) const { graph_->initializer.push_back(node); }

NodeBuilder::NodeBuilder(
    const Scope& scope, const std::string& op, const std::vector<InputList>& inputs,
    std::initializer_list<std::pair<const char*, std::optional<Attribute>>> attrs) {
  Attributes given;
  for (const auto& [name, value] : attrs) {
    if (value) given.emplace(name, *value);
  }
  node = scope.AddNode(op, inputs, std::move(given));
}

int Scope::Append(Node node) const {
  // The graph may have nodes that came from elsewhere.
  while (names_->nodes_seen < graph_->nodes.size()) {
    names_->unique.Take(graph_->nodes[names_->nodes_seen++].name);
  }
  node.name = names_->unique.Take(node.name);
  graph_->nodes.push_back(std::move(node));
  names_->nodes_seen = graph_->nodes.size();
  return static_cast<int>(graph_->nodes.size()) - 1;
}

}  // namespace coppice
