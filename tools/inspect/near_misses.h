#pragma once

#include <string>
#include <vector>

#include "coppice/graph.h"
#include "coppice/value.h"

namespace coppice {

/// A warning for each column with a word that the graph knows only in another letter case, or
/// without the spaces around it. To the graph, as to its source, that is an unknown word.
std::vector<std::string> DescribeNearMisses(const Graph& graph, const NamedValues& columns);

}  // namespace coppice
