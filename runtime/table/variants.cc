#include "runtime/table/variants.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace coppice {
namespace {

/// The variants that do best by names alone, and how many inputs each of them finds.
std::pair<std::vector<const Signature*>, size_t> BestByName(std::vector<const Signature*> variants,
                                                            const Offers& offers) {
  std::pair<bool, size_t> best(false, 0);
  size_t tied = 0;
  for (const Signature* variant : variants) {
    const auto& inputs = variant->inputs;
    if (best.first && inputs.size() > offers.count) continue;
    const size_t found = std::ranges::count_if(inputs, offers.has, &SignatureInput::name);
    const std::pair score(found == inputs.size(), found);
    if (score < best) continue;
    if (std::exchange(best, score) < score) tied = 0;
    variants[tied++] = variant;
  }
  variants.resize(tied);
  return {std::move(variants), best.second};
}

bool HasSameInputNames(const Signature* first, const Signature* second) {
  return std::ranges::equal(first->inputs, second->inputs, {}, &SignatureInput::name,
                            &SignatureInput::name);
}

struct TypeFit {
  size_t exact = 0;
  /// Words where numbers are wanted, or the reverse.
  size_t clashes = 0;
  /// Inputs that would round what they are given.
  size_t narrow = 0;
};

TypeFit FitOfTypes(const Signature& variant, const Offers& offers) {
  TypeFit fit;
  for (const SignatureInput& input : variant.inputs) {
    const DType wanted = input.type.dtype;
    fit.narrow += wanted == DType::kFloat32 ? 1 : 0;
    if (!offers.has(input.name)) continue;
    const DType offered = offers.type(input.name);
    fit.exact += offered == wanted ? 1 : 0;
    fit.clashes += (offered == DType::kString) != (wanted == DType::kString) ? 1 : 0;
  }
  return fit;
}

}  // namespace

const Signature& ChooseVariant(const Graph& graph, const Signature& signature,
                               const Offers& offers) {
  if (graph.signatures.size() == 1) return graph.signatures[0];
  auto [variants, found] = BestByName(VariantsOf(graph, signature), offers);
  if (variants.size() == 1 || (found == 0 && !offers.is_table)) return *variants[0];
  const Signature* const last = variants.back();
  if (found == 0)
    std::erase_if(variants, [&](const Signature* each) { return !HasSameInputNames(each, last); });
  const Signature* chosen = nullptr;
  TypeFit best;
  for (const Signature* variant : variants) {
    const TypeFit fit = FitOfTypes(*variant, offers);
    if (found > 0 && fit.exact == found) return *variant;
    if (chosen != nullptr &&
        std::tie(fit.clashes, fit.narrow) > std::tie(best.clashes, best.narrow))
      continue;
    chosen = variant;
    best = fit;
  }
  return *chosen;
}

const Signature& ChooseVariant(const Graph& graph, const Signature& signature,
                               const NamedValues& inputs) {
  const auto has = [&](const std::string& name) { return inputs.contains(name); };
  const auto type = [&](const std::string& name) { return inputs.at(name).tensor.dtype(); };
  return ChooseVariant(graph, signature, Offers{inputs.size(), has, type});
}

std::vector<std::string> DefaultOutputs(const Signature& signature) {
  const auto gives = [&](std::string_view name) {
    return std::ranges::count(signature.outputs, name, &SignatureOutput::name) > 0;
  };
  const bool is_model = gives("prediction") && (gives("leaves") || gives("contributions"));
  std::vector<std::string> names;
  if (is_model && gives("label")) names.emplace_back("label");
  for (const SignatureOutput& output : signature.outputs) {
    if (!is_model || output.name == "prediction" || output.name.starts_with(kReasonPrefix))
      names.push_back(output.name);
  }
  return names;
}

}  // namespace coppice
