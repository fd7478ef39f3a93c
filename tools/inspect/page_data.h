#pragma once

// The data of the page that `GraphPage` writes, as JSON. The scripts in page/ draw it.

#include <string>
#include <string_view>

#include "coppice/session.h"
#include "tools/inspect/forests.h"

namespace coppice {

/// A JSON string of any bytes. With no "<" in it, it cannot end the page's script element.
std::string PageText(std::string_view text);

/// The graph's own nodes and then each function's, with all that a reader can ask of a node.
std::string PageBodies(const Session& session);

/// The summary of each op that the graph uses, and the names of its inputs and outputs.
std::string PageOps(const Session& session);

/// A forest's features, its distinct tests, and its trees.
std::string PageForest(const FoundForest& found);

}  // namespace coppice
