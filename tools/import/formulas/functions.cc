#include "tools/import/formulas/functions.h"

#include <algorithm>
#include <map>

#include "runtime/values/text.h"
#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {
namespace {

const Builtin& FindBuiltin(const Expression& call) {
  static const auto by_name = [] {
    std::map<std::string_view, const Builtin*> all;
    for (const Builtin* builtin : AllBuiltins()) all[builtin->name] = builtin;
    return all;
  }();
  if (const auto found = by_name.find(call.name); found != by_name.end()) return *found->second;
  const std::string wanted = Lowercase(call.name);
  std::vector<std::string_view> alike;
  for (const auto& [name, builtin] : by_name) {
    if (name.starts_with(wanted.substr(0, 3)) || name.ends_with("_" + wanted))
      alike.push_back(name);
  }
  FailAt(call.place, "there is no function {}{}", Quote(call.name),
         alike.empty() ? "" : "; there is " + QuoteNames(alike));
}

/// Such as "clip(x, lower?, upper?)".
std::string UsageOf(const Builtin& builtin) {
  const auto usage = [](const Parameter& parameter) {
    return fmt::format("{}{}", parameter.name, parameter.is_optional ? "?" : "");
  };
  return fmt::format("{}({})", builtin.name, Join(ParametersOf(builtin), ", ", usage));
}

Term Converted(Terms& terms, Term term, std::string_view type) {
  if (type == "number") return terms.AsNumber(std::move(term));
  if (type == "condition") return terms.AsCondition(std::move(term));
  if (type == "key") return terms.Spelled(std::move(term));
  if (type == "date") return terms.AsDate(std::move(term));
  if (type == "text" && !term.is(Kind::kText)) FailKind(term, "text");
  if (type == "span" && !term.is(Kind::kSpan)) FailKind(term, "a difference of dates");
  if (type == "flag" && !term.is(Kind::kFlag))
    FailKind(term, "true or false (a comparison beside & or | needs brackets)");
  if (type == "dict" && !term.is(Kind::kDict)) FailKind(term, "a dict");
  return term;
}

}  // namespace

std::vector<const Builtin*> AllBuiltins() {
  std::vector<const Builtin*> all;
  for (const std::span<const Builtin> part : {Operators(), MathFunctions(), ChoiceFunctions(),
                                              TextFunctions(), DateFunctions(), Statistics()}) {
    for (const Builtin& builtin : part) all.push_back(&builtin);
  }
  return all;
}

std::vector<Parameter> ParametersOf(const Builtin& builtin) {
  std::vector<Parameter> parameters;
  for (std::string_view text : Split(builtin.parameters, ',')) {
    const bool is_optional = text.ends_with('?');
    text.remove_suffix(is_optional ? 1 : 0);
    const size_t colon = text.find(':');
    parameters.push_back({TrimSpace(text.substr(0, colon)), text.substr(colon + 2), is_optional});
  }
  return parameters;
}

BoundCall BindCall(const Expression& call, const Script& script) {
  const Builtin& builtin = FindBuiltin(call);
  BoundCall bound = {builtin, ParametersOf(builtin), {}};
  const std::vector<Parameter>& parameters = bound.parameters;
  bound.expressions.resize(parameters.size());
  bool after_keyword = false;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const auto& [expression, keyword] = call.arguments[i];
    const size_t place = script.expressions[expression].place;
    size_t position = i;
    if (!keyword.empty()) {
      after_keyword = true;
      position = std::ranges::find(parameters, keyword, &Parameter::name) - parameters.begin();
      if (position == parameters.size())
        FailAt(place, "{} has no parameter {}", UsageOf(builtin), Quote(keyword));
    } else if (after_keyword) {
      FailAt(place, "an argument without a name cannot follow one with a name");
    }
    if (position >= parameters.size()) FailAt(place, "too many arguments for {}", UsageOf(builtin));
    if (bound.expressions[position]) FailAt(place, "{} is given twice", Quote(keyword));
    bound.expressions[position] = expression;
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!bound.expressions[i] && !parameters[i].is_optional)
      FailAt(call.place, "{} needs {}", UsageOf(builtin), Quote(parameters[i].name));
  }
  return bound;
}

Term LowerCall(Terms& terms, const BoundCall& bound, std::span<const Term> lowered, size_t place) {
  Call call = {bound.builtin, {}};
  std::string column;
  for (size_t i = 0; i < bound.parameters.size(); ++i) {
    const std::optional<size_t>& given = bound.expressions[i];
    Term term = given ? lowered[*given] : Term{.place = place};
    if (column.empty() && bound.parameters[i].type != "condition") column = term.column;
    if (!term.is(Kind::kNone) || !bound.parameters[i].is_optional)
      term = Converted(terms, std::move(term), bound.parameters[i].type);
    call.arguments.push_back(std::move(term));
  }
  Term result = bound.builtin.lower(terms, call);
  result.column = std::move(column);
  return result;
}

}  // namespace coppice::formulas
