#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "coppice/graph.h"

namespace coppice {

// What Coppice's own macros and fusions put in an `Op`. A host's ops have no use for these.

class NodeInfo;
class Rewriter;

/// What takes a node's place: a value for each of its outputs, or nothing to leave it as it is.
using Replacement = std::optional<std::vector<Output>>;
using RewriteRule = Replacement (*)(Rewriter& rewriter, const NodeInfo& node);

}  // namespace coppice
