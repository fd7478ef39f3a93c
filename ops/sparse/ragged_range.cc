#include <cmath>

#include "coppice/op.h"
#include "ops/common/rules.h"
#include "ops/sparse/accumulate.h"
#include "ops/sparse/row_splits.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

/// Beyond any memory, and yet small enough to add up.
constexpr uint64_t kTooLong = uint64_t{1} << 61U;

template <typename T>
uint64_t RangeLength(T start, T limit, T delta) {
  Require(delta != 0, "a delta cannot be 0");
  if (delta > 0 ? limit <= start : limit >= start) return 0;
  if constexpr (std::is_integral_v<T>) {
    const auto distance = [](int64_t a, int64_t b) {
      return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
    };
    return std::min((distance(start, limit) - 1) / distance(0, delta) + 1, kTooLong);
  } else {
    const T length = std::ceil(std::abs((limit - start) / delta));
    Require(std::isfinite(length), "there is no range from {} to {} by {}", start, limit, delta);
    return static_cast<uint64_t>(std::min(length, static_cast<T>(kTooLong)));
  }
}

/// The length of the inputs that are vectors, or 1 if all are scalars.
int64_t CountRanges(const Context& context) {
  Shape shape;
  for (int i = 0; i < context.input_count(); ++i) {
    const Shape& given = context.input(i).shape();
    if (given.rank() == 0) continue;
    Require(given.rank() == 1, "expected a scalar or a vector, got the shape {}", given);
    Require(shape.rank() == 0 || shape == given, "the shapes {} and {} must be equal", shape,
            given);
    shape = given;
  }
  return shape.elements();
}

template <typename T>
void RaggedRange(Context& context) {
  const auto at = [&](int input, int64_t row) {
    const Tensor& given = context.input(input);
    return ElementsAs<T>(given)[given.rank() == 0 ? 0 : row];
  };
  const int64_t rows = CountRanges(context);
  const auto splits = context.Scratch<int64_t>(rows + 1);
  splits[0] = 0;
  for (int64_t row = 0; row < rows; ++row) {
    const uint64_t length = RangeLength(at(0, row), at(1, row), at(2, row));
    splits[row + 1] = static_cast<int64_t>(std::min(splits[row] + length, kTooLong));
  }
  OutputSplits(context, 0, splits);
  const auto values = context.Allocate<T>(1, {splits.back()});
  for (int64_t row = 0; row < rows; ++row) {
    auto value = static_cast<Wrapping<T>>(at(0, row));
    const auto delta = static_cast<Wrapping<T>>(at(2, row));
    for (int64_t i = splits[row]; i < splits[row + 1]; ++i, value += delta)
      values[i] = static_cast<T>(value);
  }
}

}  // namespace

void RegisterRaggedRange(Registry& registry) {
  registry.Add({
      .name = "RaggedRange",
      .summary = "A ragged tensor whose rows count from `starts` up to `limits` by `deltas`.",
      .inputs = "starts: T, limits: T, deltas: T",
      .outputs = "rt_nested_splits: Tsplits, rt_dense_values: T",
      .attrs = "T: float32 | float64 | index = int32, Tsplits: index = int64",
      .cost = 4,
      .shape = VectorShapes,
      .kernel =
          [](const NodeInfo& node) {
            return Dispatch(Floats::And<int32_t, int64_t>(), node.attr<DType>("T"),
                            []<typename T>() -> Kernel { return RaggedRange<T>; });
          },
  });
}

}  // namespace coppice
