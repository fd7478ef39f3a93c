#include "ops/math/dense_lookups.h"

#include <algorithm>
#include <cmath>

#include "ops/common/indices.h"
#include "ops/math/column_steps.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

/// A product's tables may take this many elements more than the weights that they stand for. Past
/// that, fetching their rows from memory costs as much as multiplying.
constexpr int64_t kMostAddedElements = int64_t{1} << 19;

/// The weights' rows, however they are stored.
template <typename T>
struct WeightRows {
  WeightRows(const Tensor& weights, bool transposed)
      : data(weights.values<T>().data()),
        columns(weights.dim(transposed ? 0 : 1)),
        row_stride(transposed ? 1 : columns),
        column_stride(transposed ? weights.dim(1) : 1) {}

  T at(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  void AppendTo(std::vector<T>& list, int64_t first, int64_t count) const {
    for (int64_t row = first; row < first + count; ++row) {
      for (int64_t column = 0; column < columns; ++column) list.push_back(at(row, column));
    }
  }

  const T* data;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
};

int64_t IdCount(const RowPart& part) {
  return part.marks.empty() ? part.table.dim(0) : std::ranges::max(part.marks) + 1;
}

/// Zeros, with room for a layer to read past their end.
Tensor LookupTable(DType dtype, int64_t ids, int64_t columns) {
  const int64_t size = (ids + 1) * columns;
  return Tensor(dtype, {size + DenseLayer::kPanel}).Rows(0, size).Reshaped({ids + 1, columns});
}

/// For one-hot columns or counts, whose weights start at the row `first`.
template <typename T>
Tensor MarkedProducts(const RowPart& part, const WeightRows<T>& weights, int64_t first) {
  const int64_t columns = weights.columns;
  Tensor table = LookupTable(kDTypeOf<T>, IdCount(part), columns);
  std::vector<double> sums(table.size());
  const bool counts = part.kind == RowPart::Kind::kCounts;
  std::vector<double> all_off(columns);
  for (int64_t i = 0; i < part.width; ++i) {
    const double off = counts ? 0 : part.table.values<T>()[i];
    const double on = counts ? 1 : part.table.values<T>()[part.width + i];
    for (int64_t j = 0; j < columns; ++j) {
      all_off[j] += off * weights.at(first + i, j);
      sums[part.marks[i] * columns + j] += (on - off) * weights.at(first + i, j);
    }
  }
  const std::span<T> rounded = table.mutable_values<T>();
  for (size_t i = 0; i < sums.size(); ++i)
    rounded[i] = static_cast<T>(sums[i] + all_off[i % columns]);
  return table;
}

Tensor EmbeddedProducts(const RowPart& part, const WeightRows<float>& weights, int64_t first) {
  std::vector<float> own;
  weights.AppendTo(own, first, part.width);
  Tensor table = LookupTable(DType::kFloat32, IdCount(part), weights.columns);
  DenseLayer(Tensor::Of(own, {part.width, weights.columns}), false, nullptr, false)
      .Apply(ElementsAs<float>(part.table), {}, MutableElementsAs<float>(table), IdCount(part));
  return table;
}

/// Takes from `room` what a part's table would add, if that much is left.
bool TakeRoom(const RowPart& part, int64_t columns, int64_t& room) {
  const int64_t added_rows = std::max<int64_t>(IdCount(part) - part.width, 0);
  // Embeddings leave half to the one-hot columns, which have no other way.
  const int64_t reserved = part.kind == RowPart::Kind::kTableRows ? kMostAddedElements / 2 : 0;
  if (added_rows > (room - reserved) / columns) return false;
  room -= added_rows * columns;
  return true;
}

/// Gives nothing for columns that must be multiplied.
template <typename T>
std::optional<Tensor> TableFor(const RowPart& part, const WeightRows<T>& weights, int64_t first,
                               int64_t& room) {
  if (part.kind == RowPart::Kind::kValues || !TakeRoom(part, weights.columns, room))
    return std::nullopt;
  if (part.kind == RowPart::Kind::kTableRows) {
    if constexpr (std::is_same_v<T, float>) return EmbeddedProducts(part, weights, first);
    return std::nullopt;
  }
  // Taking a huge value for "off" out of a sum again would lose the rest of it.
  const auto is_huge = [](T off) { return std::abs(off) > 0x1p16; };
  if (part.is_one_hot() && std::ranges::any_of(part.table.values<T>().first(part.width), is_huge))
    return std::nullopt;
  // A weight that is not finite spoils every row, as 0 times it is NaN.
  Tensor table = MarkedProducts(part, weights, first);
  const bool is_finite =
      std::ranges::all_of(table.values<T>(), [](T sum) { return std::isfinite(sum); });
  return is_finite ? std::optional(table) : std::nullopt;
}

template <typename T>
std::optional<SplitProduct> SplitByParts(Rewriter& rewriter, std::span<const RowPart> parts,
                                         const WeightRows<T>& weights) {
  SplitProduct product;
  std::vector<RowPart> left;
  std::vector<T> left_weights;
  Planning& planning = rewriter.planning();
  constexpr auto kSize = int64_t{sizeof(T)};
  const int64_t allowed = std::min(
      kMostAddedElements, (planning.limits.max_fold_bytes - planning.bytes_folded) / kSize);
  int64_t room = allowed;
  int64_t first = 0;
  for (const RowPart& part : parts) {
    if (const std::optional<Tensor> table = TableFor(part, weights, first, room)) {
      product.lookups.push_back({part.kind, *table});
      product.inputs.push_back(part.ids);
    } else if (part.is_one_hot()) {
      return std::nullopt;
    } else {
      left.push_back(part);
      weights.AppendTo(left_weights, first, part.width);
    }
    first += part.width;
  }
  if (product.lookups.empty()) return std::nullopt;
  planning.bytes_folded += (allowed - room) * kSize;
  for (RowPart& part : left) {
    if (std::is_same_v<T, float> && part.kind == RowPart::Kind::kValues)
      part.values = MergeColumnSteps(rewriter, part.values);
  }
  if (!left.empty()) product.inputs.insert(product.inputs.begin(), JoinParts(rewriter, left));
  product.weights =
      Tensor::Of(left_weights, {std::ssize(left_weights) / weights.columns, weights.columns});
  return product;
}

/// Points `count` places, `stride` apart, at the rows that every `step`th id picks.
template <typename Id>
void PointAtRows(const WeightLookup& lookup, const Id* ids, int64_t step, const float** places,
                 int64_t stride, int64_t count) {
  const auto* table = ElementsAs<float>(lookup.table);
  const uint64_t other = lookup.table.dim(0) - 1;
  const uint64_t columns = lookup.table.dim(1);
  const bool is_strict = lookup.kind == RowPart::Kind::kTableRows;
  for (int64_t i = 0; i < count; ++i) {
    const auto id = static_cast<uint64_t>(int64_t{ids[i * step]});
    if (is_strict && id >= other) Fail("an index must be in [0, {}), got {}", other, ids[i * step]);
    places[i * stride] = table + std::min(id, other) * columns;
  }
}

}  // namespace

std::optional<SplitProduct> SplitOffLookups(Rewriter& rewriter, Output x, const Tensor& weights,
                                            bool transposed) {
  if (weights.dtype() == DType::kFloat16) return std::nullopt;
  const std::vector<RowPart> parts = PartsOfRows(rewriter, x);
  return weights.dtype() == DType::kFloat32
             ? SplitByParts(rewriter, parts, WeightRows<float>(weights, transposed))
             : SplitByParts(rewriter, parts, WeightRows<double>(weights, transposed));
}

DenseLayer::Addends PickWeights(const Context& context, std::span<const WeightLookup> lookups,
                                int64_t rows) {
  if (lookups.empty()) return {};
  const int first = context.input_count() - static_cast<int>(lookups.size());
  const auto width_of = [&](int i) {
    return lookups[i].kind == RowPart::Kind::kCounts ? context.input(first + i).dim(1) : 1;
  };
  int64_t count = 0;
  for (int i = 0; i < std::ssize(lookups); ++i) {
    const Tensor& ids = context.input(first + i);
    const int64_t given = lookups[i].kind == RowPart::Kind::kCounts ? ids.dim(0) : ids.size();
    Require(given == rows, "input {} must have {} rows, got {}", first + i, rows, given);
    count += rows > 0 ? width_of(i) : 0;
  }
  const float** places = context.Scratch<const float*>(rows * count).data();
  const DenseLayer::Addends addends = {places, count};
  for (int i = 0; i < std::ssize(lookups) && rows > 0; ++i) {
    const Tensor& ids = context.input(first + i);
    for (int64_t k = 0, width = width_of(i); k < width; ++k) {
      Dispatch(TypeList<int64_t, int32_t>(), ids.dtype(), [&]<typename Id>() {
        PointAtRows(lookups[i], ElementsAs<Id>(ids) + k, width, places++, count, rows);
      });
    }
  }
  return addends;
}

Output AddInSteps(Rewriter& rewriter, const SplitProduct& product) {
  const auto number = [&](int64_t value) { return rewriter.Constant(Tensor::Scalar(value)); };
  std::vector<Output> terms;
  auto input = product.inputs.begin();
  if (product.weights.size() > 0)
    terms.push_back(rewriter.Add("MatMul", {*input++, rewriter.Constant(product.weights)}));
  for (const auto& [kind, table] : product.lookups) {
    const bool counts = kind == RowPart::Kind::kCounts;
    Output ids = rewriter.Add("Cast", {*input++}, {{"DstT", DType::kInt64}});
    if (!counts) ids = rewriter.Add("Reshape", {ids, rewriter.Constant(Tensor::Of({-1}))});
    const Output other = number(table.dim(0) - 1);
    ids = rewriter.Add("SelectV2", {rewriter.Add("Less", {ids, number(0)}), other,
                                    rewriter.Add("Minimum", {ids, other})});
    const Output picked = rewriter.Add("GatherV2", {rewriter.Constant(table), ids, number(0)});
    terms.push_back(counts ? rewriter.Add("Sum", {picked, number(1)}) : picked);
  }
  return rewriter.Add("AddN", std::move(terms));
}

}  // namespace coppice
