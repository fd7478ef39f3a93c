#include <array>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/sparse/accumulate.h"
#include "ops/sparse/coordinates.h"
#include "ops/sparse/moves.h"

namespace coppice {
namespace {

Shape ReducedShape(const Shape& shape, const Tensor& axes, bool keep_dims) {
  Require(axes.rank() <= 1, "reduction_axes must be a scalar or a vector, got the shape {}",
          axes.shape());
  std::array<bool, Shape::kMaxRank> is_reduced{};
  for (const int32_t axis : axes.values<int32_t>())
    is_reduced[NormalizeAxis(axis, shape.rank())] = true;
  Shape reduced;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!is_reduced[axis] || keep_dims) reduced.push_back(is_reduced[axis] ? 1 : shape[axis]);
  }
  return reduced;
}

void SparseReduce(Context& context, Combiner combiner, bool keep_dims) {
  const Tensor& values = context.input(1);
  const Tensor& axes = context.input(3);
  const Coordinates given = CoordinatesOf(context, context.input(0), values, context.input(2));
  Tensor& totals = context.Allocate(0, ReducedShape(given.shape, axes, keep_dims));
  const auto targets = DensePositions(context, given, ReducedShape(given.shape, axes, true));
  StartTotals(Combiner::kSum, totals);
  // A maximum is 0 only where there are no values, and otherwise starts from one of them.
  if (combiner == Combiner::kMax) ScatterElements(values, targets, totals);
  Accumulate(context, combiner, values, {.targets = targets}, totals);
}

void SparseReduceShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape shape = SpelledShape(node, 2);
  if (!shape.has_rank() || node.constant(3) == nullptr) return;
  outputs[0].shape = ReducedShape(shape, *node.constant(3), node.attr<bool>("keep_dims"));
}

template <Combiner How>
Op Reduction(std::string_view name, std::string_view summary) {
  return {
      .name = name,
      .summary = summary,
      .inputs = "input_indices: int64, input_values: T, input_shape: int64, reduction_axes: int32",
      .outputs = "output: T",
      .attrs = "keep_dims: bool = false, T: numeric",
      .cost = 2,
      .shape = SparseReduceShape,
      .kernel = [](const NodeInfo& node) -> Kernel {
        return [keep_dims = node.attr<bool>("keep_dims")](Context& context) {
          SparseReduce(context, How, keep_dims);
        };
      },
      .expand = HalfAsFloat,
  };
}

}  // namespace

void RegisterSparseReduce(Registry& registry) {
  registry.Add(Reduction<Combiner::kSum>("SparseReduceSum",
                                         "Sums a sparse tensor along axes, into a dense one."));
  registry.Add(Reduction<Combiner::kMax>(
      "SparseReduceMax",
      "The largest stored values of a sparse tensor along axes, or 0 where there are none."));
}

}  // namespace coppice
