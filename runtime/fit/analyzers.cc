#include "runtime/fit/analyzers.h"

#include <algorithm>
#include <array>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/graph/metadata.h"
#include "runtime/passes/passes.h"

namespace coppice {
namespace {

Replacement ExpandIfMapper(Rewriter& rewriter, const NodeInfo& node) {
  return TypedOf(node).def->has(kMapper) ? Expand(rewriter, node) : std::nullopt;
}

bool MayAnalyze(const OpDef* def) {
  return def != nullptr && (def->has(kMapper) || def->op.accumulator != nullptr);
}

Replacement InlineIfCall(Rewriter& rewriter, const NodeInfo& node);

constexpr std::array<RewriteRule, 2> kExpandingRules = {ExpandIfMapper, InlineIfCall};

/// An analyzer sees every row once, which a branch or a loop cannot promise.
void RefuseAnalyzersIn(const Function& function, const NodeInfo& caller) {
  Rewriter body(*ProgramOf(caller).planning, kExpandingRules);
  std::vector<Output> arguments;
  for (int i = caller.first_input("input"); i < caller.input_count(); ++i)
    arguments.push_back(body.Add("Argument", {}, {{"index", i}, {"dtype", caller.input(i).dtype}}));
  body.Inline(function, arguments);
  for (const TypedNode& typed : body.program().nodes) {
    if (typed.def->op.accumulator == nullptr) continue;
    Fail(ErrorCode::kUnsupported,
         "{} is in a branch or a loop, where it cannot be fitted: analyze outside the function {}, "
         "and pass the result in",
         Describe(typed.node), Quote(function.name));
  }
}

/// Each call of a function has analyzers of its own.
Replacement InlineIfCall(Rewriter& rewriter, const NodeInfo& node) {
  const std::vector<std::string> callees = FunctionsNamedBy(TypedOf(node).node);
  if (!callees.empty() && TypedOf(node).def->op.kernel == nullptr) return Expand(rewriter, node);
  for (const std::string& name : callees)
    RefuseAnalyzersIn(rewriter.planning().FindFunction(name), node);
  return std::nullopt;
}

/// Functions are left as they are unless one of them may hold an analyzer.
std::span<const RewriteRule> ExpandingRulesFor(const Graph& graph, const Registry& registry) {
  for (const Function& function : graph.functions) {
    for (const Node& node : function.nodes) {
      if (MayAnalyze(FindOp(registry, node.op))) return kExpandingRules;
    }
  }
  return std::span(kExpandingRules).first(1);
}

/// Builds a graph in which some nodes have become several. The last of those takes the place and
/// the name of the original.
class NodeReplacer {
 public:
  explicit NodeReplacer(Graph& graph) : graph_(graph) {
    for (const Node& node : graph.nodes) names_.Take(node.name);
  }

  void Redirect(Node& node) const { Renumber(node, moved_to_); }
  std::string NameWithin(const std::string& original, const std::string& part) {
    return names_.Take(original + "/" + part);
  }
  void MovedTo(size_t position) { moved_to_.push_back(static_cast<int>(position)); }

  Graph Finish(std::vector<Node> nodes) {
    graph_.nodes = std::move(nodes);
    RenumberRoots(graph_, moved_to_);
    return std::move(graph_);
  }

 private:
  Graph& graph_;
  UniqueNames names_;
  std::vector<int> moved_to_;
};

/// Looks through the nodes that only pass values on or ungroup them. What uses one result of a
/// mapper, or only its indices, then does not wait for the analyzers behind the rest.
class Sources {
 public:
  explicit Sources(const Graph& graph) {
    for (const Node& node : graph.nodes) {
      const Node* passing = node.op == "Identity" || node.op == "IdentityN" ? &node : nullptr;
      if (node.op == "SparseParts" || node.op == "RaggedParts") {
        const Node& group = graph.nodes[Of(node.inputs[0]).node];
        if (group.op == "SparseTensor" || group.op == "RaggedTensor") passing = &group;
      }
      std::vector<Output> sources;
      for (size_t i = 0; passing != nullptr && i < passing->inputs.size(); ++i)
        sources.push_back(Of(passing->inputs[i]));
      of_node_.push_back(std::move(sources));
    }
  }

  Output Of(Output output) const {
    const std::vector<Output>& sources = of_node_[output.node];
    return output.index < std::ssize(sources) ? sources[output.index] : output;
  }

 private:
  std::vector<std::vector<Output>> of_node_;
};

}  // namespace

Graph ExpandMappers(Graph graph, const Registry& registry, const Limits& limits) {
  CheckStructure(graph, limits);
  Planning planning(graph, registry, limits, nullptr, false);
  Rewriter rewriter(planning, ExpandingRulesFor(graph, registry));
  std::deque<TypedNode>& typed = rewriter.program().nodes;
  NodeReplacer replacer(graph);
  std::vector<Node> nodes;
  for (Node& node : graph.nodes) {
    replacer.Redirect(node);
    for (const Output input : node.inputs) {
      if (input.index >= std::ssize(typed[input.node].outputs))
        Fail("{} has no output {}", Describe(nodes[input.node]), input.index);
    }
    const std::vector<Output> outputs = rewriter.AddNode(node);
    const bool is_as_it_was = typed.size() == nodes.size() + 1 &&
                              typed.back().node.name == node.name &&
                              typed.back().node.op == node.op;
    if (!is_as_it_was) {
      const bool is_call = !FindOp(registry, node.op)->has(kMapper);
      for (size_t i = nodes.size(); i < typed.size(); ++i) {
        // A function's effects must still happen.
        if (is_call && typed[i].kept) node.control_inputs.push_back(static_cast<int>(i));
        nodes.push_back(typed[i].node);
        nodes.back().name = replacer.NameWithin(node.name, nodes.back().op);
      }
      node = {node.name,
              outputs.size() == 1 ? "Identity" : "IdentityN",
              outputs,
              {},
              node.control_inputs};
      rewriter.AddNode(node);
    }
    replacer.MovedTo(nodes.size());
    nodes.push_back(std::move(node));
  }
  return replacer.Finish(std::move(nodes));
}

std::map<int, int> PassOfAnalyzers(const Graph& graph, const Registry& registry) {
  const Sources sources(graph);
  std::map<int, int> passes;
  std::vector<int> passes_before(graph.nodes.size());
  // A control input runs even if the node that has it turns out not to be needed.
  std::vector<int> for_control(graph.nodes.size());
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    const Node& node = graph.nodes[i];
    int& before = passes_before[i];
    int& control = for_control[i];
    for (const int input : node.control_inputs) control = std::max(control, passes_before[input]);
    for (const Output input : node.inputs) {
      before = std::max(before, passes_before[sources.Of(input).node]);
      control = std::max(control, for_control[input.node]);
    }
    before = std::max(before, control);
    if (FindOp(registry, node.op)->op.accumulator != nullptr) passes[i] = before++;
  }
  return passes;
}

Graph ReplaceAnalyzers(Graph graph, const std::map<int, std::vector<Tensor>>& learned) {
  graph.metadata.erase(kBaselineKey);
  NodeReplacer replacer(graph);
  std::vector<Node> nodes;
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    Node& node = graph.nodes[i];
    replacer.Redirect(node);
    if (const auto found = learned.find(i); found != learned.end()) {
      const auto constant = [&](std::string name, const Tensor& value) {
        return Node{std::move(name), "Const", {}, {{"value", value}, {"learned_by", node.op}}};
      };
      Node group{node.name, "IdentityN"};
      for (size_t k = 0; found->second.size() > 1 && k < found->second.size(); ++k) {
        group.inputs.push_back({static_cast<int>(nodes.size()), 0});
        nodes.push_back(
            constant(replacer.NameWithin(node.name, std::to_string(k)), found->second[k]));
      }
      node = found->second.size() == 1 ? constant(node.name, found->second[0]) : group;
    }
    replacer.MovedTo(nodes.size());
    nodes.push_back(std::move(node));
  }
  return replacer.Finish(std::move(nodes));
}

}  // namespace coppice
