#include "tools/inspect/reasons.h"

#include <algorithm>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/graph/signatures.h"
#include "tools/inspect/forests.h"

namespace coppice {
namespace {

FoundForest TheOnlyForest(const Session& session, const Lineage& lineage) {
  std::vector<FoundForest> forests = FindForests(session, lineage);
  if (forests.empty())
    Fail(ErrorCode::kUnsupported, "reasons come from a forest, and this graph has none");
  if (forests.size() > 1) {
    Fail(ErrorCode::kUnsupported,
         "reasons come from one forest, and this graph has {}: convert a model with --reasons "
         "before joining it to others",
         forests.size());
  }
  if (!forests[0].contributions) {
    Fail(ErrorCode::kUnsupported,
         "reasons need a forest's contributions, but this one's file does not say how many rows "
         "reached each node");
  }
  return std::move(forests[0]);
}

Node ReasonsNode(const Session& session, const Signature& signature, const ReasonOptions& options) {
  const Lineage lineage(session, signature, Lineage::Columns::kWithStages);
  const FoundForest found = TheOnlyForest(session, lineage);
  // Derived features, which come last, have no contributions.
  const Attributes& credits = session.graph().nodes[*found.contributions].attrs;
  const size_t derived = credits.contains("derived_sizes")
                             ? credits.at("derived_sizes").as<std::vector<int64_t>>().size()
                             : 0;
  const FeatureGroups groups =
      GroupFeatures(std::span(found.features).first(found.features.size() - derived));

  Node node = {"reasons", std::string(kReasonsOp), {{*found.contributions, 0}, {found.node, 0}}};
  std::vector<std::string> names;
  std::vector<int64_t> sources;
  std::map<Output, int64_t> columns;
  const auto is_dense = [&](const Place& place) {
    const auto input = std::ranges::find(signature.inputs, place.tensor, &SignatureInput::tensor);
    return input != signature.inputs.end() ? input->type.layout == Layout::kDense
                                           : lineage.IsComputed(place.tensor);
  };
  for (const size_t first : groups.first_features) {
    const ForestFeature& feature = found.features[first];
    const bool has_columns =
        !feature.sources.empty() && std::ranges::all_of(feature.sources, is_dense);
    for (const Place& place : has_columns ? feature.sources : std::vector{feature.place}) {
      const auto [column, is_new] = columns.try_emplace(place.tensor, std::ssize(columns));
      if (is_new) node.inputs.push_back(place.tensor);
      sources.insert(sources.end(),
                     {std::ssize(names), column->second, std::max<int64_t>(place.element, 0)});
    }
    names.push_back(feature.name);
  }
  node.attrs = {{"N", options.count},
                {"groups", groups.of_feature},
                {"names", names},
                {"sources", sources},
                {"down", options.down}};
  return node;
}

}  // namespace

std::vector<std::string> ReasonOutputs(int count) {
  std::vector<std::string> names;
  for (int rank = 1; rank <= count; ++rank) {
    for (const char* part : {"", "_value", "_contribution"})
      names.push_back(fmt::format("{}{}{}", kReasonPrefix, rank, part));
  }
  return names;
}

Graph WithReasons(const Session& session, const ReasonOptions& options) {
  constexpr int kMostReasons = 1000;
  Require(1 <= options.count && options.count <= kMostReasons,
          "the number of reasons must be from 1 to {}", kMostReasons);
  const Graph& given = session.graph();
  Graph graph = given;
  UniqueNames node_names;
  for (const Node& node : graph.nodes) node_names.Take(node.name);
  const std::vector<std::string> names = ReasonOutputs(options.count);
  for (const Signature* variant : VariantsOf(given, given.FindSignature(options.signature))) {
    Node node = ReasonsNode(session, *variant, options);
    node.name = node_names.Take(node.name);
    const int position = static_cast<int>(graph.nodes.size());
    graph.nodes.push_back(std::move(node));
    std::vector<SignatureOutput> outputs = variant->outputs;
    std::erase_if(outputs, [&](const SignatureOutput& output) {
      return given.nodes[output.tensor.node].op == kReasonsOp;
    });
    for (int i = 0; i < std::ssize(names); ++i) {
      Require(std::ranges::count(outputs, names[i], &SignatureOutput::name) == 0,
              "the graph has an output {} already", Quote(names[i]));
      outputs.push_back({names[i], {position, i % 3 * options.count + i / 3}});
    }
    for (size_t s = 0; s < given.signatures.size(); ++s) {
      const Signature& each = given.signatures[s];
      if (&each == variant || (each.variant_of == variant->name && IsAlias(given, each)))
        graph.signatures[s].outputs = outputs;
    }
  }
  return graph;
}

}  // namespace coppice
