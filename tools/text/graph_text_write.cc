#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/graph/op_def.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"
#include "tools/text/encodings.h"
#include "tools/text/graph_text.h"
#include "tools/text/json_writer.h"

namespace coppice {
namespace {

uint64_t BitsAt(const Tensor& tensor, int64_t position) {
  uint64_t bits = 0;
  const size_t width = SizeOf(tensor.dtype());
  std::memcpy(&bits, tensor.data() + position * width, width);
  return bits;
}

/// Whether a float would read back with other bits, as a NaN with a payload would.
bool NeedsBits(DType dtype, uint64_t bits) {
  // The only float32 whose shortest digits round to its neighbour by way of a float64.
  constexpr uint64_t kRoundsTwice = 0x15ae43fd;
  const size_t width = 8 * SizeOf(dtype);
  const unsigned fraction = dtype == DType::kFloat16 ? 10 : dtype == DType::kFloat32 ? 23 : 52;
  const uint64_t all_but_sign = (uint64_t{1} << (width - 1)) - 1;
  const uint64_t infinity = all_but_sign >> fraction << fraction;
  const uint64_t usual_nan = infinity | uint64_t{1} << (fraction - 1);
  const uint64_t magnitude = bits & all_but_sign;
  return (magnitude > infinity && magnitude != usual_nan) ||
         (dtype == DType::kFloat32 && magnitude == kRoundsTwice);
}

/// A float as JSON, which reads -0 as the integer 0 and has no NaN of either sign.
std::string FloatText(const Tensor& tensor, int64_t position) {
  const double value = NumberAt(tensor, position);
  if (std::signbit(value) && std::isnan(value)) return R"("-NaN")";
  if (std::signbit(value) && value == 0) return "-0.0";
  std::string text;
  AppendJsonElement(text, tensor, position);
  return text;
}

std::string FloatTensorText(const Tensor& tensor) {
  bool as_bits = false;
  for (int64_t i = 0; i < tensor.size() && !as_bits; ++i)
    as_bits = NeedsBits(tensor.dtype(), BitsAt(tensor, i));
  std::string text = fmt::format(R"({{"dtype": "{}", "shape": {}, "{}": [)", tensor.dtype(),
                                 tensor.shape(), as_bits ? "bits" : "values");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (i > 0) text += ", ";
    text += as_bits ? std::to_string(BitsAt(tensor, i)) : FloatText(tensor, i);
  }
  return text + "]}";
}

struct AttributeText {
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const {
    const auto bits = std::bit_cast<uint64_t>(value);
    if (NeedsBits(DType::kFloat64, bits)) return fmt::format(R"({{"bits": {}}})", bits);
    return FloatText(Tensor::Borrow(DType::kFloat64, {}, &value), 0);
  }
  std::string operator()(const std::string& value) const { return JsonString(value); }
  std::string operator()(DType value) const { return JsonString(ToString(value)); }
  std::string operator()(const Shape& value) const { return JsonShape(value); }
  std::string operator()(const FunctionName& value) const { return JsonString(value.name); }
  std::string operator()(const Tensor& value) const {
    if (IsFloat(value.dtype())) return FloatTensorText(value);
    std::string text;
    AppendJsonValue(text, value);
    return text;
  }
  template <typename T>
  std::string operator()(const std::vector<T>& list) const {
    return "[" + Join(list, ", ", *this) + "]";
  }
};

std::string Member(std::string_view key, const std::string& value) {
  if (!IsUtf8(key)) Fail("the name {} is not UTF-8, so the text form cannot hold it", Quote(key));
  return JsonString(key) + ": " + value;
}

/// A list or an object with an item on each line.
std::string Lines(std::string_view brackets, const std::vector<std::string>& items, size_t depth) {
  if (items.empty()) return std::string(brackets);
  const std::string line = "\n" + std::string(2 * depth, ' ');
  return brackets[0] +
         Join(items, ",", [&](const std::string& item) { return line + "  " + item; }) + line +
         brackets[1];
}

template <typename List, typename Format>
std::string Lines(std::string_view brackets, const List& list, size_t depth, const Format& format) {
  std::vector<std::string> items;
  items.reserve(list.size());
  for (const auto& item : list) items.push_back(format(item));
  return Lines(brackets, items, depth);
}

class NodeWriter {
 public:
  NodeWriter(const std::vector<Node>& nodes, const Registry& registry)
      : nodes_(nodes), registry_(registry) {}

  std::string operator()(Output output) const {
    const std::string& name = nodes_[output.node].name;
    const bool is_plain = output.index == 0 && SplitReference(name).first == name;
    return JsonString(is_plain ? name : fmt::format("{}:{}", name, output.index));
  }
  std::string operator()(int node) const { return (*this)(Output{node, 0}); }

  template <typename Reference>
  std::string List(const std::vector<Reference>& references) const {
    return "[" + Join(references, ", ", *this) + "]";
  }

  std::string Nodes(size_t first, size_t depth) const {
    return Lines("[]", std::span(nodes_).subspan(first), depth,
                 [&](const Node& node) { return Line(node); });
  }

  std::string Outputs(const Signature& signature, size_t depth) const {
    return Lines("{}", signature.outputs, depth, [&](const SignatureOutput& output) {
      return Member(output.name, (*this)(output.tensor));
    });
  }

 private:
  std::string Line(const Node& node) const {
    std::string line =
        fmt::format(R"({{"name": {}, "op": {})", JsonString(node.name), JsonString(node.op));
    if (!node.inputs.empty()) line += ", " + Member("inputs", List(node.inputs));
    if (!node.control_inputs.empty())
      line += ", " + Member("control_inputs", List(node.control_inputs));
    if (node.attrs.empty()) return line + "}";
    const OpDef* def = FindOp(registry_, node.op);
    const auto format = [&](const Attributes::value_type& attribute) {
      const auto& [name, value] = attribute;
      const AttrDef* declared = def != nullptr ? def->FindAttr(name) : nullptr;
      const std::string text = JsonAttribute(value);
      return Member(name, declared != nullptr && declared->kind == value.kind()
                              ? text
                              : "{" + Member(ToString(value.kind()), text) + "}");
    };
    return line + ", " + Member("attrs", "{" + Join(node.attrs, ", ", format) + "}") + "}";
  }

  const std::vector<Node>& nodes_;
  const Registry& registry_;
};

/// Whether the first signature is what top-level "inputs" and "outputs" would read back as.
bool HasShortForm(const Graph& graph) {
  if (graph.signatures.empty()) return false;
  const Signature& first = graph.signatures[0];
  for (int i = 0; i < std::ssize(first.inputs); ++i) {
    const SignatureInput& input = first.inputs[i];
    if (input.tensor != Output{i, 0} || graph.nodes[i] != MakePlaceholder(input.name, input.type))
      return false;
  }
  return first.name == kDefaultSignature && first.variant_of.empty();
}

std::string SignatureText(const Signature& signature, const NodeWriter& writer) {
  const auto input_text = [&](const SignatureInput& input) {
    return Member(input.name, fmt::format(R"({{"tensor": {}, {}}})", writer(input.tensor),
                                          JsonTypeMembers(input.type)));
  };
  std::vector<std::string> members = {
      Member("inputs", Lines("{}", signature.inputs, 3, input_text)),
      Member("outputs", writer.Outputs(signature, 3))};
  if (!signature.variant_of.empty())
    members.push_back(Member("variant_of", JsonString(signature.variant_of)));
  return Member(signature.name, Lines("{}", members, 2));
}

std::string FunctionText(const Function& function, const Registry& registry) {
  const NodeWriter writer(function.nodes, registry);
  std::vector<std::string> members = {Member("nodes", writer.Nodes(0, 3)),
                                      Member("results", writer.List(function.results))};
  if (!function.effects.empty())
    members.push_back(Member("effects", writer.List(function.effects)));
  return Member(function.name, Lines("{}", members, 2));
}

}  // namespace

std::string JsonAttribute(const Attribute& attribute) {
  return std::visit(AttributeText(), attribute.variant());
}

std::string JsonTypeMembers(const ValueType& type) {
  const std::string dense =
      fmt::format(R"("dtype": "{}", "shape": {})", type.dtype, JsonShape(type.shape));
  return type.layout == Layout::kDense ? dense
                                       : fmt::format(R"({}, "layout": "{}")", dense, type.layout);
}

std::string WriteGraphText(const Graph& graph, const Registry& registry) {
  CheckStructure(graph);
  const NodeWriter writer(graph.nodes, registry);
  std::vector<std::string> members;
  std::span signatures = graph.signatures;
  if (HasShortForm(graph)) {
    const Signature& main = signatures.front();
    signatures = signatures.subspan(1);
    const auto input_text = [](const SignatureInput& input) {
      return Member(input.name, "{" + JsonTypeMembers(input.type) + "}");
    };
    members = {Member("inputs", Lines("{}", main.inputs, 1, input_text)),
               Member("nodes", writer.Nodes(main.inputs.size(), 1)),
               Member("outputs", writer.Outputs(main, 1))};
  } else {
    members = {Member("nodes", writer.Nodes(0, 1))};
  }
  const auto add_object = [&](std::string_view key, const auto& list, const auto& format) {
    if (!list.empty()) members.push_back(Member(key, Lines("{}", list, 1, format)));
  };
  add_object("signatures", signatures,
             [&](const Signature& each) { return SignatureText(each, writer); });
  add_object("functions", graph.functions,
             [&](const Function& each) { return FunctionText(each, registry); });
  if (!graph.initializer.empty())
    members.push_back(Member("initializer", writer.List(graph.initializer)));
  add_object("metadata", graph.metadata,
             [](const auto& entry) { return Member(entry.first, JsonString(entry.second)); });
  return Lines("{}", members, 0) + "\n";
}

}  // namespace coppice
