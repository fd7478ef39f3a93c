#include "runtime/graph/offers.h"

#include <algorithm>
#include <set>

#include "runtime/passes/passes.h"
#include "runtime/run/resource.h"
#include "runtime/table/variants.h"

namespace coppice {

std::vector<SignatureOutput> FetchableOutputs(const Graph& graph, const Signature& signature) {
  std::vector<SignatureOutput> outputs = signature.outputs;
  std::set<std::string> names;
  for (const SignatureOutput& output : outputs) names.insert(output.name);
  const auto add = [&](std::span<const SignatureOutput> further) {
    for (const SignatureOutput& output : further) {
      if (names.insert(output.name).second) outputs.push_back(output);
    }
  };
  add(StageOutputs(graph, signature));
  for (const Signature& each : graph.signatures) {
    if (each.name == kForestSignature && each.inputs == signature.inputs) add(each.outputs);
  }
  return outputs;
}

StageOffers::StageOffers(const Graph& graph, const Signature& signature, const Registry& registry,
                         Likeness loosest) {
  const std::vector<SignatureOutput> outputs = FetchableOutputs(graph, signature);
  const Limits limits;
  Resources resources;
  Planning planning(graph, registry, limits, &resources, true);
  Lowered lowered = Lower(planning, graph, signature.inputs, TensorsOf(outputs));
  Optimize(lowered);
  std::set<std::string_view> taken;
  for (size_t i = 0; i < outputs.size(); ++i) {
    offers_.push_back({outputs[i].name, outputs[i].tensor, lowered.output_types[i]});
    taken.insert(outputs[i].name);
  }
  output_count_ = offers_.size();
  for (const SignatureInput& input : signature.inputs) {
    if (!taken.contains(input.name)) offers_.push_back({input.name, input.tensor, input.type});
  }
  for (const Offer& offer : offers_) names_.push_back(offer.name);
  index_.emplace(names_, loosest);
}

const Offer* StageOffers::Find(const std::string& name) {
  const auto match = index_->Find(name);
  return match ? &offers_[match->place] : nullptr;
}

const Signature& StageOffers::ChooseVariantOf(const Graph& later, const Signature& signature) {
  const auto has = [&](const std::string& name) { return Find(name) != nullptr; };
  const auto type = [&](const std::string& name) { return Find(name)->type.dtype; };
  return ChooseVariant(later, signature, Offers{offers_.size(), has, type, true});
}

}  // namespace coppice
