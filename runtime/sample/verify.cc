#include <algorithm>
#include <cmath>

#include "coppice/sample.h"
#include "runtime/fail.h"
#include "runtime/sample/stored_sample.h"
#include "runtime/values/elements.h"

namespace coppice {
namespace {

/// The first element that has changed. Floats may move as another processor's rounding moves them:
/// by a small share of their size or, as sums cancel, of the largest one's up to 1.
std::optional<int64_t> FindChange(const Tensor& got, const Tensor& stored) {
  const bool is_float = IsFloat(stored.dtype());
  const double share = stored.dtype() == DType::kFloat16 ? 2e-3 : 1e-5;
  double least_size = 0;
  for (int64_t i = 0; is_float && i < stored.size(); ++i) {
    const double size = std::abs(NumberAt(stored, i));
    if (std::isfinite(size)) least_size = std::max(least_size, std::min(size, 1.0));
  }
  for (int64_t i = 0; i < stored.size(); ++i) {
    if (TextAt(got, i) == TextAt(stored, i)) continue;
    if (!is_float) return i;
    const double gap = std::abs(NumberAt(got, i) - NumberAt(stored, i));
    const double size = std::max(std::abs(NumberAt(stored, i)), least_size);
    if (!std::isfinite(gap) || gap > share * size) return i;
  }
  return std::nullopt;
}

void CheckAnswer(const Value& got, const Value& stored) {
  Require(got.Type() == stored.Type(), "it is {}, but the sample has {}", got.Type(),
          stored.Type());
  Require(got.structure == stored.structure, "its values are in other places than in the sample");
  const std::optional<int64_t> changed = FindChange(got.tensor, stored.tensor);
  if (!changed) return;
  const Tensor& values = stored.tensor;
  const bool has_rows = stored.layout == Layout::kDense && values.rank() > 0;
  Fail("{} {} has {}, but the sample has {}", has_rows ? "row" : "element",
       1 + *changed / (has_rows ? values.size() / values.dim(0) : 1),
       Quote(TextAt(got.tensor, *changed)), Quote(TextAt(values, *changed)));
}

}  // namespace

void Verify(const Session& session, const RunOptions& options) {
  const StoredSample sample = ReadSample(session.graph());
  std::vector<std::string> names;
  for (const auto& [name, value] : sample.outputs) names.push_back(name);
  const NamedValues answers = At("the sample", [&] {
    return session.Run(sample.signature, {sample.inputs.begin(), sample.inputs.end()}, names,
                       options);
  });
  for (const auto& stored : sample.outputs) {
    At("the output " + Quote(stored.first),
       [&] { CheckAnswer(answers.at(stored.first), stored.second); });
  }
}

}  // namespace coppice
