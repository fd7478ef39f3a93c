#include <algorithm>
#include <limits>
#include <numeric>

#include "ops/math/axis.h"
#include "ops/math/functors.h"
#include "ops/math/types.h"

namespace coppice {
namespace {

constexpr double kArgCost = 1;
constexpr double kTopCost = 10;

Shape ArgShape(const Shape& input, int axis) {
  Require(input[axis] != 0, "the axis {} of the shape {} is empty", axis, input);
  return input.Without(axis);
}

/// The first of equals wins, and NaN never does.
template <typename T, bool Largest>
int64_t FindExtreme(const T* x, int64_t length, int64_t stride) {
  T best = Largest ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
  int64_t place = 0;
  for (int64_t k = 0; k < length; ++k) {
    const T value = x[k * stride];
    // Arithmetic, because a branch here could not be predicted.
    place += (k - place) * static_cast<int64_t>(Largest ? value > best : value < best);
    best = Largest ? std::max(best, value) : std::min(best, value);
  }
  return place;
}

template <bool Largest>
void ArgExtreme(Context& context) {
  const Tensor& input = context.input(0);
  const int axis = AxisOf(context.input(1), input.rank());
  Tensor& output = context.Allocate(0, ArgShape(input.shape(), axis));
  if (output.size() == 0) return;
  const AlongAxis sizes = Along(input.shape(), axis);
  const int64_t slab = sizes.length * sizes.inner;
  context.ForEachBlock(
      sizes.outer, Context::BlockSize(kArgCost * static_cast<double>(slab)), [&](Block block) {
        Dispatch(WideNumbers::And<bool>(), input.dtype(), [&]<typename T>() {
          for (int64_t o = block.begin; o < block.end; ++o) {
            const T* x = ElementsAs<T>(input) + o * slab;
            for (int64_t i = 0; i < sizes.inner; ++i)
              StoreIndex(output, o * sizes.inner + i,
                         FindExtreme<T, Largest>(x + i, sizes.length, sizes.inner));
          }
        });
      });
}

void ArgExtremeShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& input = node.input(0).shape;
  if (!input.has_rank() || node.constant(1) == nullptr) return;
  outputs[0].shape = ArgShape(input, AxisOf(*node.constant(1), input.rank()));
}

/// `k` is null if it is not known yet.
Shape TopShape(const Shape& input, const Tensor* k) {
  Require(input.rank() != 0, "the input must not be a scalar");
  if (!input.has_rank()) return input;
  if (k == nullptr) return input.With(input.rank() - 1, Shape::kUnknown);
  const int64_t count = ScalarSetting(*k, "k");
  Require(count >= 0 && (count <= input.back() || input.back() == Shape::kUnknown),
          "cannot take the top {} of the shape {}", count, input);
  return input.With(input.rank() - 1, count);
}

/// Puts the places of the `k` largest elements first in `order`. Equals keep their order, and NaN
/// comes last.
template <typename T>
void Rank(const T* row, std::span<int64_t> order, int64_t k) {
  std::iota(order.begin(), order.end(), 0);
  std::partial_sort(order.begin(), order.begin() + k, order.end(), [row](int64_t a, int64_t b) {
    if (row[a] > row[b]) return true;
    if (row[a] < row[b]) return false;
    return IsNan(row[a]) == IsNan(row[b]) ? a < b : IsNan(row[b]);
  });
}

void TopK(Context& context) {
  const Tensor& input = context.input(0);
  const Shape shape = TopShape(input.shape(), &context.input(1));
  Tensor& values = context.Allocate(0, shape);
  Tensor& indices = context.Allocate(1, shape);
  if (values.size() == 0) return;
  const int64_t k = shape.back();
  const int64_t width = input.shape().back();
  const int64_t rows = input.size() / width;
  const int64_t block_size = Context::BlockSize(kTopCost * static_cast<double>(width));
  // The gap keeps the workers off each other's cache lines.
  const int64_t stride = width + 16;
  const auto orders =
      context.Scratch<int64_t>(stride * (rows > block_size ? context.workers() : 1));
  context.ForEachBlock(rows, block_size, [&](Block block) {
    const auto order = orders.subspan(block.worker * stride, width);
    Dispatch(WideNumbers(), input.dtype(), [&]<typename T>() {
      for (int64_t r = block.begin; r < block.end; ++r) {
        const T* row = ElementsAs<T>(input) + r * width;
        Rank(row, order, k);
        for (int64_t i = 0; i < k; ++i) {
          MutableElementsAs<T>(values)[r * k + i] = row[order[i]];
          StoreIndex(indices, r * k + i, order[i]);
        }
      }
    });
  });
}

void TopKShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = outputs[1].shape = TopShape(node.input(0).shape, node.constant(1));
}

}  // namespace

void RegisterRanking(Registry& registry) {
  const auto add = [&](std::string_view name, std::string_view summary, void (*run)(Context&)) {
    registry.Add({
        .name = name,
        .summary = summary,
        .inputs = "input: T, dimension: Tidx",
        .outputs = "output: output_type",
        .attrs = "T: numeric | bool, Tidx: int16 | index = int32, output_type: int16 | uint16 | "
                 "index = int64",
        .cost = kArgCost,
        .shape = ArgExtremeShape,
        .rows = RowsUnlessFirstAxis,
        .run = run,
        .expand = Widen,
    });
  };
  add("ArgMax", "The place of the first largest element along an axis.", ArgExtreme<true>);
  add("ArgMin", "The place of the first smallest element along an axis.", ArgExtreme<false>);
  registry.Add({
      .name = "TopKV2",
      .summary = "The k largest elements along the last axis, largest first, and their places.",
      .inputs = "input: T, k: Tk",
      .outputs = "values: T, indices: index_type",
      .attrs = "sorted: bool = true, T: numeric, Tk: int16 | index = int32, index_type: int16 | "
               "index = int32",
      .cost = kTopCost,
      .shape = TopKShape,
      .rows = RowsUnlessVector,
      .run = TopK,
      .expand = Widen,
  });
}

}  // namespace coppice
