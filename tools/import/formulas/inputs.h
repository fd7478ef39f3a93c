#pragma once

#include <string>
#include <vector>

#include "tools/import/formulas/syntax.h"
#include "tools/import/import.h"

namespace coppice::formulas {

struct ScriptInput {
  std::string name;
  ValueType type;
  /// It is text that was declared to hold dates.
  bool is_date = false;
};

/// The names that are used before a line defines them, in that order. Each has the type that a
/// declaration, an earlier stage or its use says, and otherwise float64. Throws `Mistake`.
std::vector<ScriptInput> FindInputs(const Script& script, const ImportOptions& options);

}  // namespace coppice::formulas
