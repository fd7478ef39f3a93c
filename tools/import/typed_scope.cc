#include "tools/import/typed_scope.h"

#include <array>

#include "runtime/fail.h"
#include "runtime/passes/passes.h"

namespace coppice {
namespace {

/// Enough for sizes, axes and settings. Weights are left for the session to fold.
constexpr int64_t kMostFoldedElements = 64;

bool IsSmall(const NodeInfo& node) {
  const int64_t elements = node.output_count() == 1 ? node.output(0).shape.elements() : -1;
  return 0 <= elements && elements <= kMostFoldedElements;
}

Replacement ExpandUnlessInput(Rewriter& rewriter, const NodeInfo& node) {
  return node.op() == "Placeholder" ? std::nullopt : Expand(rewriter, node);
}

Replacement FoldIfSmall(Rewriter& rewriter, const NodeInfo& node) {
  if (!IsSmall(node)) return std::nullopt;
  if (Replacement folded = Fold(rewriter, node)) return folded;
  // Some fusions make constants of what shapes tell.
  const std::string& op = node.op();
  const bool reads_sizes =
      op == "Shape" || op == "Size" || op == "Rank" || op == "GatherV2" || op == "StridedSlice";
  return reads_sizes ? Fuse(rewriter, node) : std::nullopt;
}

constexpr std::array<RewriteRule, 2> kTypingRules = {ExpandUnlessInput, FoldIfSmall};

}  // namespace

TypedScope::TypedScope(Graph& graph, const Limits& limits)
    : graph_(graph),
      root_(graph),
      scope_(root_),
      planning_(graph, AllOps(), limits, nullptr, true),
      rewriter_(planning_, kTypingRules) {}

Output TypedScope::Add(const std::string& op, const InputList& inputs, Attributes attrs) {
  const Output result{scope_.AddNode(op, {inputs}, std::move(attrs)), 0};
  TypeNewNodes();
  const Tensor* value = typed_.back().size() == 1 ? constant(result) : nullptr;
  if (value != nullptr && value->size() <= kMostFoldedElements) {
    Node& node = graph_.nodes.back();
    node = {node.name, "Const", {}, {{"value", *value}}};
  }
  return result;
}

Output TypedScope::Checked(Output value, Output conditions, Output subjects,
                           const std::string& message) {
  const int check = Add("CheckEach", {conditions, subjects}, {{"message", message}}).node;
  return {scope_.After(check).AddNode("Identity", {{value}}), 0};
}

int TypedScope::Rank(Output x) {
  if (shape(x).has_rank()) return shape(x).rank();
  Fail(ErrorCode::kUnsupported, "the rank of an input must be known before a run");
}

int TypedScope::Axis(Output x, int64_t axis) { return NormalizeAxis(axis, Rank(x)); }

Output TypedScope::Cast(Output x, DType to) {
  return dtype(x) == to ? x : Add("Cast", {x}, {{"DstT", to}});
}

Output TypedScope::Size(Output x, int64_t axis) {
  return Add("GatherV2", {Sizes(x), axis < 0 ? Axis(x, axis) : axis, 0});
}

Output TypedScope::Scalar(Output x) {
  return shape(x).rank() == 0 ? x : Add("Reshape", {x, Tensor(DType::kInt64, {0})});
}

Output TypedScope::LastSlice(Output x, int64_t begin, std::optional<int64_t> end) {
  constexpr int64_t kNone = 0;
  constexpr int64_t kStep = 1;
  return Add("StridedSlice", {x, {kNone, begin}, {kNone, end.value_or(0)}, {kStep, kStep}},
             {{"ellipsis_mask", 1}, {"end_mask", end ? 0 : 2}});
}

Output TypedScope::WithWidth(Output x, int64_t width) {
  const int last = Axis(x, -1);
  const Shape given = shape(x);
  if (given[last] == width) return x;
  Require(given[last] == Shape::kUnknown, "expected {} columns, got the shape {}", width, given);
  return Add("EnsureShape", {x}, {{"shape", given.With(last, width)}});
}

Output TypedScope::Typed(Output x) {
  TypeNewNodes();
  return typed_.at(x.node).at(x.index);
}

void TypedScope::TypeNewNodes() {
  if (std::ssize(graph_.nodes) > limits().max_nodes)
    FailLimit("the graph", "max_nodes", limits().max_nodes);
  while (typed_.size() < graph_.nodes.size()) {
    const Node& node = graph_.nodes[typed_.size()];
    std::vector<Output> inputs;
    inputs.reserve(node.inputs.size());
    for (const Output input : node.inputs) inputs.push_back(typed_[input.node].at(input.index));
    typed_.push_back(rewriter_.AddAll(node.op, std::move(inputs), node.attrs));
  }
}

}  // namespace coppice
