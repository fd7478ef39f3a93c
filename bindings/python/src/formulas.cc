#include "bindings/python/src/formulas.h"

#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include <array>

#include "runtime/fail.h"
#include "tools/import/formulas/formulas.h"

namespace coppice::python {
namespace {

/// The fields of a `FormulaValue`.
using ValueFields = std::array<std::string, 3>;

std::pair<Graph, ValueFields> ExpandForBuilder(std::string_view expression,
                                               const std::vector<ValueFields>& given) {
  std::vector<FormulaValue> operands;
  operands.reserve(given.size());
  for (const auto& [name, kind, column] : given) {
    const std::optional<DType> dtype = ParseDType(name);
    Require(dtype.has_value(), "{} is no type", Quote(name));
    operands.push_back({*dtype, kind, column});
  }
  auto [graph, result] = ExpandFormula(expression, operands);
  return {graph, {std::string(ToString(result.dtype)), result.kind, result.column}};
}

}  // namespace

void DefineFormulas(pybind11::module_& module) {
  module.def("from_formulas",
             [](std::string_view text, const std::function<void(const std::string&)>& note) {
               return ImportFormulas({text}, {.note = note});
             });
  module.def("expand_formula", ExpandForBuilder);
  module.def("formula_functions", ListFormulaFunctions);
}

}  // namespace coppice::python
