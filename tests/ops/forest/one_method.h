#pragma once

#include <utility>

#include "coppice/op.h"
#include "coppice/session.h"
#include "ops/trees/forest/margins.h"
#include "runtime/graph/graph_tools.h"

namespace coppice::forests {

/// Scores a matrix by one method, whether or not it would be chosen. `margins` must outlive it.
inline Runner RunnerOf(const Margins& margins, Method method, DType dtype) {
  static Kernel next_kernel;
  static const Registry registry = [] {
    Registry ops;
    ops.Add({.name = "OneMethod",
             .summary = "Runs the kernel that was left for it.",
             .inputs = "features: T",
             .outputs = "margin: V",
             .attrs = "T: float32 | float64, V: float32 | float64",
             .kernel = [](const NodeInfo& /*node*/) { return std::exchange(next_kernel, {}); }});
    return ops;
  }();
  next_kernel = [&margins, method](Context& context) {
    const Tensor& rows = context.input(0);
    margins.Compute(method, context, {rows.data(), rows.dim(1), 1}, rows.dim(0));
  };
  const ValueType type = {dtype, {Shape::kUnknown, Shape::kUnknown}};
  Graph graph;
  graph.nodes = {MakePlaceholder("features", type),
                 {"margin", "OneMethod", {{0, 0}}, {{"V", margins.forest().value_type()}}}};
  graph.signatures = {{"score", {{"features", {0, 0}, type}}, {{"margin", {1, 0}}}}};
  return Runner(Session(std::move(graph), {.threads = 1}, registry));
}

}  // namespace coppice::forests
