#include "runtime/table/row_dependence.h"

#include <algorithm>
#include <cmath>

#include "runtime/table/batches.h"
#include "runtime/values/elements.h"

namespace coppice {
namespace {

/// Whether `part` has the elements of `whole` from `offset` on.
bool Agrees(const Tensor& part, const Tensor& whole, int64_t offset) {
  if (!IsFloat(whole.dtype())) {
    return part.Reshaped({part.size()}) ==
           whole.Reshaped({whole.size()}).Rows(offset, offset + part.size());
  }
  // A sum that cancels keeps the rounding of its terms, so gaps are set against the usual size.
  double usual = 0;
  for (int64_t i = 0; i < part.size(); ++i) {
    if (const double size = std::abs(NumberAt(part, i)); std::isfinite(size))
      usual += size / static_cast<double>(part.size());
  }
  const double tolerance = whole.dtype() == DType::kFloat16 ? 1e-2 : 1e-4;
  for (int64_t i = 0; i < part.size(); ++i) {
    const double got = NumberAt(part, i);
    const double wanted = NumberAt(whole, offset + i);
    if (std::isnan(got) != std::isnan(wanted) ||
        std::abs(got - wanted) > tolerance * (usual + std::abs(got)))
      return false;
  }
  return true;
}

}  // namespace

std::optional<size_t> FindDependentOutput(
    std::span<const Value> inputs, int64_t rows,
    FunctionRef<std::span<const Value>(std::span<const Value>)> run) {
  // The first part is small, so that its statistics are far from the whole's. It is not one row,
  // which a graph may squeeze away.
  constexpr int64_t kFirstRows = kLeastTrialRows / 2;
  if (rows < kLeastTrialRows) return std::nullopt;
  const auto outputs_of = [&](int64_t begin, int64_t end) {
    const std::vector<Value> part = SelectRows(inputs, RowRange(begin, end));
    std::vector<Tensor> outputs;
    for (const Value& output : run(part)) outputs.push_back(output.tensor.Copy());
    return outputs;
  };
  const std::vector<Tensor> whole = outputs_of(0, rows);
  const std::vector<Tensor> first = outputs_of(0, kFirstRows);
  const std::vector<Tensor> rest = outputs_of(kFirstRows, rows);
  for (size_t i = 0; i < whole.size(); ++i) {
    // Otherwise it is a constant, a summary or padded, all of which show in its shape.
    if (first[i].size() + rest[i].size() != whole[i].size()) continue;
    if (!Agrees(first[i], whole[i], 0) || !Agrees(rest[i], whole[i], first[i].size())) return i;
  }
  return std::nullopt;
}

bool NeedsRowTrial(const Session& session, const Entry& entry) {
  return !entry.plan.by_row && !HasMutableState(session);
}

}  // namespace coppice
