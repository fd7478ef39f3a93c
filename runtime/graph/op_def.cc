#include "runtime/graph/op_def.h"

#include <algorithm>
#include <charconv>

#include "runtime/fail.h"

namespace coppice {
namespace {

using Kind = Attribute::Kind;

std::string_view Trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

/// Removes and returns the text up to the first `separator` outside quotes and brackets.
std::string_view TakeUntil(std::string_view& text, std::string_view separator) {
  bool quoted = false;
  int depth = 0;
  size_t end = 0;
  for (; end < text.size(); ++end) {
    if (text[end] == '\'') quoted = !quoted;
    if (quoted) continue;
    depth += static_cast<int>(text[end] == '[') - static_cast<int>(text[end] == ']');
    if (depth == 0 && text[end] == separator[0] && text.substr(end).starts_with(separator)) break;
  }
  const std::string_view taken = Trim(text.substr(0, end));
  text = Trim(text.substr(std::min(text.size(), end + separator.size())));
  return taken;
}

bool TakeSuffix(std::string_view& text, char suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(1);
  return true;
}

std::string_view Unwrap(std::string_view text, char open, char close) {
  Require(text.size() >= 2 && text.front() == open && text.back() == close,
          "expected {}...{}, got {}", open, close, text);
  return text.substr(1, text.size() - 2);
}

template <typename Number>
Number ParseNumber(std::string_view text) {
  Number number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  Require(parsed.ec == std::errc() && parsed.ptr == text.data() + text.size(), "{} is not a number",
          text);
  return number;
}

bool ParseBool(std::string_view text) {
  Require(text == "true" || text == "false", "{} is neither true nor false", text);
  return text == "true";
}

std::string ParseString(std::string_view text) { return std::string(Unwrap(text, '\'', '\'')); }

DType ParseType(std::string_view text) {
  const std::optional<DType> dtype = ParseDType(text);
  Require(dtype.has_value(), "{} is not a type", text);
  return *dtype;
}

template <typename T>
std::vector<T> ParseList(std::string_view text, T (*parse_item)(std::string_view)) {
  std::vector<T> list;
  for (text = Unwrap(text, '[', ']'); !text.empty();)
    list.push_back(parse_item(TakeUntil(text, ",")));
  return list;
}

Shape ParseShape(std::string_view text) {
  return text == "?" ? Shape::Unknown() : Shape(ParseList(text, ParseNumber<int64_t>));
}

Attribute ParseDefault(std::string_view text, std::optional<Kind> kind) {
  // clang-format off
  switch (kind.value_or(Kind::kInt)) {
    case Kind::kBool: return ParseBool(text);
    case Kind::kInt: return ParseNumber<int64_t>(text);
    case Kind::kFloat: return ParseNumber<double>(text);
    case Kind::kString: return ParseString(text);
    case Kind::kType: return ParseType(text);
    case Kind::kShape: return ParseShape(text);
    case Kind::kInts: return ParseList(text, ParseNumber<int64_t>);
    case Kind::kFloats: return ParseList(text, ParseNumber<double>);
    case Kind::kStrings: return ParseList(text, ParseString);
    case Kind::kTypes: return ParseList(text, ParseType);
    case Kind::kShapes: return ParseList(text, ParseShape);
    default: Fail("an attribute of kind {} cannot have a default", *kind);
  }
  // clang-format on
}

TypeSet ParseTypeSet(std::string_view text) {
  const auto range = [](DType first, DType last) { return (TypeBit(last) << 1U) - TypeBit(first); };
  if (text == "float" || text == "floating") return range(DType::kFloat16, DType::kFloat64);
  if (text == "integer") return range(DType::kInt8, DType::kUInt64);
  if (text == "numeric") return range(DType::kInt8, DType::kFloat64);
  if (text == "index") return range(DType::kInt32, DType::kInt64);
  if (text == "type" || text == "types") return range(DType::kBool, DType::kString);
  if (text == "handle") return range(DType::kResource, DType::kVariant);
  return TypeBit(ParseType(text));
}

void ParseKind(std::string_view text, AttrDef& attr) {
  if (text == "any") return;
  if (text.starts_with('\'')) {
    attr.kind = Kind::kString;
    while (!text.empty()) attr.choices.push_back(Unwrap(TakeUntil(text, "|"), '\'', '\''));
    return;
  }
  for (auto kind = Kind::kBool; kind <= Kind::kFunctions; kind = Kind(static_cast<int>(kind) + 1)) {
    if (text != ToString(kind) || kind == Kind::kType || kind == Kind::kTypes) continue;
    attr.kind = kind;
    return;
  }
  attr.kind = text.starts_with("types") ? Kind::kTypes : Kind::kType;
  attr.types = 0;
  while (!text.empty()) attr.types |= ParseTypeSet(TakeUntil(text, "|"));
}

AttrDef ParseAttr(std::string_view text) {
  AttrDef attr;
  attr.name = TakeUntil(text, ":");
  attr.text = text;
  std::string_view constraint = TakeUntil(text, " = ");
  attr.optional = TakeSuffix(constraint, '?');
  ParseKind(TakeUntil(constraint, ">="), attr);
  if (!constraint.empty()) attr.minimum = ParseNumber<int64_t>(constraint);
  if (!text.empty()) attr.default_value = ParseDefault(text, attr.kind);
  return attr;
}

ArgDef ParseArg(std::string_view text, const OpDef& def) {
  ArgDef arg;
  arg.name = TakeUntil(text, ":");
  if (text == "?") return arg;
  arg.optional = TakeSuffix(text, '?');
  if (text.find('*') != std::string_view::npos) {
    arg.length_attr = TakeUntil(text, "*");
    const AttrDef* length = def.FindAttr(arg.length_attr);
    Require(length != nullptr && length->kind == Kind::kInt, "{} is not an int attribute",
            arg.length_attr);
  }
  if (const AttrDef* attr = def.FindAttr(text)) {
    Require(attr->kind == Kind::kType || attr->kind == Kind::kTypes, "{} holds no type", text);
    arg.type_attr = text;
    if (attr->kind == Kind::kTypes) arg.length_attr = text;
  } else {
    arg.dtype = ParseType(text);
  }
  return arg;
}

}  // namespace

OpDef::OpDef(const Op& op, std::string_view family) : op(op), family(family) {
  try {
    for (auto text = op.attrs; !text.empty();) attrs.push_back(ParseAttr(TakeUntil(text, ",")));
    for (auto text = op.inputs; !text.empty();)
      inputs.push_back(ParseArg(TakeUntil(text, ","), *this));
    for (auto text = op.outputs; !text.empty();)
      outputs.push_back(ParseArg(TakeUntil(text, ","), *this));
  } catch (...) {
    RethrowAt(fmt::format("the declaration of {}", op.name));
  }
}

const AttrDef* OpDef::FindAttr(std::string_view name) const {
  const auto found = std::ranges::find(attrs, name, &AttrDef::name);
  return found == attrs.end() ? nullptr : &*found;
}

std::optional<int64_t> ArgLength(const ArgDef& arg, const Attributes& attrs) {
  if (arg.optional) return std::nullopt;
  if (!arg.is_list()) return 1;
  const auto found = attrs.find(arg.length_attr);
  if (found == attrs.end()) return std::nullopt;
  if (arg.has_mixed_types()) return std::ssize(found->second.as<std::vector<DType>>());
  return found->second.as<int64_t>();
}

}  // namespace coppice
