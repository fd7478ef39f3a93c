#include "tools/inspect/summary.h"

#include <algorithm>

#include "coppice/compose.h"
#include "coppice/fit.h"
#include "runtime/fail.h"
#include "runtime/graph/metadata.h"
#include "runtime/graph/signatures.h"
#include "runtime/passes/passes.h"
#include "runtime/run/session_parts.h"
#include "runtime/values/elements.h"
#include "tools/review/survey.h"

namespace coppice {
namespace {

Summary::SignatureSummary SummarizeSignature(const Session& session, const Signature& signature) {
  Summary::SignatureSummary summary{signature.name, signature.variant_of, {}, {}};
  summary.is_alias = IsAlias(session.graph(), signature);
  for (const SignatureInput& input : signature.inputs)
    summary.inputs.push_back({input.name, input.type});
  Planning planning = PlanningOf(session);
  Lowered lowered =
      Lower(planning, session.graph(), signature.inputs, TensorsOf(signature.outputs));
  Optimize(lowered);
  for (size_t i = 0; i < signature.outputs.size(); ++i)
    summary.outputs.push_back({signature.outputs[i].name, lowered.output_types[i]});
  return summary;
}

Summary::ForestSummary SummarizeForest(const Graph& graph, const FoundForest& found) {
  Summary::ForestSummary summary{graph.nodes[found.node].name,
                                 std::ssize(found.forest.trees),
                                 0,
                                 0,
                                 std::ssize(found.forest.base),
                                 {}};
  std::map<std::string, int64_t> splits;
  for (const Tree& tree : found.forest.trees) {
    std::vector<int64_t> depths(tree.nodes.size());
    for (size_t i = 0; i < tree.nodes.size(); ++i) {
      const TreeNode& node = tree.nodes[i];
      summary.depth = std::max(summary.depth, depths[i]);
      if (node.is_leaf()) {
        ++summary.leaves;
        continue;
      }
      depths[node.left] = depths[node.right] = depths[i] + 1;
      ++splits[found.features[node.feature].name];
    }
  }
  summary.splits = CommonestFirst(splits);
  return summary;
}

}  // namespace

std::vector<std::pair<std::string, int64_t>> CommonestFirst(
    const std::map<std::string, int64_t>& counts) {
  std::vector<std::pair<std::string, int64_t>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted, [](const auto& a, const auto& b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  return sorted;
}

Summary::Summary(const Session& session) : found_forests(FindAllForests(session)) {
  const Graph& graph = session.graph();
  fingerprint = Fingerprint(graph);
  file_bytes = SaveBytes(graph).size();
  class_labels = ClassLabels(graph);
  metadata = graph.metadata;
  metadata.erase(kClassLabelsKey);
  features = FeaturesOf(graph);
  metadata.erase(kFeaturesKey);
  if (metadata.contains(kBaselineKey)) metadata[kBaselineKey] = review::DescribeBaseline(graph);
  passes_left = PassesLeft(graph);
  for (const Signature& signature : graph.signatures)
    signatures.push_back(SummarizeSignature(session, signature));
  for (const FoundForest& found : found_forests) forests.push_back(SummarizeForest(graph, found));

  const auto count = [&](const Node& node) {
    ++nodes;
    ++ops[node.op];
    const auto value = node.attrs.find("value");
    if (value == node.attrs.end() || value->second.kind() != Attribute::Kind::kTensor) return;
    constant_bytes += BytesHeld(value->second.as<Tensor>());
    if (node.attrs.contains("learned_by"))
      learned.push_back(
          {node.name, node.attrs.at("learned_by").as<std::string>(), value->second.as<Tensor>()});
  };
  std::ranges::for_each(graph.nodes, count);
  for (const Function& function : graph.functions) std::ranges::for_each(function.nodes, count);
}

std::vector<std::vector<ValueType>> InferTypes(const Session& session) {
  const std::vector<Node>& nodes = session.graph().nodes;
  // Placeholders stay as they are, and everything else is expanded and folded to learn its shape.
  static constexpr std::array<RewriteRule, 2> kRules = {
      [](Rewriter& rewriter, const NodeInfo& node) {
        return node.op() == "Placeholder" || node.op().ends_with("Parts") ? std::nullopt
                                                                          : Expand(rewriter, node);
      },
      Fold};
  Planning planning = PlanningOf(session);
  Rewriter rewriter(planning, kRules);
  std::vector<std::vector<Output>> added(nodes.size());
  std::vector<std::vector<ValueType>> types(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    Node node = nodes[i];
    if (std::ranges::any_of(node.inputs, [&](Output input) {
          return input.index >= std::ssize(added[input.node]);
        }))
      continue;
    for (Output& input : node.inputs) input = added[input.node][input.index];
    try {
      added[i] = rewriter.AddNode(std::move(node));
    } catch (const Error&) {
      // No signature needs this node, or the session would have refused the graph.
      continue;
    }
    for (const Output output : added[i]) types[i].push_back(rewriter.type(output));
  }
  return types;
}

std::string Preview(const Tensor& tensor, int64_t most) {
  std::string text;
  for (int64_t i = 0; i < std::min(most, tensor.size()); ++i) {
    text += (i == 0 ? "" : ", ") +
            (tensor.dtype() == DType::kString ? Quote(TextAt(tensor, i)) : TextAt(tensor, i));
  }
  return tensor.size() > most ? text + ", ..." : text;
}

}  // namespace coppice
