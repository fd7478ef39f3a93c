#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/import/importer.h"

namespace coppice {

bool IsFormulas(const ModelFile& file);
/// Lines of `name = expression`, which docs/formulas.md describes.
Graph ImportFormulas(const ModelFile& file, const ImportOptions& options);

/// A value that a builder of graphs holds.
struct FormulaValue {
  DType dtype = DType::kNone;
  /// "date", "span" or "list" where the type does not say it all, and otherwise empty.
  std::string kind = {};
  /// The input that it comes from, for messages.
  std::string column = {};
};

struct ExpandedFormula {
  /// Its inputs have the names of the operands, and it has one output.
  Graph graph;
  FormulaValue result;
};

/// Lowers one expression, in which `_0`, `_1` and so on are the operands.
ExpandedFormula ExpandFormula(std::string_view expression, std::span<const FormulaValue> operands);

/// The names of the functions, and the symbols of the operators.
std::vector<std::string> ListFormulaFunctions();

}  // namespace coppice
