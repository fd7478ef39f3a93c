#include "ops/array/move.h"
#include "ops/array/sizes.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

/// The dimension to pick along, and how many leading ones the params and the indices share.
struct GatherAxes {
  GatherAxes(const Shape& params, const Shape& indices, int64_t given_axis, int64_t batch_dims)
      : axis(NormalizeAxis(given_axis, params.rank())) {
    if (batch_dims == 0) return;
    const int64_t shared = batch_dims < 0 ? batch_dims + indices.rank() : batch_dims;
    Require(0 <= shared && shared <= std::min(indices.rank(), axis),
            "batch_dims cannot be {} for axis {} and indices of the shape {}", batch_dims, axis,
            indices);
    batch = static_cast<int>(shared);
    Require(params.First(batch).IsCompatibleWith(indices.First(batch)),
            "the shapes {} and {} must agree in their first {} sizes", params, indices, batch);
  }

  Shape Result(const Shape& params, const Shape& indices) const {
    Shape result;
    for (const int64_t size : std::span(params).first(axis)) result.push_back(size);
    for (const int64_t size : std::span(indices).subspan(batch)) result.push_back(size);
    for (const int64_t size : std::span(params).subspan(axis + 1)) result.push_back(size);
    return result;
  }

  int axis;
  int batch = 0;
};

void Gather(Context& context, int64_t batch_dims) {
  const Tensor& params = context.input(0);
  const Shape& shape = context.input(1).shape();
  const GatherAxes axes(params.shape(), shape, ScalarIndex(context.input(2), "the axis"),
                        batch_dims);
  Tensor& output = context.Allocate(0, axes.Result(params.shape(), shape));
  if (output.size() == 0) return;
  const auto indices = Indices(context, context.input(1));
  const int64_t rows = params.dim(axes.axis);
  const int64_t size = BytesFrom(output, output.rank() - (params.rank() - axes.axis - 1));
  const double cost = 1 + kMoveCost * static_cast<double>(size) / sizeof(float);
  const int64_t tables = CountBefore(params, axes.axis);
  if (tables == 1) {
    return context.ForEachBlock(std::ssize(indices), Context::BlockSize(cost), [&](Block block) {
      GatherRuns({output.mutable_data() + block.begin * size, size}, params.data(), rows,
                 indices.subspan(block.begin, block.end - block.begin), size);
    });
  }
  if (indices.size() == 1 && 0 <= indices[0] && indices[0] < rows) {
    return CopyRuns({output.mutable_data(), size}, {params.data() + indices[0] * size, rows * size},
                    tables, size);
  }
  const int64_t batches = CountBefore(params, axes.batch);
  const int64_t picks = std::ssize(indices) / batches;
  const int64_t tables_in_batch = tables / batches;
  const int64_t block_size = Context::BlockSize(cost * static_cast<double>(picks));
  context.ForEachBlock(tables, block_size, [&](Block block) {
    for (int64_t table = block.begin; table < block.end; ++table) {
      GatherRuns({output.mutable_data() + table * picks * size, size},
                 params.data() + table * rows * size, rows,
                 indices.subspan(table / tables_in_batch * picks, picks), size);
    }
  });
}

Kernel MakeGather(const NodeInfo& node) {
  return [batch_dims = node.attr<int64_t>("batch_dims")](Context& context) {
    Gather(context, batch_dims);
  };
}

std::optional<GatherAxes> KnownAxes(const NodeInfo& node) {
  const Shape& params = node.input(0).shape;
  const Shape& indices = node.input(1).shape;
  const auto axis = KnownIndex(node, 2);
  if (!axis || !params.has_rank() || !indices.has_rank()) return std::nullopt;
  return GatherAxes(params, indices, *axis, node.attr<int64_t>("batch_dims"));
}

void GatherShape(const NodeInfo& node, std::span<ValueType> outputs) {
  if (const auto axes = KnownAxes(node))
    outputs[0].shape = axes->Result(node.input(0).shape, node.input(1).shape);
}

bool GathersWithinRows(const NodeInfo& node) {
  const auto axes = KnownAxes(node);
  if (!axes) return false;
  if (axes->batch > 0) return node.by_row(0) && node.by_row(1);
  return axes->axis == 0 ? !node.by_row(0) : !node.by_row(1);
}

Replacement AlongFirstAxis(Rewriter& rewriter, const NodeInfo& node) {
  std::vector<Output> inputs = InputsOf(node);
  inputs.push_back(rewriter.Constant(Tensor::Scalar(0)));
  return rewriter.AddAll("GatherV2", std::move(inputs));
}

}  // namespace

void RegisterGather(Registry& registry) {
  registry.Add({
      .name = "GatherV2",
      .summary = "Picks slices of a tensor by their indices along one axis.",
      .inputs = "params: Tparams, indices: Tindices, axis: Taxis",
      .outputs = "output: Tparams",
      .attrs = "batch_dims: int = 0, Tparams: type, Tindices: index, Taxis: index",
      .cost = 2,
      .shape = GatherShape,
      .rows = GathersWithinRows,
      .kernel = MakeGather,
  });
  registry.Add({
      .name = "Gather",
      .summary = "Picks rows of a tensor by their indices.",
      .inputs = "params: Tparams, indices: Tindices",
      .outputs = "output: Tparams",
      .attrs = "validate_indices: bool = true, Tparams: type, Tindices: index",
      .expand = AlongFirstAxis,
  });
}

}  // namespace coppice
