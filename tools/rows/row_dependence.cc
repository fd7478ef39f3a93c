#include "tools/rows/row_dependence.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/values/elements.h"
#include "tools/rows/rows.h"

namespace coppice {
namespace {

/// Some rows of what `AssembleColumn` made.
Value RowsOf(const Value& column, int64_t begin, int64_t end) {
  if (column.layout == Layout::kDense) return column.tensor.Rows(begin, end);
  const ValueType type = column.Type();
  const auto structure = column.structure[0].values<int64_t>();
  std::vector<int64_t> splits(structure.begin(), structure.end());
  if (column.layout == Layout::kSparse) {
    splits.assign(type.shape[0] + 1, 0);
    for (size_t i = 0; i < structure.size(); i += 2) ++splits[structure[i] + 1];
    std::partial_sum(splits.begin(), splits.end(), splits.begin());
  }
  std::vector<int64_t> own(splits.begin() + begin, splits.begin() + end + 1);
  for (int64_t& split : own) split -= splits[begin];
  return AssembleColumn(type, column.tensor.Rows(splits[begin], splits[end]), end - begin, own);
}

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
  constexpr int64_t kFirstRows = 2;
  if (rows < 2 * kFirstRows) return std::nullopt;
  const auto outputs_of = [&](int64_t begin, int64_t end) {
    std::vector<Value> part(inputs.size());
    std::ranges::transform(inputs, part.begin(),
                           [&](const Value& input) { return RowsOf(input, begin, end); });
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

}  // namespace coppice
