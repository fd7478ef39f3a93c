#include "tools/inspect/ops.h"

#include <algorithm>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/rows/row_writer.h"
#include "tools/text/graph_text.h"
#include "tools/text/json_writer.h"

namespace coppice {
namespace {

std::string TypeText(const ArgDef& arg) {
  std::string text(!arg.type_attr.empty()      ? arg.type_attr
                   : arg.dtype == DType::kNone ? "?"
                                               : ToString(arg.dtype));
  if (arg.is_list() && !arg.has_mixed_types()) text = fmt::format("{} * {}", arg.length_attr, text);
  return arg.optional ? text + "?" : text;
}

}  // namespace

std::vector<const OpDef*> OpsByFamily(const Registry& registry) {
  std::vector<const OpDef*> ops = ListOps(registry);
  std::ranges::sort(ops, {}, [](const OpDef* def) { return std::tie(def->family, def->op.name); });
  return ops;
}

std::string DescribeOps(const Registry& registry) {
  std::string text;
  std::string_view family;
  for (const OpDef* def : OpsByFamily(registry)) {
    if (std::exchange(family, def->family) != def->family)
      text += fmt::format("{}{}\n", text.empty() ? "" : "\n", family);
    text += fmt::format("  {:<24}  {}\n", def->op.name, def->op.summary);
  }
  return text;
}

std::string DescribeOp(const OpDef& def) {
  std::vector<std::vector<std::string>> lines;
  lines.reserve(def.inputs.size() + def.outputs.size() + def.attrs.size());
  for (const ArgDef& arg : def.inputs)
    lines.push_back({"input", std::string(arg.name), TypeText(arg)});
  for (const ArgDef& arg : def.outputs)
    lines.push_back({"output", std::string(arg.name), TypeText(arg)});
  for (const AttrDef& attr : def.attrs)
    lines.push_back({"attribute", std::string(attr.name), std::string(attr.text)});
  return fmt::format("{} ({})\n{}\n\n{}", def.op.name, def.family, def.op.summary,
                     AlignColumns(lines, "  "));
}

std::string DescribeOpAsJson(const OpDef& def) {
  const auto arg = [](const ArgDef& each) {
    return fmt::format(R"({{"name": "{}", "type": "{}"}})", each.name, TypeText(each));
  };
  const auto attr = [](const AttrDef& each) {
    return fmt::format(
        R"({{"name": "{}", "kind": "{}", "declaration": {}{}}})", each.name,
        each.kind ? ToString(*each.kind) : "any", JsonString(each.text),
        each.default_value ? R"(, "default": )" + JsonAttribute(*each.default_value) : "");
  };
  return fmt::format(
      R"({{"name": "{}", "family": "{}", "summary": {}, "inputs": [{}], "outputs": [{}], "attrs": [{}], "stateful": {}}})",
      def.op.name, def.family, JsonString(def.op.summary), Join(def.inputs, ", ", arg),
      Join(def.outputs, ", ", arg), Join(def.attrs, ", ", attr),
      def.has(kStateful | kReadsResource | kWritesResource));
}

}  // namespace coppice
