#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/inspect/inspect.h"
#include "tools/inspect/page_template.h"
#include "tools/inspect/summary.h"
#include "tools/rows/row_writer.h"
#include "tools/text/graph_text.h"
#include "tools/text/json_writer.h"

namespace coppice {
namespace {

std::string Text(std::string_view text) { return JsonString(Printable(text)); }

std::string AttributeText(const Attribute& value) {
  constexpr size_t kMostShown = 400;
  if (value.kind() != Attribute::Kind::kTensor) return JsonAttribute(value).substr(0, kMostShown);
  return Preview(value.as<Tensor>(), 16);
}

std::string NodesJson(const Session& session) {
  const std::vector<Node>& nodes = session.graph().nodes;
  const std::vector<std::vector<ValueType>> types = InferTypes(session);
  return Join(nodes, ",\n", [&](const Node& node) {
    return fmt::format(
        R"({{"name":{},"op":{},"inputs":[{}],"after":[{}],"types":[{}],"attrs":[{}]}})",
        Text(node.name), Text(node.op),
        Join(node.inputs, ",",
             [](Output input) { return fmt::format("[{},{}]", input.node, input.index); }),
        Join(node.control_inputs, ",", [](int input) { return std::to_string(input); }),
        Join(types[&node - nodes.data()], ",",
             [](const ValueType& type) { return Text(ToString(type)); }),
        Join(node.attrs, ",", [](const auto& attr) {
          return fmt::format("[{},{}]", Text(attr.first), Text(AttributeText(attr.second)));
        }));
  });
}

/// TensorFlow puts a missing value in bucket 0, which is on the left of every split.
bool MissingGoesLeft(const FoundForest& found, const TreeNode& split) {
  return split.missing_goes_left || found.features[split.feature].buckets.has_value();
}

/// A split is [test, left, right, whether a missing value goes left], and a leaf is [values].
std::string TreesJson(const FoundForest& found) {
  return "[" +
         Join(found.forest.trees, ",\n",
              [&](const Tree& tree) {
                return "[" +
                       Join(tree.nodes, ",",
                            [&](const TreeNode& node) {
                              if (!node.is_leaf())
                                return fmt::format("[{},{},{},{}]", Text(found.DescribeSplit(node)),
                                                   node.left, node.right,
                                                   MissingGoesLeft(found, node));
                              const auto values = std::span(tree.values)
                                                      .subspan((&node - tree.nodes.data()) *
                                                                   found.forest.leaf_width,
                                                               found.forest.leaf_width);
                              return fmt::format("[{}]", Text(Join(values, ", ", [](float value) {
                                                   return fmt::format("{:.4g}", value);
                                                 })));
                            }) +
                       "]";
              }) +
         "]";
}

}  // namespace

std::string GraphPage(const Session& session, const std::string& title) {
  const Summary summary(session);
  const auto learned = [](const Summary::Learned& each) {
    constexpr int64_t kMostShown = 50;
    return fmt::format("[{},{},{},{}]", Text(each.node), Text(each.analyzer),
                       Text(ToString(each.value.shape())), Text(Preview(each.value, kMostShown)));
  };
  const std::string data =
      fmt::format(R"({{"title":{},"summary":{},"learned":[{}],"nodes":[{}],"forests":[{}]}})",
                  Text(title), SummaryJson(summary, false), Join(summary.learned, ",", learned),
                  NodesJson(session), Join(summary.found_forests, ",", TreesJson));
  // With no "<" in it, the data cannot end its script element.
  std::string safe;
  for (const char byte : data) safe += byte == '<' ? "\\u003c" : std::string(1, byte);
  constexpr std::string_view kPlace = "GRAPH_DATA";
  std::string page(kPageTemplate);
  return page.replace(page.find(kPlace), kPlace.size(), safe);
}

}  // namespace coppice
