#pragma once

#include <string>
#include <utility>
#include <vector>

#include "coppice/scope.h"
#include "tests/support/testing.h"

namespace coppice {

/// A graph being built from ops by name, so that a test's own ops read like any other.
struct Draft {
  Draft() = default;
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  Output Fed(const std::string& name, DType dtype = DType::kFloat32,
             const Shape& shape = {Shape::kUnknown}) const {
    return {scope.WithName(name).AddNode("Placeholder", {}, {{"dtype", dtype}, {"shape", shape}})};
  }
  Output Add(const std::string& op, const InputList& inputs, Attributes attrs = {}) const {
    return {scope.AddNode(op, {inputs}, std::move(attrs))};
  }
  /// `input`, with a control input.
  Output After(Output control, Output input) const {
    return {scope.After(control.node).AddNode("Identity", {{input}})};
  }
  /// The graph, with a signature whose one output is "y".
  const Graph& Giving(Output output) const {
    scope.AddSignature("predict", {{"y", output}});
    return graph;
  }

  Graph graph;
  Scope scope{graph};
};

/// A session's output "y" for the input "x".
inline Tensor Answer(const Session& session, const Tensor& x, const RunOptions& options = {}) {
  return session.Run("", {{"x", x}}, options).at("y").tensor;
}

}  // namespace coppice
