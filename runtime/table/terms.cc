#include "runtime/table/terms.h"

#include <algorithm>

#include "runtime/sample/stored_sample.h"

namespace coppice {

void ForEachTerm(const Graph& graph, FunctionRef<void(std::string_view)> visit) {
  for (const Node& node : graph.nodes) {
    if (IsOfSample(node)) continue;
    for (const auto& [name, attribute] : node.attrs) {
      if (attribute.kind() != Attribute::Kind::kTensor) continue;
      const auto& tensor = attribute.as<Tensor>();
      if (tensor.dtype() == DType::kString && tensor.rank() == 1)
        std::ranges::for_each(tensor.values<std::string_view>(), visit);
    }
  }
}

std::array<std::string_view, 2> BooleanWordsOf(const Graph& graph) {
  constexpr std::array<std::array<std::string_view, 2>, 3> kSpellings = {
      {{"false", "true"}, {"False", "True"}, {"FALSE", "TRUE"}}};
  if (graph.metadata.contains(kBooleansAsDigits)) return {"0", "1"};
  size_t first_known = kSpellings.size();
  ForEachTerm(graph, [&](std::string_view term) {
    for (size_t i = 0; i < first_known; ++i) {
      if (term == kSpellings[i][0] || term == kSpellings[i][1]) first_known = i;
    }
  });
  return kSpellings[first_known < kSpellings.size() ? first_known : 0];
}

}  // namespace coppice
