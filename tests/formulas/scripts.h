#pragma once

#include <limits>
#include <string>
#include <vector>

#include "coppice/fit.h"
#include "tests/support/testing.h"
#include "tools/import/formulas/formulas.h"

namespace coppice {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();

inline Tensor Doubles(const std::vector<double>& numbers) { return Tensor::Of(numbers); }

inline Graph GraphOfFormulas(const std::string& text, const ImportOptions& options = {}) {
  return ImportFormulas({text}, options);
}

/// Fits a script on those of the columns that it uses, and gives its output `y` for them.
inline Tensor ValueOfY(const std::string& text, const NamedValues& columns = {}) {
  const Graph graph = GraphOfFormulas(text);
  NamedValues used;
  for (const SignatureInput& input : graph.FindSignature().inputs)
    used[input.name] = columns.at(input.name);
  return RunBothWays(Fit(graph, {used}), used).at("y").tensor;
}

}  // namespace coppice
