#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/codegen/codegen.h"
#include "tools/text/json_writer.h"

namespace coppice {
namespace {

constexpr std::string_view kTransformPrefix = "tft.";

/// "keep_dims" gives "KeepDims".
std::string CamelCase(std::string_view name) {
  std::string camel;
  for (const std::string_view word : Split(name, '_')) {
    if (!word.empty())
      camel += static_cast<char>(std::toupper(word[0])) + std::string(word.substr(1));
  }
  return camel;
}

/// "DstT" gives "dst_t".
std::string SnakeCase(std::string_view name) {
  std::string snake;
  for (const char letter : name) {
    if (std::isupper(letter) != 0 && !snake.empty() && snake.back() != '_') snake += '_';
    snake += static_cast<char>(std::tolower(letter));
  }
  return snake;
}

// Some ops have the names of Coppice's types, so those are spelt in full.
std::string CppType(const AttrDef& attr) {
  constexpr std::array<std::string_view, 14> kTypes = {"bool",
                                                       "int64_t",
                                                       "double",
                                                       "std::string",
                                                       "DType",
                                                       "coppice::Shape",
                                                       "Tensor",
                                                       "FunctionName",
                                                       "std::vector<int64_t>",
                                                       "std::vector<double>",
                                                       "std::vector<std::string>",
                                                       "std::vector<DType>",
                                                       "std::vector<coppice::Shape>",
                                                       "std::vector<FunctionName>"};
  return std::string(attr.kind ? kTypes[static_cast<size_t>(*attr.kind)] : "Attribute");
}

std::string Parameter(const AttrDef& attr, std::string_view name) {
  using enum Attribute::Kind;
  const bool is_small =
      attr.kind == kBool || attr.kind == kInt || attr.kind == kFloat || attr.kind == kType;
  return is_small ? fmt::format("{} {}", CppType(attr), name)
                  : fmt::format("const {}& {}", CppType(attr), name);
}

struct Literal {
  std::string operator()(DType dtype) const {
    const std::string name = CamelCase(ToString(dtype));
    return "DType::k" + (name.starts_with("Uint") ? "UInt" + name.substr(4) : name);
  }
  std::string operator()(const Shape& shape) const {
    return shape.has_rank() ? "{" + Join(shape, ", ", *this) + "}" : "coppice::Shape::Unknown()";
  }
  std::string operator()(const std::string& text) const { return JsonString(text); }
  template <typename T>
  std::string operator()(const std::vector<T>& list) const {
    return "{" + Join(list, ", ", *this) + "}";
  }
  template <typename T>
  std::string operator()(const T& value) const {
    if constexpr (std::is_arithmetic_v<T>) return fmt::format("{}", value);
    Fail("a default of this kind has no literal");
  }
};

class Builder {
 public:
  explicit Builder(const OpDef& def)
      : def_(def),
        name_(def.op.name.starts_with(kTransformPrefix)
                  ? CamelCase(def.op.name.substr(kTransformPrefix.size()))
                  : def.op.name) {
    std::set<std::string_view> mixed;
    for (const ArgDef& arg : def.inputs) {
      if (arg.has_mixed_types()) mixed.insert(arg.type_attr);
    }
    for (const AttrDef& attr : def.attrs) {
      // Only types can tell where one list of mixed types ends and the next begins.
      const bool is_implied = ListSizedBy(attr.name) != nullptr ||
                              std::ranges::count(def.inputs, attr.name, &ArgDef::type_attr) > 0;
      if (is_implied && !(mixed.size() > 1 && mixed.contains(attr.name))) continue;
      (attr.default_value || attr.optional ? settings_ : required_).push_back(&attr);
    }
  }

  std::string Text() const {
    std::string text =
        fmt::format("/// {}\nstruct {} : NodeBuilder {{\n{}", def_.op.summary, name_, Settings());
    const bool has_optional = !def_.inputs.empty() && def_.inputs.back().optional;
    if (has_optional) text += Constructors(std::span(def_.inputs).first(def_.inputs.size() - 1));
    text += Constructors(def_.inputs);
    if (def_.outputs.size() == 1 && !def_.outputs[0].is_list())
      text += fmt::format("  operator Output() const {{ return {}; }}\n",
                          SnakeCase(def_.outputs[0].name));
    for (const ArgDef& output : def_.outputs)
      text += fmt::format("  {} {};\n", output.is_list() ? "std::vector<Output>" : "Output",
                          SnakeCase(output.name));
    return text + "};\n";
  }

 private:
  const ArgDef* ListSizedBy(std::string_view attr) const {
    const auto found = std::ranges::find(def_.inputs, attr, &ArgDef::length_attr);
    return found == def_.inputs.end() ? nullptr : &*found;
  }

  std::string Settings() const {
    if (settings_.empty()) return "";
    std::string setters;
    std::string fields;
    for (const AttrDef* attr : settings_) {
      const std::string field = SnakeCase(attr->name) + "_";
      setters += fmt::format(
          "    [[nodiscard]] Attrs {}({}) const {{ Attrs copy = *this; copy.{} = value; return "
          "copy; }}\n",
          CamelCase(attr->name), Parameter(*attr, "value"), field);
      fields += attr->default_value
                    ? fmt::format("    {} {} = {};\n", CppType(*attr), field,
                                  std::visit(Literal(), attr->default_value->variant()))
                    : fmt::format("    std::optional<{}> {};\n", CppType(*attr), field);
    }
    return "  struct Attrs {\n" + setters + fields + "  };\n";
  }

  std::string Length(const ArgDef& output) const {
    if (const ArgDef* list = ListSizedBy(output.length_attr))
      return fmt::format("std::ssize({})", SnakeCase(list->name));
    const bool is_setting = std::ranges::count(settings_, output.length_attr, &AttrDef::name) > 0;
    const std::string value =
        is_setting ? "attrs." + SnakeCase(output.length_attr) + "_" : SnakeCase(output.length_attr);
    return output.has_mixed_types() ? "std::ssize(" + value + ")" : value;
  }

  std::string Constructors(std::span<const ArgDef> inputs) const {
    std::string parameters = "const Scope& scope";
    std::string arguments = "scope";
    std::vector<std::string> lists;
    std::vector<std::string> attrs;
    for (const ArgDef& input : inputs) {
      const std::string name = SnakeCase(input.name);
      parameters += fmt::format(", const {}& {}", input.is_list() ? "InputList" : "Input", name);
      arguments += ", " + name;
      lists.push_back(input.is_list() ? name : "InputList{" + name + "}");
      if (input.is_list() && !input.has_mixed_types() && ListSizedBy(input.length_attr) == &input)
        attrs.push_back(fmt::format("{{\"{}\", std::ssize({})}}", input.length_attr, name));
    }
    for (const AttrDef* attr : required_) {
      parameters += ", " + Parameter(*attr, SnakeCase(attr->name));
      arguments += ", " + SnakeCase(attr->name);
      attrs.push_back(fmt::format("{{\"{}\", {}}}", attr->name, SnakeCase(attr->name)));
    }
    for (const AttrDef* attr : settings_)
      attrs.push_back(fmt::format("{{\"{}\", attrs.{}_}}", attr->name, SnakeCase(attr->name)));

    std::string text;
    if (!settings_.empty()) {
      text = fmt::format("  {2}{0}({1}) : {0}({3}, Attrs()) {{}}\n", name_, parameters,
                         arguments == "scope" ? "explicit " : "", arguments);
      parameters += ", const Attrs& attrs";
    }
    text += fmt::format("  {}{}({})\n      : NodeBuilder(scope, \"{}\", {{{}}}, {{{}}})",
                        parameters.ends_with("& scope") ? "explicit " : "", name_, parameters,
                        def_.op.name, Join(lists, ", ", std::identity()),
                        Join(attrs, ", ", std::identity()));
    for (const ArgDef& output : def_.outputs)
      text +=
          fmt::format(", {}({})", SnakeCase(output.name),
                      output.is_list() ? "NextOutputs(" + Length(output) + ")" : "NextOutput()");
    return text + " {}\n";
  }

  const OpDef& def_;
  std::string name_;
  std::vector<const AttrDef*> required_;
  std::vector<const AttrDef*> settings_;
};

}  // namespace

std::string WriteBuilders(std::span<const OpDef* const> ops) {
  std::string text =
      "// Generated from the ops' declarations by `./dev generate`. Do not edit.\n// clang-format "
      "off\n#pragma once\n\n#include \"coppice/scope.h\"\n";
  for (const std::string_view space : {"ops", "tft"}) {
    std::string builders;
    for (const OpDef* def : ops) {
      if (def->op.name.starts_with(kTransformPrefix) == (space == "tft"))
        builders += "\n" + Builder(*def).Text();
    }
    if (!builders.empty())
      text += fmt::format("\nnamespace coppice::{0} {{\n{1}\n}}  // namespace coppice::{0}\n",
                          space, builders);
  }
  return text;
}

}  // namespace coppice
