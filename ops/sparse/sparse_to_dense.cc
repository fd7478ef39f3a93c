#include <algorithm>
#include <functional>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/sparse/coordinates.h"
#include "ops/sparse/moves.h"

namespace coppice {
namespace {

template <bool Validate>
void SparseToDense(Context& context) {
  const Tensor& indices = context.input(0);
  const Tensor& values = context.input(2);
  const Coordinates coordinates{Indices(context, indices).data(),
                                indices.rank() > 0 ? indices.dim(0) : 1,
                                ShapeFrom(context.input(1), "output_shape")};
  Require(indices.rank() <= 2 && (indices.rank() == 2 ? indices.dim(1) : 1) == coordinates.rank(),
          "indices of the shape {} do not suit the dense shape {}", indices.shape(),
          coordinates.shape);
  Require(values.rank() == 0 || (values.rank() == 1 && values.size() == coordinates.count),
          "expected a scalar or a vector of {} values, got the shape {}", coordinates.count,
          values.shape());
  RequireRank(context.input(3).shape(), 0, "default_value");

  Tensor& dense = context.Allocate(0, coordinates.shape);
  const auto positions = DensePositions(context, coordinates);
  if constexpr (Validate) {
    const auto before = std::ranges::adjacent_find(positions, std::greater_equal());
    if (before != positions.end()) {
      Fail("the index {} is {}", Shape(coordinates[before - positions.begin() + 1]),
           before[0] == before[1] ? "repeated" : "out of order");
    }
  }
  FillWithPattern(context.input(3), dense);
  ScatterElements(values, positions, dense);
}

}  // namespace

void RegisterSparseToDense(Registry& registry) {
  registry.Add({
      .name = "SparseToDense",
      .summary = "Puts values at the given indices of a tensor that is otherwise `default_value`.",
      .inputs = "sparse_indices: Tindices, output_shape: Tindices, sparse_values: T, "
                "default_value: T",
      .outputs = "dense: T",
      .attrs = "validate_indices: bool = true, T: type, Tindices: index",
      .shape = [](const NodeInfo& node,
                  std::span<ValueType> outputs) { outputs[0].shape = SpelledShape(node, 1); },
      .kernel = [](const NodeInfo& node) -> Kernel {
        return node.attr<bool>("validate_indices") ? SparseToDense<true> : SparseToDense<false>;
      },
  });
}

}  // namespace coppice
