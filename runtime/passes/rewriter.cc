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

/// What has become of each node's outputs, in one list.
class MovedOutputs {
 public:
  std::span<const Output> operator[](size_t node) const {
    return std::span(outputs_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
  }
  void Append(std::span<const Output> outputs) {
    outputs_.insert(outputs_.end(), outputs.begin(), outputs.end());
    starts_.push_back(outputs_.size());
  }

 private:
  std::vector<Output> outputs_;
  std::vector<size_t> starts_ = {0};
};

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

std::vector<Output> Rewriter::AddChecked(TypedNode typed) {
  typed.uses = 0;
  typed.kept = false;
  const Node label{typed.node.name, typed.node.op};
  try {
    return Offer(std::move(typed));
  } catch (...) {
    RethrowAt(Describe(label));
  }
}

std::vector<Output> Rewriter::Offer(TypedNode&& typed) {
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
    ++replaced_;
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

  MovedOutputs added;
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
    if (!needed[i]) {
      added.Append({});
      continue;
    }
    Node node{nodes[i].name, nodes[i].op, nodes[i].inputs, nodes[i].attrs};
    if (node.op == "Argument") Fail("{} is not a parameter of a function", Describe(node));
    for (Output& input : node.inputs) input = resolve(input);
    // Stateful nodes keep their order, so all that is left of a control input is that it runs.
    for (const int input : nodes[i].control_inputs) keep(input);
    added.Append(AddNode(std::move(node)));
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

void Rewriter::KeepInstead(Output old, std::span<const Output> outputs) {
  if (std::exchange(program_.nodes[old.node].kept, false)) Keep(outputs);
}

Program Rewrite(Program program, std::span<const RewriteRule> rules) {
  // A node is live if it is used or kept.
  std::vector<int> uses(program.nodes.size());
  for (const Output result : program.results) ++uses[result.node];
  auto later = program.nodes.rbegin();
  for (size_t i = uses.size(); i-- > 0; ++later) {
    if (uses[i] == 0 && !later->kept) continue;
    for (const Output input : later->node.inputs) ++uses[input.node];
  }

  Rewriter rewriter(*program.planning, rules);
  std::deque<TypedNode>& nodes = rewriter.program().nodes;
  MovedOutputs moved_to;
  // A node that is replaced, or follows one that is, may have other types than it had.
  std::vector<bool> changed(uses.size());
  // Each old node goes at once, so that the next new one gets memory that is in the cache.
  for (size_t i = 0; i < uses.size(); ++i, program.nodes.pop_front()) {
    TypedNode& old = program.nodes.front();
    const bool kept = old.kept;
    if (uses[i] == 0 && !kept) {
      moved_to.Append({});
      continue;
    }
    for (Output& input : old.node.inputs) {
      changed[i] = changed[i] || changed[input.node];
      input = moved_to[input.node][input.index];
    }
    const size_t replaced = rewriter.replaced();
    moved_to.Append(changed[i] ? rewriter.AddNode(std::move(old.node), std::move(old.fused))
                               : rewriter.AddChecked(std::move(old)));
    changed[i] = changed[i] || rewriter.replaced() != replaced;
    if (kept) rewriter.Keep(moved_to[i]);
    int previous = -1;
    for (const Output output : moved_to[i]) {
      if (std::exchange(previous, output.node) != output.node) nodes[output.node].uses += uses[i];
    }
  }
  for (const Output result : program.results) {
    rewriter.program().results.push_back(moved_to[result.node][result.index]);
  }
  return std::move(rewriter.program());
}

}  // namespace coppice
