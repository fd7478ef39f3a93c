#pragma once

#include <vector>

#include "coppice/op.h"

namespace coppice {

/// Marks the nodes that a signature computes: not those that its inputs stand in for.
std::vector<bool> NodesOfSignature(const Graph& graph, const Signature& signature);

/// Calls `visit` for the marked nodes, and for the nodes of the functions that those name.
void ForEachReachedNode(const Graph& graph, const std::vector<bool>& marked,
                        const std::function<void(const Node&)>& visit);

/// Throws one error that lists every op that the graph needs and the registry lacks, and the
/// signatures that need none of them. `initializers` has the nodes that each signature relies on.
void CheckSupport(const Graph& graph, const std::vector<std::vector<int>>& initializers,
                  const Registry& registry);

}  // namespace coppice
