#include "bindings/python/src/graph_parts.h"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <cstring>
#include <unordered_map>
#include <utility>

#include "coppice/forest.h"
#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"

namespace coppice::python {
namespace {

namespace py = pybind11;
using Texts = std::map<std::string, std::string>;

/// A graph, one of its signatures, a prefix for its nodes, what feeds each of its inputs, and the
/// node that stands in for each of its outputs.
using Call = std::tuple<const Graph*, std::string, std::string, Texts, Texts>;

template <typename T>
std::vector<T> ElementsOf(const py::handle& owner, const char* name) {
  const py::array_t<T, py::array::c_style | py::array::forcecast> array(owner.attr(name));
  return {array.data(), array.data() + array.size()};
}

Tree TreeOf(const py::handle& given) {
  const auto left = ElementsOf<int32_t>(given, "left");
  const auto right = ElementsOf<int32_t>(given, "right");
  const auto features = ElementsOf<int32_t>(given, "features");
  const auto missing_goes_left = ElementsOf<int32_t>(given, "missing_goes_left");
  const auto thresholds = ElementsOf<double>(given, "thresholds");
  const auto covers = ElementsOf<double>(given, "covers");
  Tree tree{{}, ElementsOf<double>(given, "values"), given.attr("first_output").cast<int32_t>()};
  for (int32_t i = 0; i < std::ssize(left); ++i) {
    tree.nodes.push_back({.left = left[i],
                          .right = left[i] == TreeNode::kNoChild ? left[i] : right.at(i),
                          .feature = features.at(i),
                          .missing_goes_left = missing_goes_left.at(i) != 0,
                          .threshold = thresholds.at(i),
                          .leaf_number = i,
                          .cover = covers.at(i)});
  }
  for (const auto& [position, categories] : py::dict(given.attr("categories"))) {
    TreeNode& node = tree.nodes.at(position.cast<size_t>());
    node.test = TreeNode::Test::kInSet;
    node.categories = categories.cast<std::vector<int32_t>>();
  }
  return tree;
}

Graph GraphOfTrees(int32_t feature_count, const std::vector<double>& base,
                   const py::iterable& trees) {
  ForestBuilder builder(feature_count, Tensor::Of(base), true);
  for (const py::handle& tree : trees) builder.AddTree(TreeOf(tree));
  Graph graph;
  const Scope scope(graph);
  const Output features = {
      scope.WithName("features").AddNode("Placeholder", {}, {{"dtype", DType::kFloat64}})};
  const ConstantForest forest = builder.Build(scope.Within("forest"));
  scope.AddSignature(
      "predict",
      {{"margin", forest.Margin(scope.WithName("margin"), features)},
       {"leaves", forest.Leaves(scope.WithName("leaves"), features)},
       {"contributions", forest.Contributions(scope.WithName("contributions"), features)}});
  return graph;
}

Graph GraphOfConstant(const std::string& dtype, const std::vector<int64_t>& shape,
                      std::string_view elements) {
  Tensor value(ParseDType(dtype).value(), Shape(shape));
  Require(IsNumeric(value.dtype()) && std::cmp_equal(value.byte_size(), elements.size()),
          "{} bytes are not {} {}", elements.size(), dtype, value.shape());
  std::memcpy(value.mutable_data(), elements.data(), elements.size());
  return {
      {{"Const", "Const", {}, {{"value", value}}}}, {{"predict", {}, {{"value", {}}}}}, {}, {}, {}};
}

/// Adds a graph's nodes to another's, and returns where each of them went.
std::vector<int> AppendNodes(Graph& graph, const Graph& part, const std::string& prefix,
                             UniqueNames& names) {
  Require(part.functions.empty() && part.initializer.empty(),
          "a graph with functions or an initializer cannot be part of another");
  std::vector<int> moved_to;
  for (Node node : part.nodes) {
    Renumber(node, moved_to);
    node.name = names.Take(prefix + node.name);
    moved_to.push_back(static_cast<int>(graph.nodes.size()));
    graph.nodes.push_back(std::move(node));
  }
  return moved_to;
}

UniqueNames NamesOf(const Graph& graph) {
  UniqueNames names;
  for (const Node& node : graph.nodes) names.Take(node.name);
  return names;
}

/// Has whatever reads a key of `replaced` read its value, and drops the nodes that this frees.
void Rewire(Graph& graph, const std::map<Output, Output>& replaced) {
  for (Node& node : graph.nodes) {
    for (Output& input : node.inputs) {
      while (replaced.contains(input)) input = replaced.at(input);
    }
  }
  RenumberRoots(graph, SortNodes(graph.nodes));
  DropUnused(graph);
}

Graph LinkCalls(Graph graph, const std::vector<Call>& calls, const Texts& metadata) {
  UniqueNames names = NamesOf(graph);
  std::map<Output, Output> replaced;
  for (const auto& [part, signature_name, prefix, inputs, stand_ins] : calls) {
    const Signature& signature = part->FindSignature(signature_name);
    const std::vector<int> moved_to = AppendNodes(graph, *part, prefix, names);
    const auto moved = [&](Output output) { return Output{moved_to[output.node], output.index}; };
    for (const SignatureInput& input : signature.inputs)
      replaced[moved(input.tensor)] = graph.FindOutput(inputs.at(input.name));
    for (const SignatureOutput& output : signature.outputs)
      replaced[graph.FindOutput(stand_ins.at(output.name))] = moved(output.tensor);
  }
  Rewire(graph, replaced);
  graph.signatures.at(0).name = "predict";
  graph.metadata = {metadata.begin(), metadata.end()};
  return graph;
}

/// The variant shares the constants that the two have in common.
Graph AddVariant(Graph graph, const Graph& variant, const std::string& name) {
  const auto value_of = [](const Node& node) { return node.attrs.at("value").as<Tensor>(); };
  std::unordered_multimap<int64_t, int> constants_by_size;
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    if (graph.nodes[i].op == "Const") constants_by_size.emplace(value_of(graph.nodes[i]).size(), i);
  }
  UniqueNames names = NamesOf(graph);
  const std::vector<int> moved_to = AppendNodes(graph, variant, name + "/", names);
  std::map<Output, Output> replaced;
  for (const int position : moved_to) {
    if (graph.nodes[position].op != "Const") continue;
    const Tensor value = value_of(graph.nodes[position]);
    const auto [first, last] = constants_by_size.equal_range(value.size());
    const auto same = std::find_if(
        first, last, [&](const auto& each) { return value_of(graph.nodes[each.second]) == value; });
    if (same != last) replaced[{position, 0}] = {same->second, 0};
  }
  Signature signature = variant.FindSignature();
  signature.variant_of = graph.FindSignature().name;
  signature.name = name;
  for (SignatureInput& input : signature.inputs) input.tensor.node = moved_to[input.tensor.node];
  for (SignatureOutput& output : signature.outputs)
    output.tensor.node = moved_to[output.tensor.node];
  graph.signatures.push_back(std::move(signature));
  Rewire(graph, replaced);
  return graph;
}

}  // namespace

void DefineGraphParts(py::module_& module) {
  module.def("forest_graph", GraphOfTrees);
  module.def("constant_graph", GraphOfConstant);
  module.def("link", LinkCalls);
  module.def("add_variant", AddVariant);
}

}  // namespace coppice::python
