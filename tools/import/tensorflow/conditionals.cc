#include "tools/import/tensorflow/conditionals.h"

#include <map>
#include <optional>
#include <set>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/graph/op_def.h"

namespace coppice {
namespace {

/// A value exists only when this predicate has this truth.
using Condition = std::pair<Output, bool>;
using Conditions = std::set<Condition>;

class MergeRewriter {
 public:
  MergeRewriter(Graph& graph, const Registry& registry)
      : graph_(graph), nodes_(graph.nodes), registry_(registry) {
    for (const Function& function : graph.functions) function_names_.Take(function.name);
    for (const Signature& signature : graph.signatures) {
      for (const SignatureInput& input : signature.inputs) fed_.insert(input.tensor);
    }
  }

  // Inner conditionals come first, so an outer one finds an If where they were.
  void Run() {
    for (Node& node : nodes_) {
      if (node.op == "Merge" && node.inputs.size() == 2 && node.attrs.contains("T"))
        RewriteMerge(node);
      if (node.op == "If" || node.op == "StatelessIf") DropUntakenBranch(node);
      Conditions all;
      for (const Output input : node.inputs) all.merge(ConditionsOf(input));
      for (const int input : node.control_inputs) all.merge(Conditions(conditions_[input]));
      if (std::ssize(all) > Limits().max_nesting)
        FailLimit("the depth of conditionals", "max_nesting", Limits().max_nesting);
      conditions_.push_back(std::move(all));
    }
  }

 private:
  /// The value of a predicate that no signature can change, such as Keras's learning phase.
  std::optional<bool> FixedTruth(Output predicate) const {
    while (!fed_.contains(predicate)) {
      const Node& node = nodes_[predicate.node];
      if (node.op == "Const" && node.attrs.contains("value")) {
        const auto value = node.attrs.at("value").as<Tensor>();
        if (value.dtype() == DType::kBool && value.size() == 1) return value.values<bool>()[0];
      }
      const bool passes_on =
          node.op == "Identity" || node.op == "PlaceholderWithDefault" || node.op == "Squeeze";
      if (!passes_on || node.inputs.size() != 1) break;
      predicate = node.inputs[0];
    }
    return std::nullopt;
  }

  /// What only training runs, such as dropout, then needs no support.
  void DropUntakenBranch(Node& branch) const {
    const auto truth = branch.inputs.empty() ? std::nullopt : FixedTruth(branch.inputs[0]);
    if (!truth) return;
    const auto taken = branch.attrs.find(*truth ? "then_branch" : "else_branch");
    if (taken != branch.attrs.end())
      branch.attrs.insert_or_assign(*truth ? "else_branch" : "then_branch", taken->second);
  }

  std::optional<Output> SwitchPredicate(int position) const {
    const Node& node = nodes_[position];
    if (node.op != "Switch" || node.inputs.size() != 2) return std::nullopt;
    Output predicate = node.inputs[1];
    while (nodes_[predicate.node].op == "Identity" && nodes_[predicate.node].inputs.size() == 1 &&
           nodes_[predicate.node].control_inputs.empty()) {
      predicate = nodes_[predicate.node].inputs[0];
    }
    return predicate;
  }

  Conditions ConditionsOf(Output output) const {
    Conditions conditions = conditions_[output.node];
    if (const auto predicate = SwitchPredicate(output.node))
      conditions.emplace(*predicate, output.index == 1);
    return conditions;
  }

  void RewriteMerge(Node& merge) {
    const Conditions second = ConditionsOf(merge.inputs[1]);
    for (const auto& [predicate, truth] : ConditionsOf(merge.inputs[0])) {
      if (!second.contains({predicate, !truth})) continue;
      Node branch{merge.name, "If", {predicate}, {}, merge.control_inputs};
      for (const int side : {0, 1}) {
        const bool taken_if = truth == (side == 0);
        branch.attrs.emplace(taken_if ? "then_branch" : "else_branch",
                             Extract({predicate, taken_if}, merge, side, branch));
      }
      branch.attrs.emplace("Tout", std::vector{merge.attrs.at("T").as<DType>(), DType::kInt32});
      merge = std::move(branch);
      return;
    }
  }

  /// The nodes of one side, in order.
  std::set<int> NodesUnder(const Condition& condition, Output result) const {
    std::set<int> inside;
    for (std::vector<int> todo = {result.node}; !todo.empty();) {
      const int position = todo.back();
      todo.pop_back();
      if (!conditions_[position].contains(condition) || !inside.insert(position).second) continue;
      for (const Output input : nodes_[position].inputs) todo.push_back(input.node);
      todo.insert(todo.end(), nodes_[position].control_inputs.begin(),
                  nodes_[position].control_inputs.end());
    }
    return inside;
  }

  /// Makes a function of one side. What it needs from outside becomes an input of `branch`.
  FunctionName Extract(const Condition& condition, const Node& merge, int side, Node& branch) {
    Function function{function_names_.Take(merge.name + (condition.second ? "/then" : "/else"))};
    UniqueNames names;
    const auto append = [&](Node node) {
      if (++nodes_copied_ > Limits().max_nodes)
        FailLimit("the graph, with its conditionals,", "max_nodes", Limits().max_nodes);
      node.name = names.Take(node.name);
      function.nodes.push_back(std::move(node));
      return static_cast<int>(function.nodes.size()) - 1;
    };
    std::map<int, int> copied;
    const auto resolve = [&](Output output) -> Output {
      if (const auto found = copied.find(output.node); found != copied.end())
        return {found->second, output.index};
      const int64_t index = std::ssize(branch.inputs) - 1;
      branch.inputs.push_back(
          SwitchPredicate(output.node) == condition.first ? nodes_[output.node].inputs[0] : output);
      return {append({"argument", "Argument", {}, {{"index", index}}}), 0};
    };
    for (const int position : NodesUnder(condition, merge.inputs[side])) {
      Node node = nodes_[position];
      const OpDef* def = FindOp(registry_, node.op);
      if (def != nullptr && def->has(kWritesResource) && !writers_.insert(position).second) {
        Fail(ErrorCode::kUnsupported, "{} changes state for more than one result of a conditional",
             Describe(node));
      }
      for (Output& input : node.inputs) input = resolve(input);
      for (const int input : std::exchange(node.control_inputs, {})) {
        if (copied.contains(input)) {
          node.control_inputs.push_back(copied[input]);
        } else if (SwitchPredicate(input) != condition.first) {
          branch.control_inputs.push_back(input);
        }
      }
      copied[position] = append(std::move(node));
    }
    function.results = {
        resolve(merge.inputs[side]),
        {append({"value_index", "Const", {}, {{"value", Tensor::Scalar(side)}}}), 0}};
    return {graph_.functions.emplace_back(std::move(function)).name};
  }

  Graph& graph_;
  std::vector<Node>& nodes_;
  const Registry& registry_;
  std::vector<Conditions> conditions_;
  std::set<Output> fed_;
  std::set<int> writers_;
  UniqueNames function_names_;
  int64_t nodes_copied_ = 0;
};

}  // namespace

void RewriteConditionals(Graph& graph, const Registry& registry) {
  MergeRewriter(graph, registry).Run();
}

}  // namespace coppice
