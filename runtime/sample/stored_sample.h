#pragma once

#include <string>
#include <utility>
#include <vector>

#include "coppice/graph.h"

namespace coppice {

/// It is kept as constants that no signature uses. So the file format and the text form need
/// nothing new, and whatever reshapes a graph drops it along with the other unused nodes.
struct StoredSample {
  using Values = std::vector<std::pair<std::string, Value>>;

  std::string signature;
  Values inputs;
  Values outputs;
};

bool IsOfSample(const Node& node);

/// Takes the place of any earlier one.
void StoreSample(Graph& graph, const StoredSample& sample);

/// Throws if there is none.
StoredSample ReadSample(const Graph& graph);

}  // namespace coppice
