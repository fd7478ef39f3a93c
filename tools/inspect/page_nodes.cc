#include <algorithm>
#include <ranges>
#include <set>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/graph/op_def.h"
#include "runtime/passes/program.h"
#include "runtime/run/session_parts.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"
#include "tools/inspect/page_data.h"
#include "tools/inspect/summary.h"
#include "tools/text/encodings.h"
#include "tools/text/graph_text.h"

namespace coppice {
namespace {

std::string PageOutput(Output output) { return fmt::format("[{},{}]", output.node, output.index); }

/// Serialized trees and the like are no use to a reader.
std::string PageElement(const Tensor& tensor, int64_t position) {
  constexpr size_t kMostBytes = 200;
  const std::string text = TextAt(tensor, position);
  return PageText(text.size() > kMostBytes && !IsUtf8(text) ? fmt::format("{} bytes", text.size())
                                                            : text);
}

/// Vocabularies and statistics are whole. Matrices of weights could be most of a file.
int64_t ElementsToShow(const Node& node, const Tensor& tensor, bool holds_trees) {
  constexpr int64_t kMostOfTrees = 16;
  constexpr int64_t kMostOfWeights = 10'000;
  if (holds_trees) return std::min(tensor.size(), kMostOfTrees);
  const bool is_whole =
      tensor.rank() < 2 || tensor.dtype() == DType::kString || node.attrs.contains("learned_by");
  return is_whole ? tensor.size() : std::min(tensor.size(), kMostOfWeights);
}

std::string PageAttribute(const Node& node, const Attribute& value, bool holds_trees) {
  if (value.kind() == Attribute::Kind::kString) return PageText(value.as<std::string>());
  if (value.kind() == Attribute::Kind::kType) return PageText(ToString(value.as<DType>()));
  if (value.kind() != Attribute::Kind::kTensor) return PageText(JsonAttribute(value));
  const auto& tensor = value.as<Tensor>();
  return fmt::format(R"({{"type":{},"size":{},"width":{},"values":[{}]}})",
                     PageText(ToString(ValueType{tensor.dtype(), tensor.shape()})), tensor.size(),
                     tensor.rank() < 2 ? 1 : tensor.shape().back(),
                     Join(std::views::iota(int64_t{0}, ElementsToShow(node, tensor, holds_trees)),
                          ",", [&](int64_t position) { return PageElement(tensor, position); }));
}

/// `types` is empty for a function, whose types depend on its caller.
std::string PageNodes(const std::vector<Node>& nodes,
                      const std::vector<std::vector<ValueType>>& types) {
  std::vector<bool> holds_trees(nodes.size());
  for (const Node& node : nodes) {
    for (size_t i = 1; node.op == "ForestMargin" && i < node.inputs.size(); ++i)
      holds_trees[node.inputs[i].node] = true;
  }
  return Join(nodes, ",\n", [&](const Node& node) {
    const size_t position = &node - nodes.data();
    const auto type = [](const ValueType& each) { return PageText(ToString(each)); };
    const auto attribute = [&](const auto& each) {
      return fmt::format("[{},{}]", PageText(each.first),
                         PageAttribute(node, each.second, holds_trees[position]));
    };
    return fmt::format(
        R"({{"name":{},"op":{},"inputs":[{}],"after":[{}],"types":[{}],"attrs":[{}],"calls":[{}]}})",
        PageText(node.name), PageText(node.op), Join(node.inputs, ",", PageOutput),
        Join(node.control_inputs, ",", [](int input) { return std::to_string(input); }),
        types.empty() ? "" : Join(types[position], ",", type), Join(node.attrs, ",", attribute),
        Join(FunctionsNamedBy(node), ",", PageText));
  });
}

}  // namespace

std::string PageBodies(const Session& session) {
  const Graph& graph = session.graph();
  return fmt::format(R"([{{"nodes":[{}]}}{}])", PageNodes(graph.nodes, InferTypes(session)),
                     Join(graph.functions, "", [](const Function& function) {
                       return fmt::format(R"(,{{"name":{},"nodes":[{}],"results":[{}]}})",
                                          PageText(function.name), PageNodes(function.nodes, {}),
                                          Join(function.results, ",", PageOutput));
                     }));
}

std::string PageOps(const Session& session) {
  const Registry& registry = PlanningOf(session).registry;
  std::set<const OpDef*> used;
  const auto note = [&](const Node& node) { used.insert(FindOp(registry, node.op)); };
  std::ranges::for_each(session.graph().nodes, note);
  for (const Function& function : session.graph().functions)
    std::ranges::for_each(function.nodes, note);
  std::vector<const OpDef*> ops = ListOps(registry);
  std::erase_if(ops, [&](const OpDef* def) { return !used.contains(def); });

  // With a list among them, positions no longer tell the names.
  const auto names = [](const std::vector<ArgDef>& args) {
    return std::ranges::any_of(args, &ArgDef::is_list)
               ? ""
               : Join(args, ",", [](const ArgDef& arg) { return PageText(arg.name); });
  };
  return fmt::format("[{}]", Join(ops, ",\n", [&](const OpDef* def) {
                       return fmt::format(R"([{},{{"summary":{},"inputs":[{}],"outputs":[{}]}}])",
                                          PageText(def->op.name), PageText(def->op.summary),
                                          names(def->inputs), names(def->outputs));
                     }));
}

}  // namespace coppice
