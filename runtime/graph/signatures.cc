#include "runtime/graph/signatures.h"

#include <algorithm>

namespace coppice {

bool IsOfStages(const Signature& signature) {
  return signature.name == kStagesSignature || signature.variant_of == kStagesSignature;
}

bool IsAlias(const Graph& graph, const Signature& signature) {
  if (signature.variant_of.empty()) return false;
  const auto original = std::ranges::find(graph.signatures, signature.variant_of, &Signature::name);
  return original != graph.signatures.end() && original->inputs == signature.inputs &&
         original->outputs == signature.outputs;
}

std::vector<const Signature*> VariantsOf(const Graph& graph, const Signature& signature) {
  const Signature& original =
      IsAlias(graph, signature) ? graph.FindSignature(signature.variant_of) : signature;
  std::vector<const Signature*> variants = {&original};
  for (const Signature& each : graph.signatures) {
    if (each.variant_of.empty() || each.variant_of != original.name) continue;
    if (each.inputs != original.inputs || each.outputs != original.outputs)
      variants.push_back(&each);
  }
  return variants;
}

std::span<const SignatureOutput> StageOutputs(const Graph& graph, const Signature& signature) {
  for (const Signature& each : graph.signatures) {
    if (&each != &signature && IsOfStages(each) && each.inputs == signature.inputs)
      return each.outputs;
  }
  return {};
}

const SignatureOutput* FindOutputNamed(const Graph& graph, const Signature& signature,
                                       std::string_view name) {
  for (const std::span<const SignatureOutput> outputs :
       {std::span(signature.outputs), StageOutputs(graph, signature)}) {
    const auto found = std::ranges::find(outputs, name, &SignatureOutput::name);
    if (found != outputs.end()) return &*found;
  }
  return nullptr;
}

}  // namespace coppice
