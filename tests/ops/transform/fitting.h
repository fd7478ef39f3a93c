#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "coppice/fit.h"
#include "tests/support/testing.h"

namespace coppice {

using Batches = std::vector<NamedValues>;

/// A graph from the text form of its inputs, nodes and outputs, without their outer brackets.
inline Graph GraphOf(std::string_view inputs, std::string_view nodes, std::string_view outputs) {
  return GraphOf(fmt::format(R"({{"inputs": {{{}}}, "nodes": [{}], "outputs": {{{}}}}})", inputs,
                             nodes, outputs));
}

/// A graph whose output y is one op of the input x.
inline Graph OneOp(std::string_view op, std::string_view type, std::string_view attrs = "") {
  return GraphOf(
      fmt::format(R"("x": {{{}}})", type),
      fmt::format(R"({{"name": "y", "op": "{}", "inputs": ["x"], "attrs": {{{}}}}})", op, attrs),
      R"("y": "y")");
}

inline constexpr std::string_view kFloats = R"("dtype": "float32", "shape": [-1])";
inline constexpr std::string_view kStrings = R"("dtype": "string", "shape": [-1])";

/// The output y of a fitted graph.
inline Tensor Result(const Graph& fitted, const NamedValues& inputs = {}) {
  return RunBothWays(fitted, inputs).at("y").tensor;
}

}  // namespace coppice
