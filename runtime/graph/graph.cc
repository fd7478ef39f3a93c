#include "coppice/graph.h"

#include <algorithm>

#include "runtime/fail.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/graph/signatures.h"

namespace coppice {

const Signature& Graph::FindSignature(std::string_view name) const {
  const auto named = [&](std::string_view wanted) {
    return std::ranges::find(signatures, wanted, &Signature::name);
  };
  if (!name.empty()) {
    if (const auto found = named(name); found != signatures.end()) return *found;
    Fail("there is no signature {}; the graph has {}", Quote(name), QuoteNames(signatures));
  }
  // Coppice adds `stages` and `forest`, which must not cost a model's only signature its place.
  const auto is_original = [](const Signature& each) { return each.variant_of.empty(); };
  const auto is_main = [&](const Signature& each) {
    return is_original(each) && each.name != kStagesSignature && each.name != kForestSignature;
  };
  if (std::ranges::count_if(signatures, is_original) == 1)
    return *std::ranges::find_if(signatures, is_original);
  if (std::ranges::count_if(signatures, is_main) == 1)
    return *std::ranges::find_if(signatures, is_main);
  for (const std::string_view usual : {"serving_default", "predict"}) {
    if (const auto found = named(usual); found != signatures.end()) return *found;
  }
  Fail("name a signature; the graph has {}", QuoteNames(signatures));
}

Output Graph::FindOutput(std::string_view reference) const {
  const auto [name, index] = SplitReference(reference);
  const auto found = std::ranges::find(nodes, name, &Node::name);
  if (found == nodes.end()) Fail("there is no node {}", Quote(name));
  return {static_cast<int>(found - nodes.begin()), index};
}

}  // namespace coppice
