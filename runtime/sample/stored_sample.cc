#include "runtime/sample/stored_sample.h"

#include <algorithm>
#include <map>

#include "coppice/sample.h"
#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"

// Under the prefix are `signature`, the vector `inputs` of names, and `inputs/0`, `inputs/1` and so
// on for their values; `outputs` is alike. A sparse or ragged value is a group of its parts.

namespace coppice {
namespace {

constexpr std::string_view kSamplePrefix = "coppice.sample/";

void DropSample(Graph& graph) {
  // Other unused nodes stay, as they may still be fetched.
  Signature others;
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    if (!IsOfSample(graph.nodes[i])) others.outputs.push_back({"", {i, 0}});
  }
  graph.signatures.push_back(std::move(others));
  DropUnused(graph);
  graph.signatures.pop_back();
}

Output AddSampleNode(Graph& graph, Node node) {
  node.name.insert(0, kSamplePrefix);
  graph.nodes.push_back(std::move(node));
  return {static_cast<int>(graph.nodes.size()) - 1, 0};
}

Output StoreTensor(Graph& graph, const std::string& name, const Tensor& tensor) {
  return AddSampleNode(graph, {name, "Const", {}, {{"value", tensor.Copy()}}});
}

void StoreValue(Graph& graph, const std::string& name, const Value& value) {
  if (value.layout == Layout::kDense) {
    StoreTensor(graph, name, value.tensor);
    return;
  }
  const bool is_sparse = value.layout == Layout::kSparse;
  std::vector<Tensor> parts = value.structure;
  parts.insert(parts.begin() + (is_sparse ? 1 : 0), value.tensor);
  Node group{name, is_sparse ? "SparseTensor" : "RaggedTensor"};
  if (!is_sparse) group.attrs.emplace("N", std::ssize(value.structure));
  for (size_t i = 0; i < parts.size(); ++i)
    group.inputs.push_back(StoreTensor(graph, fmt::format("{}/{}", name, i), parts[i]));
  AddSampleNode(graph, std::move(group));
}

void StoreValues(Graph& graph, const std::string& list, const StoredSample::Values& values) {
  std::vector<std::string_view> names;
  for (const auto& [name, value] : values) {
    StoreValue(graph, fmt::format("{}/{}", list, names.size()), value);
    names.push_back(name);
  }
  StoreTensor(graph, list, Tensor::Of(names));
}

class SampleReader {
 public:
  explicit SampleReader(const Graph& graph) : graph_(graph) {
    for (const Node& node : graph.nodes) {
      if (IsOfSample(node)) by_name_[node.name.substr(kSamplePrefix.size())] = &node;
    }
  }

  std::vector<std::string> ReadNames(const std::string& list) const {
    const Tensor names = ConstantOf(Find(list));
    Require(names.dtype() == DType::kString, "its {} must be strings", list);
    const auto views = names.values<std::string_view>();
    return {views.begin(), views.end()};
  }

  StoredSample::Values ReadValues(const std::string& list) const {
    StoredSample::Values values;
    for (const std::string& name : ReadNames(list))
      values.emplace_back(name, ValueOf(Find(fmt::format("{}/{}", list, values.size()))));
    return values;
  }

 private:
  const Node& Find(const std::string& name) const {
    const auto found = by_name_.find(name);
    Require(found != by_name_.end(), "the node '{}{}' is missing", kSamplePrefix, name);
    return *found->second;
  }

  static Tensor ConstantOf(const Node& node) {
    const auto value = node.attrs.find("value");
    if (node.op != "Const" || value == node.attrs.end())
      Fail("{} is not a constant", Describe(node));
    return value->second.as<Tensor>();
  }

  Value ValueOf(const Node& node) const {
    std::vector<Tensor> parts;
    parts.reserve(node.inputs.size());
    for (const Output input : node.inputs) parts.push_back(ConstantOf(graph_.nodes[input.node]));
    if (node.op == "SparseTensor" && parts.size() == 3)
      return Value::Sparse(parts[0], parts[1], parts[2]);
    if (node.op == "RaggedTensor" && parts.size() > 1)
      return Value::Ragged(parts[0], {parts.begin() + 1, parts.end()});
    return ConstantOf(node);
  }

  const Graph& graph_;
  std::map<std::string, const Node*> by_name_;
};

}  // namespace

bool IsOfSample(const Node& node) { return node.name.starts_with(kSamplePrefix); }

bool HasSample(const Graph& graph) { return std::ranges::any_of(graph.nodes, IsOfSample); }

void StoreSample(Graph& graph, const StoredSample& sample) {
  if (HasSample(graph)) DropSample(graph);
  StoreTensor(graph, "signature", Tensor::Scalar(sample.signature));
  StoreValues(graph, "inputs", sample.inputs);
  StoreValues(graph, "outputs", sample.outputs);
  CheckStructure(graph);
}

StoredSample ReadSample(const Graph& graph) {
  Require(HasSample(graph), "the graph holds no sample; convert it with --sample");
  return At("the sample", [&] {
    const SampleReader reader(graph);
    const std::vector<std::string> signature = reader.ReadNames("signature");
    StoredSample sample{"", reader.ReadValues("inputs"), reader.ReadValues("outputs")};
    Require(signature.size() == 1 && !sample.outputs.empty(), "it needs a signature and outputs");
    sample.signature = signature[0];
    return sample;
  });
}

}  // namespace coppice
