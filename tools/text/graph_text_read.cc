#include <bit>
#include <unordered_map>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/graph/op_def.h"
#include "tools/text/graph_text.h"
#include "tools/text/json.h"

namespace coppice {
namespace {

using Kind = Attribute::Kind;

FunctionName ReadFunctionName(const Json& json) { return {ReadString(json)}; }

// Floats that digits cannot spell, such as a NaN with a payload, come as "bits".

double ReadExactFloat(const Json& json) {
  if (!json.is_object()) return ReadFloat(json);
  const Json& bits = Member(json, "bits");
  Require(bits.is_number_unsigned(), "bits must be an unsigned integer");
  return std::bit_cast<double>(bits.get<uint64_t>());
}

Tensor ReadExactTensor(const Json& json) {
  if (!json.contains("bits")) return ReadTensor(json);
  AllowOnlyKeys(json, {"dtype", "shape", "bits"});
  const DType dtype = ReadDType(Member(json, "dtype"));
  Require(IsFloat(dtype), "only floats can be given as bits, got {}", dtype);
  Json integers = Json::object();
  integers["dtype"] = fmt::format("uint{}", 8 * SizeOf(dtype));
  integers["shape"] = Member(json, "shape");
  integers["values"] = Member(json, "bits");
  const Tensor bits = ReadTensor(integers);
  return Tensor::Borrow(dtype, bits.shape(), bits.data()).Copy();
}

Attribute ReadAttributeAs(const Json& json, Kind kind) {
  // clang-format off
  switch (kind) {
    case Kind::kBool: return ReadBool(json);
    case Kind::kInt: return ReadInt(json);
    case Kind::kFloat: return ReadExactFloat(json);
    case Kind::kString: return ReadString(json);
    case Kind::kType: return ReadDType(json);
    case Kind::kShape: return ReadShape(json);
    case Kind::kTensor: return ReadExactTensor(json);
    case Kind::kFunction: return ReadFunctionName(json);
    case Kind::kInts: return ReadList(json, ReadInt);
    case Kind::kFloats: return ReadList(json, ReadExactFloat);
    case Kind::kStrings: return ReadList(json, ReadString);
    case Kind::kTypes: return ReadList(json, ReadDType);
    case Kind::kShapes: return ReadList(json, ReadShape);
    case Kind::kFunctions: break;
  }
  // clang-format on
  return ReadList(json, ReadFunctionName);
}

Kind ApparentKind(const Json& json) {
  if (json.is_array()) {
    if (std::ranges::all_of(json, &Json::is_number_integer)) return Kind::kInts;
    return json[0].is_number() ? Kind::kFloats : Kind::kStrings;
  }
  if (json.is_boolean()) return Kind::kBool;
  if (json.is_number()) return json.is_number_integer() ? Kind::kInt : Kind::kFloat;
  return json.contains("dtype") ? Kind::kTensor : Kind::kString;
}

/// The kind is that of a tag such as {"shape": [2]}, or the declared one, or what the value shows.
Attribute ReadAttribute(const Json& json, const AttrDef* def) {
  for (int k = 0; json.is_object() && json.size() == 1 && k <= static_cast<int>(Kind::kFunctions);
       ++k) {
    if (const Json* value = FindMember(json, ToString(Kind(k))))
      return ReadAttributeAs(*value, Kind(k));
  }
  return ReadAttributeAs(json, def != nullptr && def->kind ? *def->kind : ApparentKind(json));
}

ValueType ReadType(const Json& json) {
  ValueType type{ReadDType(Member(json, "dtype"))};
  if (const Json* shape = FindMember(json, "shape")) type.shape = ReadShape(*shape);
  const Json* layout = FindMember(json, "layout");
  if (layout == nullptr) return type;
  for (const Layout each : {Layout::kDense, Layout::kSparse, Layout::kRagged}) {
    if (ReadString(*layout) == ToString(each)) return {type.dtype, type.shape, each};
  }
  Fail("the layout must be dense, sparse or ragged, got {}", Quote(ReadString(*layout)));
}

template <typename Visit>
void ForEachMember(const Json& json, std::string_view key, const Visit& visit) {
  const Json* object = FindMember(json, key);
  if (object == nullptr) return;
  for (const auto& member : At(key, [&]() -> auto& { return ReadObject(*object); })) {
    At(fmt::format("{} {}", key, Quote(member.first)), [&] { visit(member.first, member.second); });
  }
}

template <typename Read>
auto ReadOptionalList(const Json& json, std::string_view key, const Read& read) {
  const Json* list = FindMember(json, key);
  return At(key, [&] { return ReadList(list != nullptr ? *list : Json::array(), read); });
}

/// A list of nodes that refer to each other by name, in any order.
class NodeList {
 public:
  void AddPlaceholder(Node node) {
    Require(index_.emplace(node.name, nodes_.size()).second, "the name is taken");
    nodes_.push_back(std::move(node));
  }

  void Read(const Json& owner, const Registry& registry) {
    const Json* found = FindMember(owner, "nodes");
    if (found == nullptr) return;
    const Json::array_t& list = At("nodes", [&]() -> auto& { return ReadArray(*found); });
    const size_t first = nodes_.size();
    for (const Json& json : list) {
      const std::string name = At(fmt::format("node {}", nodes_.size() - first + 1),
                                  [&] { return ReadString(Member(json, "name")); });
      if (!index_.emplace(name, nodes_.size()).second)
        Fail("more than one node or input is named {}", Quote(name));
      nodes_.push_back({name, ""});
    }
    for (size_t i = 0; i < list.size(); ++i) {
      At("node " + Quote(nodes_[first + i].name),
         [&] { ReadNode(list[i], registry, nodes_[first + i]); });
    }
    Sort();
  }

  Output Resolve(const Json& json) const {
    const std::string reference = ReadString(json);
    auto [name, index] = SplitReference(reference);
    const auto found = index_.find(std::string(name));
    if (found == index_.end()) Fail("there is no node or input {}", Quote(name));
    return {found->second, index};
  }
  std::vector<Output> Outputs(const Json& owner, std::string_view key) const {
    return ReadOptionalList(owner, key, [&](const Json& item) { return Resolve(item); });
  }
  std::vector<int> Positions(const Json& owner, std::string_view key) const {
    return ReadOptionalList(owner, key, [&](const Json& item) { return Resolve(item).node; });
  }

  std::vector<Node> Take() { return std::move(nodes_); }

 private:
  void ReadNode(const Json& json, const Registry& registry, Node& node) const {
    AllowOnlyKeys(json, {"name", "op", "inputs", "control_inputs", "attrs"});
    node.op = ReadString(Member(json, "op"));
    node.inputs = Outputs(json, "inputs");
    node.control_inputs = Positions(json, "control_inputs");
    const OpDef* def = FindOp(registry, node.op);
    ForEachMember(json, "attrs", [&](const std::string& name, const Json& value) {
      node.attrs.emplace(name,
                         ReadAttribute(value, def != nullptr ? def->FindAttr(name) : nullptr));
    });
  }

  void Sort() {
    const std::vector<int> moved_to = SortNodes(nodes_);
    for (auto& [name, position] : index_) position = moved_to[position];
  }

  std::vector<Node> nodes_;
  std::unordered_map<std::string, int> index_;
};

void ReadOutputs(const Json& json, const NodeList& nodes, Signature& signature) {
  ForEachMember(json, "outputs", [&](const std::string& name, const Json& reference) {
    signature.outputs.push_back({name, nodes.Resolve(reference)});
  });
}

Signature ReadSignature(const std::string& name, const Json& json, const NodeList& nodes) {
  AllowOnlyKeys(json, {"inputs", "outputs", "variant_of"});
  Signature signature{name};
  ForEachMember(json, "inputs", [&](const std::string& input, const Json& type) {
    AllowOnlyKeys(type, {"tensor", "dtype", "shape", "layout"});
    signature.inputs.push_back({input, nodes.Resolve(Member(type, "tensor")), ReadType(type)});
  });
  ReadOutputs(json, nodes, signature);
  if (const Json* original = FindMember(json, "variant_of"))
    signature.variant_of = ReadString(*original);
  return signature;
}

Function ReadFunction(const std::string& name, const Json& json, const Registry& registry) {
  AllowOnlyKeys(json, {"nodes", "results", "effects"});
  NodeList nodes;
  nodes.Read(json, registry);
  return {name, nodes.Take(), nodes.Outputs(json, "results"), nodes.Positions(json, "effects")};
}

}  // namespace

Graph ReadGraphText(std::string_view text, const Registry& registry) {
  const Json json = ParseJson(text);
  AllowOnlyKeys(
      json, {"inputs", "nodes", "outputs", "signatures", "functions", "initializer", "metadata"});
  Graph graph;
  NodeList nodes;
  Signature main{std::string(kDefaultSignature)};
  ForEachMember(json, "inputs", [&](const std::string& name, const Json& type) {
    AllowOnlyKeys(type, {"dtype", "shape", "layout"});
    main.inputs.push_back({name, {static_cast<int>(main.inputs.size()), 0}, ReadType(type)});
    nodes.AddPlaceholder(MakePlaceholder(name, main.inputs.back().type));
  });
  nodes.Read(json, registry);
  ReadOutputs(json, nodes, main);
  if (json.contains("inputs") || json.contains("outputs"))
    graph.signatures.push_back(std::move(main));
  ForEachMember(json, "signatures", [&](const std::string& name, const Json& signature) {
    graph.signatures.push_back(ReadSignature(name, signature, nodes));
  });
  ForEachMember(json, "functions", [&](const std::string& name, const Json& function) {
    graph.functions.push_back(ReadFunction(name, function, registry));
  });
  ForEachMember(json, "metadata", [&](const std::string& key, const Json& value) {
    graph.metadata[key] = ReadString(value);
  });
  graph.initializer = nodes.Positions(json, "initializer");
  graph.nodes = nodes.Take();
  CheckStructure(graph);
  return graph;
}

}  // namespace coppice
