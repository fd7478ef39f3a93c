#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "coppice/op.h"

namespace coppice {

/// A set of types, with a bit for each `DType`.
using TypeSet = uint32_t;

constexpr TypeSet TypeBit(DType dtype) { return TypeSet{1} << static_cast<unsigned>(dtype); }

struct AttrDef {
  std::string_view name;
  /// The declaration after the name, for messages and the manual.
  std::string_view text;
  /// Absent for `any`.
  std::optional<Attribute::Kind> kind;
  TypeSet types = ~TypeSet{0};
  std::vector<std::string_view> choices;
  std::optional<int64_t> minimum;
  std::optional<Attribute> default_value;
  bool optional = false;
};

struct ArgDef {
  std::string_view name;
  /// The type, unless an attribute or the shape rule gives it.
  DType dtype = DType::kNone;
  std::string_view type_attr;
  /// The attribute that gives a list's length: an int, or `type_attr` if that is a list of types.
  std::string_view length_attr;
  bool optional = false;

  bool is_list() const { return !length_attr.empty(); }
  bool has_mixed_types() const { return is_list() && length_attr == type_attr; }
};

/// An `Op` with its declaration parsed.
struct OpDef {
  OpDef(const Op& op, std::string_view family);

  const AttrDef* FindAttr(std::string_view name) const;
  /// Whether any of `traits` is set.
  bool has(uint32_t traits) const { return (op.traits & traits) != 0; }

  Op op;
  std::string_view family;
  std::vector<AttrDef> attrs;
  std::vector<ArgDef> inputs;
  std::vector<ArgDef> outputs;
};

/// Null if there is no such op.
const OpDef* FindOp(const Registry& registry, std::string_view name);
/// The ops that a graph may use, by name.
std::vector<const OpDef*> ListOps(const Registry& registry);

/// Adds an optimization that is tried on every node of an op.
void AddFusion(Registry& registry, std::string_view op, RewriteRule rule);
std::span<const RewriteRule> FusionsOf(const Registry& registry, std::string_view op);

/// How many tensors an argument stands for, if the attributes say.
std::optional<int64_t> ArgLength(const ArgDef& arg, const Attributes& attrs);

}  // namespace coppice
