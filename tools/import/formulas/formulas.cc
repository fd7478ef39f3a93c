#include "tools/import/formulas/formulas.h"

#include <algorithm>
#include <array>
#include <set>

#include "runtime/graph/graph_tools.h"
#include "runtime/graph/metadata.h"
#include "runtime/values/dates.h"
#include "runtime/values/text.h"
#include "tools/import/formulas/functions.h"
#include "tools/import/formulas/inputs.h"
#include "tools/import/formulas/lowering.h"
#include "tools/import/formulas/mistake.h"

namespace coppice::formulas {
namespace {

constexpr auto kSpecialKinds = std::to_array<std::pair<std::string_view, Kind>>(
    {{"date", Kind::kDate}, {"span", Kind::kSpan}, {"list", Kind::kLearnedList}});

Output AddInput(Graph& graph, const std::string& name, const ValueType& type) {
  graph.nodes.push_back(MakePlaceholder(name, type));
  return {static_cast<int>(graph.nodes.size()) - 1, 0};
}

void RequireTensor(const Term& term) {
  if (term.is(Kind::kNone) || term.is(Kind::kList) || term.is(Kind::kDict))
    FailAt(term.place, "{} cannot be an output; give it a name that starts with _",
           DescribeKind(term.kind));
}

/// A date leaves as its text and a span as seconds, and a lone value once for each row.
Output AsOutput(Terms& terms, const Term& term, const std::optional<Output>& any_column) {
  RequireTensor(term);
  Output output = term.output;
  if (term.is(Kind::kDate)) output = terms.Spelled(term).output;
  if (term.is(Kind::kSpan)) output = terms.Add("RealDiv", {output, double{kMicrosPerSecond}});
  if (terms.shape(output).rank() != 0 || !any_column) return output;
  // Unlike BroadcastTo, this keeps rows apart.
  return terms.Where(terms.Add("Equal", {*any_column, *any_column}), output, output);
}

Graph GraphOfScript(const Script& script, const ImportOptions& options) {
  Graph graph;
  const std::vector<ScriptInput> inputs = FindInputs(script, options);
  // They come first, so that no other node takes an input's name.
  for (const ScriptInput& input : inputs) AddInput(graph, input.name, input.type);
  Terms terms(graph, options.limits);
  ScriptLowering lowering(script, terms);
  std::optional<Output> any_column;
  for (int i = 0; i < std::ssize(inputs); ++i) {
    terms.Enter(inputs[i].name);
    Term term = terms.Of({i, 0});
    term.column = inputs[i].name;
    if (inputs[i].type.shape.rank() == 2) term.kind = Kind::kMatrix;
    if (!term.is(Kind::kMatrix) && !any_column) any_column = {i, 0};
    lowering.Give(inputs[i].name, inputs[i].is_date ? terms.AsDate(term) : term);
  }

  const std::map<std::string, Term>& values = lowering.Run();
  std::vector<SignatureOutput> outputs;
  std::set<std::string_view> seen;
  for (const Definition& definition : script.definitions) {
    const std::string& name = definition.name;
    if (name.starts_with('_') || !seen.insert(name).second) continue;
    terms.Enter(name);
    outputs.push_back({name, AsOutput(terms, values.at(name), any_column)});
  }
  Require(!outputs.empty(),
          "there is no output: no line defines a name that does not start with _");
  const Scope scope(graph);
  for (SignatureOutput& output : outputs)
    output.tensor = {scope.WithName(output.name).AddNode("Identity", {{output.tensor}}), 0};
  scope.AddSignature("serving_default", std::move(outputs));
  DropUnused(graph);
  graph.metadata[kSourceKey] = "formulas";
  return graph;
}

ExpandedFormula Expand(const Script& script, std::span<const FormulaValue> operands) {
  ExpandedFormula expanded;
  Graph& graph = expanded.graph;
  for (const FormulaValue& operand : operands)
    AddInput(graph, fmt::format("_{}", graph.nodes.size()), {operand.dtype});
  Terms terms(graph, {});
  ScriptLowering lowering(script, terms);
  for (int i = 0; i < std::ssize(operands); ++i) {
    Term term = terms.Of({i, 0});
    term.column = operands[i].column;
    for (const auto& [name, kind] : kSpecialKinds) {
      if (name == operands[i].kind) term.kind = kind;
    }
    lowering.Give(fmt::format("_{}", i), term);
  }
  const Term& result = lowering.Run().at("value");
  RequireTensor(result);
  expanded.result = {terms.dtype(result.output), "", result.column};
  for (const auto& [name, kind] : kSpecialKinds) {
    if (result.is(kind)) expanded.result.kind = name;
  }
  Scope(graph).AddSignature("serving_default", {{"value", result.output}});
  DropUnused(graph);
  return expanded;
}

}  // namespace
}  // namespace coppice::formulas

namespace coppice {

bool IsFormulas(const ModelFile& file) {
  return file.extension == ".formulas" || file.extension == ".formula";
}

Graph ImportFormulas(const ModelFile& file, const ImportOptions& options) {
  const std::string_view text = WithoutByteOrderMark(file.bytes);
  Require(!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF"),
          "the file is in UTF-16: save it as UTF-8");
  try {
    return formulas::GraphOfScript(formulas::ParseScript(text, options.limits), options);
  } catch (const formulas::Mistake& mistake) {
    formulas::Report(mistake, text);
  }
}

ExpandedFormula ExpandFormula(std::string_view expression, std::span<const FormulaValue> operands) {
  const std::string text = fmt::format("value = {}", expression);
  try {
    return formulas::Expand(formulas::ParseScript(text, {}), operands);
  } catch (const formulas::Mistake& mistake) {
    // The builder's user wrote no such text, so only the cause is of use.
    Fail(mistake.code, "{}", mistake.cause);
  }
}

std::vector<std::string> ListFormulaFunctions() {
  std::vector<std::string> names;
  for (const formulas::Builtin* builtin : formulas::AllBuiltins())
    names.emplace_back(builtin->name);
  return names;
}

}  // namespace coppice
