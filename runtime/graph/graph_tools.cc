#include "runtime/graph/graph_tools.h"

#include <charconv>
#include <memory_resource>
#include <unordered_set>

#include "runtime/fail.h"

namespace coppice {
namespace {

template <typename List>
void CheckNames(const List& list, std::string_view what) {
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_set<std::string_view> seen(list.size(), &memory);
  for (const auto& item : list) {
    Require(!item.name.empty(), "every {} needs a name", what);
    if (!seen.insert(item.name).second)
      Fail("more than one {} is named {}", what, Quote(item.name));
  }
}

void CheckReference(Output output, size_t nodes_before, std::string_view from) {
  if (output.node < 0 || static_cast<size_t>(output.node) >= nodes_before || output.index < 0) {
    Fail("{} refers to a node that does not come before it", Quote(from));
  }
}

void CheckNodes(const std::vector<Node>& nodes) {
  CheckNames(nodes, "node");
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const Output input : nodes[i].inputs) CheckReference(input, i, nodes[i].name);
    for (const int input : nodes[i].control_inputs) CheckReference({input, 0}, i, nodes[i].name);
  }
}

void CheckSignature(const Signature& signature, size_t nodes) {
  CheckNames(signature.inputs, "input");
  CheckNames(signature.outputs, "output");
  for (const SignatureInput& input : signature.inputs) {
    CheckReference(input.tensor, nodes, input.name);
    if (input.type.dtype == DType::kNone || input.type.dtype > DType::kString) {
      Fail("the input {} cannot be of type {}", Quote(input.name), input.type.dtype);
    }
  }
  for (const SignatureOutput& output : signature.outputs) {
    CheckReference(output.tensor, nodes, output.name);
  }
}

void DropUnusedFunctions(Graph& graph) {
  std::unordered_map<std::string_view, const Function*> unseen;
  for (const Function& function : graph.functions) unseen[function.name] = &function;
  std::vector<const std::vector<Node>*> bodies = {&graph.nodes};
  std::unordered_set<std::string> used;
  for (size_t next = 0; next < bodies.size(); ++next) {
    for (const Node& node : *bodies[next]) {
      for (const std::string& name : FunctionsNamedBy(node)) {
        if (auto found = unseen.extract(name)) bodies.push_back(&found.mapped()->nodes);
        used.insert(name);
      }
    }
  }
  std::erase_if(graph.functions, [&](const Function& f) { return !used.contains(f.name); });
}

/// Calls `visit` with each reference to a node that the signatures hold.
void ForEachSignatureTensor(Graph& graph, const std::function<void(Output&)>& visit) {
  for (Signature& signature : graph.signatures) {
    for (SignatureInput& input : signature.inputs) visit(input.tensor);
    for (SignatureOutput& output : signature.outputs) visit(output.tensor);
  }
}

}  // namespace

void CheckStructure(const Graph& graph, const Limits& limits) {
  size_t total = graph.nodes.size();
  for (const Function& function : graph.functions) total += function.nodes.size();
  if (std::cmp_greater(total, limits.max_nodes)) {
    FailLimit(fmt::format("a graph of {} nodes", total), "max_nodes", limits.max_nodes);
  }
  CheckNodes(graph.nodes);
  CheckNames(graph.signatures, "signature");
  CheckNames(graph.functions, "function");
  for (const Signature& signature : graph.signatures) CheckSignature(signature, graph.nodes.size());
  for (const int node : graph.initializer) {
    CheckReference({node, 0}, graph.nodes.size(), "initializer");
  }
  for (const Function& function : graph.functions) {
    CheckNodes(function.nodes);
    const size_t size = function.nodes.size();
    for (const Output result : function.results) CheckReference(result, size, function.name);
    for (const int effect : function.effects) CheckReference({effect, 0}, size, function.name);
  }
}

std::pair<std::string_view, int> SplitReference(std::string_view reference) {
  const size_t colon = reference.rfind(':');
  if (colon != std::string_view::npos) {
    int index = 0;
    const char* end = reference.data() + reference.size();
    const auto parsed = std::from_chars(reference.data() + colon + 1, end, index);
    if (parsed.ec == std::errc() && parsed.ptr == end && index >= 0) {
      return {reference.substr(0, colon), index};
    }
  }
  return {reference, 0};
}

std::vector<bool> NodesNeededBy(std::span<const Node> nodes, std::span<const int> roots,
                                const std::function<bool(Output)>& cut) {
  std::vector<bool> needed(nodes.size());
  for (const int root : roots) needed[root] = true;
  for (size_t i = nodes.size(); i-- > 0;) {
    if (!needed[i]) continue;
    for (const Output input : nodes[i].inputs) {
      if (!cut || !cut(input)) needed[input.node] = true;
    }
    for (const int input : nodes[i].control_inputs) {
      if (!cut || !cut({input, 0})) needed[input] = true;
    }
  }
  return needed;
}

std::vector<int> SortNodes(std::vector<Node>& nodes) {
  constexpr int kUnseen = -1;
  constexpr int kOnPath = -2;
  std::vector<int> moved_to(nodes.size(), kUnseen);
  std::vector<Node> sorted;
  std::vector<std::pair<int, size_t>> path;
  const auto enter = [&](int node) {
    if (moved_to[node] == kOnPath) Fail("{} depends on itself", Describe(nodes[node]));
    if (moved_to[node] != kUnseen) return;
    moved_to[node] = kOnPath;
    path.emplace_back(node, 0);
  };
  for (int root = 0; root < std::ssize(nodes); ++root) {
    for (enter(root); !path.empty();) {
      Node& node = nodes[path.back().first];
      const size_t next = path.back().second++;
      if (next < node.inputs.size()) {
        enter(node.inputs[next].node);
      } else if (next < node.inputs.size() + node.control_inputs.size()) {
        enter(node.control_inputs[next - node.inputs.size()]);
      } else {
        Renumber(node, moved_to);
        moved_to[path.back().first] = static_cast<int>(sorted.size());
        sorted.push_back(std::move(node));
        path.pop_back();
      }
    }
  }
  nodes = std::move(sorted);
  return moved_to;
}

void Renumber(Node& node, std::span<const int> moved_to) {
  for (Output& input : node.inputs) input.node = moved_to[input.node];
  for (int& input : node.control_inputs) input = moved_to[input];
}

void RenumberRoots(Graph& graph, std::span<const int> moved_to) {
  for (int& node : graph.initializer) node = moved_to[node];
  ForEachSignatureTensor(graph, [&](Output& tensor) { tensor.node = moved_to[tensor.node]; });
}

void DropUnused(Graph& graph) {
  std::vector<int> roots = graph.initializer;
  ForEachSignatureTensor(graph, [&](Output& tensor) { roots.push_back(tensor.node); });
  const std::vector<bool> needed = NodesNeededBy(graph.nodes, roots);

  std::vector<int> moved_to(graph.nodes.size());
  std::vector<Node> kept;
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    if (!needed[i]) continue;
    moved_to[i] = static_cast<int>(kept.size());
    Renumber(kept.emplace_back(std::move(graph.nodes[i])), moved_to);
  }
  graph.nodes = std::move(kept);
  RenumberRoots(graph, moved_to);
  DropUnusedFunctions(graph);
}

std::vector<std::string> FunctionsNamedBy(const Node& node) {
  std::vector<std::string> names;
  for (const auto& [key, value] : node.attrs) {
    if (value.kind() == Attribute::Kind::kFunction) names.push_back(value.as<FunctionName>().name);
    if (value.kind() != Attribute::Kind::kFunctions) continue;
    for (const FunctionName& each : value.as<std::vector<FunctionName>>()) {
      names.push_back(each.name);
    }
  }
  return names;
}

ValueType PlaceholderType(const Node& node) {
  ValueType type;
  for (const auto& [key, value] : node.attrs) {
    if (key == "dtype") type.dtype = value.as<DType>();
    if (key == "shape") type.shape = value.as<Shape>();
    if (key == "layout" && value == "sparse") type.layout = Layout::kSparse;
    if (key == "layout" && value == "ragged") type.layout = Layout::kRagged;
  }
  return type;
}

Node MakePlaceholder(std::string name, const ValueType& type) {
  return {.name = std::move(name),
          .op = "Placeholder",
          .attrs = {{"dtype", type.dtype},
                    {"shape", type.shape},
                    {"layout", std::string(ToString(type.layout))}}};
}

std::string Describe(const Node& node) {
  return fmt::format("node {} ({})", Quote(node.name), node.op);
}

std::string UniqueNames::Take(const std::string& wanted) {
  std::string name = wanted;
  while (!suffixes_.try_emplace(name, 0).second) {
    name = fmt::format("{}_{}", wanted, ++suffixes_[wanted]);
  }
  return name;
}

}  // namespace coppice
