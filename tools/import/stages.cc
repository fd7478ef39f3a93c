#include "tools/import/stages.h"

#include <set>

#include "runtime/fail.h"
#include "runtime/graph/offers.h"
#include "runtime/graph/signatures.h"

namespace coppice {
namespace {

/// The last variant is the closest to a file's columns.
const Signature& ColumnSignature(const Graph& graph) {
  return *VariantsOf(graph, graph.FindSignature()).back();
}

}  // namespace

std::map<std::string, ValueType> OfferedBy(const Graph& earlier) {
  const StageOffers offers(earlier, ColumnSignature(earlier), AllOps());
  std::map<std::string, ValueType> types;
  for (const Offer& offer : offers.all()) types.emplace(offer.name, offer.type);
  return types;
}

Graph AddStage(const Graph& earlier, const Graph& next, const Note& note) {
  Graph whole = Compose(earlier, next);
  std::set<std::string_view> known;
  for (const Signature& signature : earlier.signatures) {
    for (const SignatureInput& input : signature.inputs) known.insert(input.name);
  }
  std::vector<std::string> added;
  for (const SignatureInput& input : ColumnSignature(whole).inputs) {
    if (!known.contains(input.name)) added.push_back(input.name);
  }
  if (!added.empty())
    note("no earlier stage gives these, so they are inputs of the whole: " + ListNames(added));
  return whole;
}

}  // namespace coppice
