#include "coppice/compose.h"

#include <algorithm>
#include <set>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/passes/passes.h"
#include "runtime/run/resource.h"
#include "runtime/table/name_index.h"
#include "runtime/table/variants.h"

namespace coppice {
namespace {

/// A value of the first graph that the second may take.
struct Offer {
  std::string name;
  Output tensor;
  ValueType type;
};

/// The signature's outputs, and then its inputs.
std::vector<Offer> OffersOf(const Graph& graph, const Signature& signature,
                            const Registry& registry) {
  const Limits limits;
  Resources resources;
  Planning planning(graph, registry, limits, &resources, true);
  Lowered lowered = Lower(planning, graph, signature.inputs, TensorsOf(signature.outputs));
  const Program program = Optimize(std::move(lowered.program));
  std::vector<Offer> offers;
  for (size_t i = 0; i < signature.outputs.size(); ++i) {
    const ValueType& type = lowered.output_types[i];
    offers.push_back({signature.outputs[i].name, signature.outputs[i].tensor,
                      type.layout == Layout::kDense
                          ? program.type(program.results[lowered.first_results[i]])
                          : type});
  }
  for (const SignatureInput& input : signature.inputs)
    offers.push_back({input.name, input.tensor, input.type});
  return offers;
}

/// Finds offers by name. LightGBM turns the spaces in a feature's name into underscores, but a name
/// in another letter case is a mistake.
class OfferIndex {
 public:
  explicit OfferIndex(const std::vector<Offer>& offers)
      : index_(ListOnce(offers), Likeness::kGaps) {}

  const Offer* Find(const std::string& name) {
    const auto match = index_.Find(name);
    return match ? offers_[match->place] : nullptr;
  }
  size_t size() const { return offers_.size(); }

 private:
  /// An output hides an input of its name.
  const std::vector<std::string>& ListOnce(const std::vector<Offer>& offers) {
    std::set<std::string_view> seen;
    for (const Offer& offer : offers) {
      if (!seen.insert(offer.name).second) continue;
      names_.push_back(offer.name);
      offers_.push_back(&offer);
    }
    return names_;
  }

  std::vector<std::string> names_;
  std::vector<const Offer*> offers_;
  NameIndex index_;
};

/// The variant that suits the offers, of which the first `outputs` are outputs.
const Signature& ChooseForm(const Graph& graph, const Signature& signature,
                            const std::vector<Offer>& offers, size_t outputs) {
  OfferIndex index(offers);
  const auto has = [&](const std::string& name) { return index.Find(name) != nullptr; };
  const auto type = [&](const std::string& name) { return index.Find(name)->type.dtype; };
  const Signature& best = ChooseVariant(graph, signature, Offers{index.size(), has, type, true});
  std::vector<std::string> unmatched;
  for (const SignatureInput& input : best.inputs) {
    if (!has(input.name)) unmatched.push_back(input.name);
  }
  if (unmatched.empty()) return best;
  Fail("nothing matches {}. The second graph takes {}; the first gives {}, and takes {}",
       QuoteNames(unmatched), QuoteNames(best.inputs), QuoteNames(std::span(offers).first(outputs)),
       QuoteNames(std::span(offers).subspan(outputs)));
}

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

class Composer {
 public:
  Composer(Graph first, const Registry& registry) : graph_(std::move(first)), registry_(registry) {
    for (const Node& node : graph_.nodes) names_.Take(node.name);
    for (const Function& function : graph_.functions) function_names_.Take(function.name);
    // Each graph's tables and variables stay its own, even where their names agree.
    container_prefix_ = UnusedContainerPrefix(graph_);
    // They describe outputs that the joined graph does not have.
    graph_.metadata.erase("class_labels");
  }

  Graph Finish(const Graph& second, const Signature& signature, const std::vector<Offer>& offers,
               Signature joined) {
    OfferIndex index(offers);
    for (const SignatureInput& input : signature.inputs) {
      At("the input " + Quote(input.name),
         [&] { Connect(second, input, *index.Find(input.name)); });
    }
    for (const Function& function : second.functions)
      renamed_[function.name] = function_names_.Take(function.name);
    for (Function function : second.functions) {
      function.name = renamed_[function.name];
      for (Node& node : function.nodes) Separate(node);
      graph_.functions.push_back(std::move(function));
    }

    const int offset = static_cast<int>(graph_.nodes.size());
    const auto moved = [&](Output output) {
      return fed_.contains(output) ? fed_[output] : Output{output.node + offset, output.index};
    };
    for (Node node : second.nodes) {
      for (Output& input : node.inputs) input = moved(input);
      for (int& input : node.control_inputs) input = moved({input, 0}).node;
      Separate(node);
      Add(std::move(node));
    }
    for (const int node : second.initializer) graph_.initializer.push_back(node + offset);
    joined.outputs = signature.outputs;
    for (SignatureOutput& output : joined.outputs) output.tensor = moved(output.tensor);
    joined.name = signature.variant_of.empty() ? signature.name : signature.variant_of;
    joined.variant_of.clear();
    graph_.signatures = {std::move(joined)};
    for (const auto& [key, value] : second.metadata) {
      // A host feeds the first graph, not the second.
      if (key == "features") continue;
      graph_.metadata[key] = key == "source" && graph_.metadata.contains(key)
                                 ? graph_.metadata[key] + ", then " + value
                                 : value;
    }
    // Python marks the gaps in such inputs, which another stage might take for words.
    graph_.metadata.erase("empty_string_means");
    DropUnused(graph_);
    return std::move(graph_);
  }

 private:
  Output Add(Node node) {
    node.name = names_.Take(node.name);
    graph_.nodes.push_back(std::move(node));
    return {static_cast<int>(graph_.nodes.size()) - 1, 0};
  }

  void Connect(const Graph& second, const SignatureInput& input, const Offer& offer) {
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
                          wanted.shape.rank() != offer.type.shape.rank() &&
                          is_column(wanted.shape) && is_column(offer.type.shape);
    Require(wanted.layout == offer.type.layout && (casts || wanted.dtype == offer.type.dtype) &&
                (reshapes || wanted.shape.IsCompatibleWith(offer.type.shape)),
            "the second graph takes {}, but the first gives {}", wanted, offer.type);
    if (casts) value = Add({input.name + "/Cast", "Cast", {value}, {{"DstT", wanted.dtype}}});
    if (reshapes && offer.type.shape.rank() == 2) {
      value = Add({input.name + "/Squeeze",
                   "Squeeze",
                   {value},
                   {{"squeeze_dims", std::vector<int64_t>{1}}}});
    } else if (reshapes) {
      const Tensor shape = wanted.shape.rank() == 1 ? Tensor::Of({-1}) : Tensor::Of({-1, 1});
      value = Add({input.name + "/Reshape",
                   "Reshape",
                   {value, Add({input.name + "/shape", "Const", {}, {{"value", shape}}})}});
    }
    fed_[input.tensor] = value;

    const Node& group = second.nodes[input.tensor.node];
    if (group.op != "SparseTensor" && group.op != "RaggedTensor") return;
    const Output parts =
        Add(group.op == "SparseTensor" ? Node{input.name + "/parts", "SparseParts", {value}}
                                       : Node{input.name + "/parts",
                                              "RaggedParts",
                                              {value},
                                              {{"N", std::ssize(group.inputs) - 1}}});
    for (int i = 0; i < std::ssize(group.inputs); ++i) fed_[group.inputs[i]] = {parts.node, i};
  }

  void Separate(Node& node) {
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

  Graph graph_;
  const Registry& registry_;
  UniqueNames names_;
  UniqueNames function_names_;
  std::string container_prefix_;
  std::map<std::string, std::string> renamed_;
  std::map<Output, Output> fed_;
};

}  // namespace

Graph Compose(const Graph& first, const Graph& second, const std::string& first_signature,
              const std::string& second_signature, const Registry& registry) {
  CheckStructure(first);
  CheckStructure(second);
  const Signature& front = first.FindSignature(first_signature);
  const std::vector<Offer> offers = OffersOf(first, front, registry);
  const Signature& back =
      ChooseForm(second, second.FindSignature(second_signature), offers, front.outputs.size());
  return Composer(first, registry).Finish(second, back, offers, front);
}

}  // namespace coppice
