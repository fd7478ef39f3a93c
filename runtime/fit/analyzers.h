#pragma once

#include <map>
#include <vector>

#include "coppice/op.h"

namespace coppice {

/// The graph with each mapper replaced by the analyzers and ordinary nodes that it stands for. If
/// functions hold either, calls are inlined too.
Graph ExpandMappers(Graph graph, const Registry& registry, const Limits& limits);

/// For each analyzer's position, the pass in which it can run, from 0.
std::map<int, int> PassOfAnalyzers(const Graph& graph, const Registry& registry);

/// The graph with the analyzers at the given positions replaced by constants.
Graph ReplaceAnalyzers(Graph graph, const std::map<int, std::vector<Tensor>>& learned);

}  // namespace coppice
