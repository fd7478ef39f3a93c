#include <algorithm>

#include "runtime/fail.h"
#include "runtime/passes/program.h"

namespace coppice {
namespace {

using Kind = Attribute::Kind;

void CheckAttr(const AttrDef& def, Attribute& value) {
  if (def.kind == Kind::kFloat && value.kind() == Kind::kInt) {
    value = static_cast<double>(value.as<int64_t>());
  }
  Require(!def.kind || def.kind == value.kind(), "the attribute {} must be {}, got {}", def.name,
          def.kind.value_or(Kind::kInt), value.kind());
  const auto check_type = [&](DType dtype) {
    Require((def.types & TypeBit(dtype)) != 0, "{} cannot be {}: it is declared as {}", def.name,
            dtype, def.text);
  };
  if (value.kind() == Kind::kType) check_type(value.as<DType>());
  if (value.kind() == Kind::kTypes)
    std::ranges::for_each(value.as<std::vector<DType>>(), check_type);
  if (def.minimum) {
    Require(value.as<int64_t>() >= *def.minimum, "{} must be at least {}, got {}", def.name,
            *def.minimum, value.as<int64_t>());
  }
  if (!def.choices.empty() && std::ranges::count(def.choices, value.as<std::string>()) == 0) {
    Fail("{} must be one of {}, got {}", def.name, QuoteNames(def.choices),
         Quote(value.as<std::string>()));
  }
}

void CheckAttrs(const OpDef& def, Attributes& attrs) {
  for (auto& [name, value] : attrs) {
    const AttrDef* attr = def.FindAttr(name);
    if (attr == nullptr)
      Fail("there is no attribute {}; the op has {}", Quote(name), QuoteNames(def.attrs));
    CheckAttr(*attr, value);
  }
}

/// How many inputs each argument takes. Lists of unstated length share what the others leave.
std::vector<int64_t> InputLengths(const OpDef& def, const Node& node) {
  const int64_t given = std::ssize(node.inputs);
  int64_t left = given;
  std::vector<int64_t> lengths;
  std::vector<const ArgDef*> open;
  for (const ArgDef& arg : def.inputs) {
    const std::optional<int64_t> length = ArgLength(arg, node.attrs);
    Require(!length || *length >= 0, "{} cannot be negative", arg.length_attr);
    if (!length) open.push_back(&arg);
    lengths.push_back(length.value_or(-1));
    left -= std::min(length.value_or(0), given + 1);
    Require(length || open[0]->length_attr == arg.length_attr,
            "the inputs cannot be told apart without the attribute {}", arg.length_attr);
  }
  const int64_t share = open.empty() ? 0 : left / std::ssize(open);
  const bool fits =
      left >= 0 && share * std::ssize(open) == left && (share <= 1 || !open[0]->optional);
  Require(fits, "expected the inputs ({}), got {} of them", def.op.inputs, given);
  std::ranges::replace(lengths, -1, share);
  return lengths;
}

/// Checks the types of one argument's inputs, and sets the attributes that they imply.
void BindArgument(const ArgDef& arg, const std::vector<DType>& types, Attributes& attrs) {
  const auto imply = [&](std::string_view name, const auto& value) -> const Attribute& {
    const auto found = attrs.find(name);
    return (found != attrs.end() ? found : attrs.emplace(name, value).first)->second;
  };
  if (arg.is_list() && !arg.has_mixed_types()) imply(arg.length_attr, std::ssize(types));
  if (arg.has_mixed_types()) imply(arg.type_attr, types);
  for (size_t i = 0; i < types.size(); ++i) {
    DType wanted = arg.dtype;
    if (arg.has_mixed_types()) {
      wanted = imply(arg.type_attr, types).as<std::vector<DType>>()[i];
    } else if (!arg.type_attr.empty()) {
      wanted = imply(arg.type_attr, types[i]).as<DType>();
    }
    Require(types[i] == wanted, "the input {} must be {}, got {}", arg.name, wanted, types[i]);
  }
}

void BindInputs(const Program& program, const OpDef& def, Node& node) {
  const std::vector<int64_t> lengths = InputLengths(def, node);
  auto input = node.inputs.begin();
  std::vector<DType> types;
  for (size_t a = 0; a < lengths.size(); ++a) {
    types.clear();
    for (const auto end = input + lengths[a]; input != end; ++input) {
      const ValueType& type = program.type(*input);
      Require(type.layout == Layout::kDense || def.has(kAnyLayout),
              "the input {} must be dense, got {}", def.inputs[a].name, type);
      types.push_back(type.dtype);
    }
    BindArgument(def.inputs[a], types, node.attrs);
  }
}

void FillDefaults(const OpDef& def, Attributes& attrs) {
  for (const AttrDef& attr : def.attrs) {
    if (attr.optional || attrs.contains(attr.name)) continue;
    Require(attr.default_value.has_value(), "the attribute {} is missing", attr.name);
    attrs.emplace(attr.name, *attr.default_value);
  }
}

std::vector<ValueType> DeclaredOutputs(const OpDef& def, const Attributes& attrs,
                                       const Limits& limits) {
  std::vector<ValueType> outputs;
  for (const ArgDef& arg : def.outputs) {
    const int64_t length = ArgLength(arg, attrs).value_or(0);
    if (length > limits.max_nodes)
      FailLimit(fmt::format("a list of {} outputs", length), "max_nodes", limits.max_nodes);
    for (int64_t i = 0; i < length; ++i) {
      DType dtype = arg.dtype;
      if (const auto attr = attrs.find(arg.type_attr); attr != attrs.end()) {
        dtype = arg.has_mixed_types() ? attr->second.as<std::vector<DType>>()[i]
                                      : attr->second.as<DType>();
      }
      outputs.push_back({dtype});
    }
  }
  return outputs;
}

bool KeepsRowsApart(const NodeInfo& node) {
  const Op& op = TypedOf(node).def->op;
  if (op.name == "Argument") return node.output(0).shape.rank() >= 1;
  if (op.rows == nullptr || IsStateful(node)) return false;
  bool any = false;
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.by_row(i) && node.constant(i) == nullptr) return false;
    any = any || node.by_row(i);
  }
  return any && op.rows(node);
}

}  // namespace

TypedNode CheckNode(const Program& program, Node node, FusedData fused) {
  const OpDef* def = FindOp(program.planning->registry, node.op);
  if (def == nullptr || def->has(kFused) != (fused.data != nullptr)) {
    Fail(ErrorCode::kUnsupported, "Coppice has no op {}", Quote(node.op));
  }
  CheckAttrs(*def, node.attrs);
  const size_t given = node.attrs.size();
  BindInputs(program, *def, node);
  if (node.attrs.size() != given) CheckAttrs(*def, node.attrs);
  FillDefaults(*def, node.attrs);

  std::vector<ValueType> outputs = DeclaredOutputs(*def, node.attrs, program.planning->limits);
  TypedNode typed{std::move(node), def, std::move(outputs), std::move(fused)};
  const NodeInfo info(program, typed);
  if (def->op.shape != nullptr) def->op.shape(info, typed.outputs);
  if (def->op.name == "Const") typed.constant = &info.attr<Tensor>("value");
  typed.by_row = KeepsRowsApart(info);
  return typed;
}

}  // namespace coppice
