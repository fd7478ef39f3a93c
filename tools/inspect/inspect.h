#pragma once

#include <string>
#include <vector>

#include "coppice/session.h"

namespace coppice {

/// Signatures, ops, sizes, forests and what a fit learned, for people or as JSON.
std::string DescribeGraph(const Session& session);
std::string DescribeGraphAsJson(const Session& session);

/// The steps that a signature's outputs come to after the passes.
std::string DescribePlan(const Session& session, const std::string& signature,
                         const std::vector<std::string>& outputs);

/// The nodes and edges for Graphviz.
std::string DrawGraph(const Session& session);

/// One self-contained page that shows everything.
std::string GraphPage(const Session& session, const std::string& title);

}  // namespace coppice
