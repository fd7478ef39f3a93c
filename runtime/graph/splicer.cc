#include "runtime/graph/splicer.h"

#include <set>
#include <utility>

#include "runtime/fail.h"
#include "runtime/graph/op_def.h"

namespace coppice {
namespace {

/// What no container of the graph starts with, even if the graph was itself composed.
std::string UnusedContainerPrefix(const Graph& graph) {
  std::set<std::string> used;
  const auto note = [&](const std::vector<Node>& nodes) {
    for (const Node& node : nodes) {
      const auto found = node.attrs.find("container");
      if (found == node.attrs.end() || found->second.kind() != Attribute::Kind::kString) continue;
      const auto& container = found->second.as<std::string>();
      used.insert(container.substr(0, container.find('/')));
    }
  };
  note(graph.nodes);
  for (const Function& function : graph.functions) note(function.nodes);
  int part = 2;
  while (used.contains(std::to_string(part))) ++part;
  return fmt::format("{}/", part);
}

}  // namespace

Splicer::Splicer(Graph& whole, const Graph& part, const Registry& registry)
    : whole_(whole),
      part_(part),
      registry_(registry),
      container_prefix_(UnusedContainerPrefix(whole)),
      shared_(part.nodes.size(), -1) {
  for (const Node& node : whole.nodes) names_.Take(node.name);
  UniqueNames function_names;
  for (const Function& function : whole.functions) function_names.Take(function.name);
  for (const Function& function : part.functions)
    renamed_[function.name] = function_names.Take(function.name);
  for (Function function : part.functions) {
    function.name = renamed_[function.name];
    for (Node& node : function.nodes) Separate(node);
    whole.functions.push_back(std::move(function));
  }
}

SignatureInput Splicer::AddInput(const SignatureInput& like) {
  return {like.name, Add(MakePlaceholder(like.name, like.type)), like.type};
}

std::vector<SignatureOutput> Splicer::Splice(std::span<const SignatureInput> inputs,
                                             std::span<const Offer> offers,
                                             std::vector<SignatureOutput> outputs) {
  fed_.clear();
  for (size_t i = 0; i < inputs.size(); ++i)
    At("the input " + Quote(inputs[i].name), [&] { Connect(inputs[i], offers[i]); });
  std::vector<int> roots = part_.initializer;
  for (const SignatureOutput& output : outputs) roots.push_back(output.tensor.node);
  const std::vector<bool> needed =
      NodesNeededBy(part_.nodes, roots, [&](Output output) { return fed_.contains(output); });

  std::vector<int> moved_to(part_.nodes.size(), -1);
  bool is_fed = false;
  const auto moved = [&](Output output) {
    const auto fed = fed_.find(output);
    is_fed = is_fed || fed != fed_.end() || moved_to[output.node] != shared_[output.node];
    return fed != fed_.end() ? fed->second : Output{moved_to[output.node], output.index};
  };
  for (size_t i = 0; i < part_.nodes.size(); ++i) {
    if (!needed[i]) continue;
    Node node = part_.nodes[i];
    is_fed = false;
    for (Output& input : node.inputs) input = moved(input);
    for (int& input : node.control_inputs) input = moved({input, 0}).node;
    if (is_fed || shared_[i] < 0) {
      Separate(node);
      (is_fed ? moved_to : shared_)[i] = Add(std::move(node)).node;
    }
    if (!is_fed) moved_to[i] = shared_[i];
  }
  if (!std::exchange(is_initialized_, true)) {
    for (const int node : part_.initializer) whole_.initializer.push_back(moved_to[node]);
  }
  for (SignatureOutput& output : outputs) output.tensor = moved(output.tensor);
  return outputs;
}

Output Splicer::Add(Node node) {
  node.name = names_.Take(node.name);
  whole_.nodes.push_back(std::move(node));
  return {static_cast<int>(whole_.nodes.size()) - 1, 0};
}

void Splicer::Connect(const SignatureInput& input, const Offer& offer) {
  const ValueType& wanted = input.type;
  Output value = offer.tensor;
  const bool is_dense = wanted.layout == Layout::kDense && offer.type.layout == Layout::kDense;
  const bool casts =
      is_dense && wanted.dtype != offer.type.dtype && IsNumeric(wanted.dtype) &&
      (IsFloat(wanted.dtype) ? offer.type.dtype != DType::kString : IsInteger(offer.type.dtype));
  const auto is_column = [](const Shape& shape) {
    return shape.IsCompatibleWith({Shape::kUnknown}) ||
           shape.IsCompatibleWith({Shape::kUnknown, 1});
  };
  const bool reshapes = is_dense && wanted.shape.has_rank() &&
                        wanted.shape.rank() != offer.type.shape.rank() && is_column(wanted.shape) &&
                        is_column(offer.type.shape);
  Require(wanted.layout == offer.type.layout && (casts || wanted.dtype == offer.type.dtype) &&
              (reshapes || wanted.shape.IsCompatibleWith(offer.type.shape)),
          "the second graph takes {}, but the first gives {}", wanted, offer.type);
  if (casts) value = Add({input.name + "/Cast", "Cast", {value}, {{"DstT", wanted.dtype}}});
  if (reshapes && offer.type.shape.rank() == 2) {
    value = Add(
        {input.name + "/Squeeze", "Squeeze", {value}, {{"squeeze_dims", std::vector<int64_t>{1}}}});
  } else if (reshapes) {
    const Tensor shape = wanted.shape.rank() == 1 ? Tensor::Of({-1}) : Tensor::Of({-1, 1});
    value = Add({input.name + "/Reshape",
                 "Reshape",
                 {value, Add({input.name + "/shape", "Const", {}, {{"value", shape}}})}});
  }
  fed_[input.tensor] = value;

  const Node& group = part_.nodes[input.tensor.node];
  if (group.op != "SparseTensor" && group.op != "RaggedTensor") return;
  const Output parts =
      Add(group.op == "SparseTensor" ? Node{input.name + "/parts", "SparseParts", {value}}
                                     : Node{input.name + "/parts",
                                            "RaggedParts",
                                            {value},
                                            {{"N", std::ssize(group.inputs) - 1}}});
  for (int i = 0; i < std::ssize(group.inputs); ++i) fed_[group.inputs[i]] = {parts.node, i};
}

void Splicer::Separate(Node& node) {
  const OpDef* def = FindOp(registry_, node.op);
  if (def != nullptr && def->FindAttr("container") != nullptr) {
    Attribute& container = node.attrs.try_emplace("container", "").first->second;
    container = container_prefix_ + (container == "" ? "localhost" : container.as<std::string>());
  }
  for (auto& [key, value] : node.attrs) {
    if (value.kind() == Attribute::Kind::kFunction)
      value = FunctionName{renamed_[value.as<FunctionName>().name]};
    if (value.kind() != Attribute::Kind::kFunctions) continue;
    auto functions = value.as<std::vector<FunctionName>>();
    for (FunctionName& function : functions) function.name = renamed_[function.name];
    value = functions;
  }
}

}  // namespace coppice
