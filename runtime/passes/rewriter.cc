#include "runtime/passes/rewriter.h"

#include <utility>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/graph/structural_ops.h"

namespace coppice {
namespace {

void CountNodes(Planning& planning, size_t count) {
  planning.nodes_inlined += static_cast<int64_t>(count);
  if (planning.nodes_inlined > planning.limits.max_nodes)
    FailLimit("the graph, with its functions inlined,", "max_nodes", planning.limits.max_nodes);
}

/// TensorFlow makes every read a control input, only to keep it in order with the writes.
bool OnlyReadsResource(const OpDef& def) {
  return !def.has(kStateful | kWritesResource) &&
         (def.has(kReadsResource) ||
          (!def.inputs.empty() && def.inputs[0].dtype == DType::kResource));
}

}  // namespace

NestingGuard::NestingGuard(Planning& planning) : planning_(planning) {
  if (planning.nesting >= planning.limits.max_nesting) {
    FailLimit("the depth of functions within functions", "max_nesting",
              planning.limits.max_nesting);
  }
  ++planning.nesting;
}

Output Rewriter::Add(std::string op, std::vector<Output> inputs, Attributes attrs) {
  return AddAll(std::move(op), std::move(inputs), std::move(attrs)).at(0);
}

std::vector<Output> Rewriter::AddAll(std::string op, std::vector<Output> inputs, Attributes attrs,
                                     FusedData fused) {
  Node node{current_ != nullptr ? current_->node.name : op, std::move(op), std::move(inputs),
            std::move(attrs)};
  return Offer(CheckNode(program_, std::move(node), std::move(fused)));
}

Output Rewriter::Constant(const Tensor& value) { return Add("Const", {}, {{"value", value}}); }

std::optional<NodeInfo> Rewriter::Producer(Output output, std::string_view op) const {
  const NodeInfo producer = Producer(output);
  return producer.op() == op ? std::optional(producer) : std::nullopt;
}

bool Rewriter::HasOneUse(Output output) const {
  const TypedNode& producer = program_.nodes[output.node];
  return producer.uses <= 1 && !producer.kept;
}

ValueParts Rewriter::Parts(Output value) {
  const ValueType& grouped = type(value);
  if (grouped.layout == Layout::kDense) return {value, {}};
  if (grouped.layout == Layout::kSparse) {
    const auto group = Producer(value, "SparseTensor");
    const auto parts = group ? InputsOf(*group) : AddAll("SparseParts", {value});
    return {parts[1], {parts[0], parts[2]}};
  }
  const auto group = Producer(value, "RaggedTensor");
  const auto parts =
      group ? InputsOf(*group) : AddAll("RaggedParts", {value}, {{"N", RaggedRank(grouped.shape)}});
  return {parts[0], {parts.begin() + 1, parts.end()}};
}

Output Rewriter::WithValues(Output like, Output values) {
  const ValueType& model = type(like);
  if (model.layout == Layout::kDense) return values;
  std::vector<Output> parts = Parts(like).structure;
  if (model.layout == Layout::kSparse) {
    return Add("SparseTensor", {parts[0], values, parts[1]}, {{"shape", model.shape}});
  }
  parts.insert(parts.begin(), values);
  return Add("RaggedTensor", std::move(parts));
}

std::vector<Output> Rewriter::Inline(const Function& function, std::span<const Output> arguments) {
  const NestingGuard guard(planning());
  std::map<Output, Output> fed;
  for (int i = 0; i < std::ssize(function.nodes); ++i) {
    if (function.nodes[i].op != "Argument") continue;
    const TypedNode parameter = CheckNode(program_, function.nodes[i]);
    const auto index = NodeInfo(program_, parameter).attr<int64_t>("index");
    if (index >= std::ssize(arguments))
      Fail("the function {} gets no argument {}", Quote(function.name), index);
    const DType wanted = parameter.outputs[0].dtype;
    if (wanted != DType::kNone && wanted != type(arguments[index]).dtype) {
      Fail("argument {} of the function {} must be {}, got {}", index, Quote(function.name), wanted,
           type(arguments[index]).dtype);
    }
    fed[{i, 0}] = arguments[index];
  }
  return Import(function.nodes, function.results, function.effects, fed);
}

std::vector<Output> Rewriter::AddNode(Node node, FusedData fused) {
  const Node label{node.name, node.op};
  try {
    return Offer(CheckNode(program_, std::move(node), std::move(fused)));
  } catch (...) {
    RethrowAt(Describe(label));
  }
}

std::vector<Output> Rewriter::Offer(TypedNode typed) {
  const TypedNode* outer = std::exchange(current_, &typed);
  Replacement replacement;
  try {
    for (size_t i = 0; i < rules_.size() && !replacement; ++i) {
      replacement = rules_[i](*this, NodeInfo(program_, typed));
    }
  } catch (...) {
    current_ = outer;
    throw;
  }
  current_ = outer;

  if (replacement) {
    Require(replacement->size() == typed.outputs.size(), "expected {} results, got {}",
            typed.outputs.size(), replacement->size());
    for (size_t i = 0; i < typed.outputs.size(); ++i) {
      const DType wanted = typed.outputs[i].dtype;
      const DType got = type((*replacement)[i]).dtype;
      Require(wanted == DType::kNone || wanted == got, "result {} must be {}, got {}", i, wanted,
              got);
    }
    return *std::move(replacement);
  }
  std::vector<Output> outputs(typed.outputs.size());
  for (int i = 0; i < std::ssize(outputs); ++i)
    outputs[i] = {static_cast<int>(program_.nodes.size()), i};
  typed.kept = outputs.empty() || typed.def->has(kWritesResource);
  program_.nodes.push_back(std::move(typed));
  return outputs;
}

std::vector<Output> Rewriter::Import(std::span<const Node> nodes, std::span<const Output> results,
                                     std::span<const int> effects,
                                     const std::map<Output, Output>& fed) {
  // Nodes that are not needed count too, as each call of a function looks at them again.
  CountNodes(planning(), nodes.size());
  const auto is_fed = [&](Output output) { return fed.contains(output); };
  std::vector<int> roots(effects.begin(), effects.end());
  for (const Output result : results) {
    if (!is_fed(result)) roots.push_back(result.node);
  }
  std::erase_if(roots, [&](int root) {
    return (nodes[root].op == "Argument" || nodes[root].op == "Placeholder") && is_fed({root, 0});
  });
  const std::vector<bool> needed = NodesNeededBy(nodes, roots, is_fed);

  std::vector<std::vector<Output>> added(nodes.size());
  const auto resolve = [&](Output output) {
    if (const auto found = fed.find(output); found != fed.end()) return found->second;
    if (output.index >= std::ssize(added[output.node])) {
      Fail("{} has no output {}", Describe(nodes[output.node]), output.index);
    }
    return added[output.node][output.index];
  };
  const auto keep = [&](int node) {
    if (needed[node] && !OnlyReadsResource(*FindOp(planning().registry, nodes[node].op)))
      Keep(added[node]);
  };
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!needed[i]) continue;
    Node node{nodes[i].name, nodes[i].op, nodes[i].inputs, nodes[i].attrs};
    if (node.op == "Argument") Fail("{} is not a parameter of a function", Describe(node));
    for (Output& input : node.inputs) input = resolve(input);
    // Stateful nodes keep their order, so all that is left of a control input is that it runs.
    for (const int input : nodes[i].control_inputs) keep(input);
    added[i] = AddNode(std::move(node));
    // Each further output takes about as much memory as a node.
    if (added[i].size() > 1) CountNodes(planning(), added[i].size() - 1);
  }
  for (const int effect : effects) keep(effect);

  std::vector<Output> resolved(results.size());
  std::ranges::transform(results, resolved.begin(), resolve);
  return resolved;
}

void Rewriter::Keep(std::span<const Output> outputs) {
  for (const Output output : outputs) {
    TypedNode& producer = program_.nodes[output.node];
    const Op& op = producer.def->op;
    if (op.name == "SparseTensor" || op.name == "RaggedTensor") Keep(producer.node.inputs);
    if ((op.run != nullptr || op.kernel != nullptr) && !OnlyReadsResource(*producer.def))
      producer.kept = true;
  }
}

Program Rewrite(Program program, std::span<const RewriteRule> rules) {
  const std::vector<bool> live = program.LiveNodes();
  std::vector<int> uses(live.size());
  for (const Output result : program.results) ++uses[result.node];
  for (size_t i = 0; i < live.size(); ++i) {
    if (!live[i]) continue;
    for (const Output input : program.nodes[i].node.inputs) ++uses[input.node];
  }

  Rewriter rewriter(*program.planning, rules);
  std::vector<std::vector<Output>> moved_to(live.size());
  for (size_t i = 0; i < live.size(); ++i) {
    if (!live[i]) continue;
    TypedNode& old = program.nodes[i];
    for (Output& input : old.node.inputs) input = moved_to[input.node][input.index];
    moved_to[i] = rewriter.AddNode(std::move(old.node), std::move(old.fused));
    if (old.kept) rewriter.Keep(moved_to[i]);
    int previous = -1;
    for (const Output output : moved_to[i]) {
      if (std::exchange(previous, output.node) != output.node)
        rewriter.program().nodes[output.node].uses += uses[i];
    }
  }
  for (const Output result : program.results) {
    rewriter.program().results.push_back(moved_to[result.node][result.index]);
  }
  return std::move(rewriter.program());
}

}  // namespace coppice
