#include "ops/array/move.h"
#include "ops/array/sized.h"
#include "ops/common/rules.h"

namespace coppice {
namespace {

/// Fills the output with copies of the input, whose sizes divide the output's last ones.
void Repeat(Context& context, const Shape& shape) {
  const Tensor& input = context.input(0);
  Tensor& output = context.Allocate(0, shape);
  if (output.size() == 0) return;
  if (input.size() == 1) return FillWith(output, input.data());
  StridedCopy copy;
  for (int axis = 0; axis < output.rank(); ++axis) {
    const int own_axis = axis - (output.rank() - input.rank());
    const int64_t size = own_axis < 0 ? 1 : input.dim(own_axis);
    const int64_t stride = StrideOf(output, axis);
    copy.AddLoop(shape[axis] / size, size * stride, 0);
    if (size > 1) copy.AddLoop(size, stride, StrideOf(input, own_axis));
  }
  copy.Run(output.mutable_data(), input.data(), ElementBytes(input));
}

Shape Tiled(const Shape& input, const IndexList& multiples) {
  Require(!input.has_rank() || multiples.size() == input.rank(),
          "the shape {} needs {} multiples, got {}", input, input.rank(), multiples.size());
  Shape result;
  for (const int64_t multiple : multiples.ToShape("a multiple"))
    result.push_back(MultiplySizes(input[result.rank()], multiple));
  return result;
}

void Tile(Context& context) {
  RequireRank(context.input(1).shape(), 1, "multiples");
  Repeat(context, Tiled(context.input(0).shape(), GivenSizes(context, 1, "multiples")));
}

void TileShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& input = node.input(0).shape;
  const auto multiples = KnownSizes(node, 1);
  outputs[0].shape = multiples ? Tiled(input, *multiples) : UnknownSizes(input.rank());
}

bool TilesWithinRows(const NodeInfo& node) {
  return RowsOfFirstInput(node) && node.constant(1)->size() > 0 &&
         IndexAt(*node.constant(1), 0) == 1;
}

Shape Broadcasted(const Shape& input, const IndexList& sizes) {
  const Shape result = sizes.ToShape("a size");
  const int added = result.rank() - input.rank();
  bool fits = added >= 0;
  for (int axis = 0; fits && axis < input.rank(); ++axis)
    fits = input[axis] == 1 || SizesAgree(input[axis], result[added + axis]);
  Require(fits, "the shape {} does not broadcast to {}", input, result);
  return result;
}

void BroadcastTo(Context& context) {
  RequireRank(context.input(1).shape(), 1, "the shape");
  Repeat(context, Broadcasted(context.input(0).shape(), GivenSizes(context, 1, "the shape")));
}

void BroadcastToShape(const NodeInfo& node, std::span<ValueType> outputs) {
  if (const auto sizes = KnownSizes(node, 1))
    outputs[0].shape = Broadcasted(node.input(0).shape, *sizes);
}

bool RepeatsOneRow(const NodeInfo& node) {
  const Tensor* input = node.constant(0);
  return input != nullptr && (input->rank() < node.output(0).shape.rank() || input->dim(0) == 1);
}

bool BroadcastsWithinRows(const NodeInfo& node) {
  if (!node.by_row(0)) return RepeatsOneRow(node);
  return node.by_row(kRowsInput) && node.input(0).shape.rank() == node.output(0).shape.rank();
}

}  // namespace

void RegisterTile(Registry& registry) {
  AddWithRowsTwin(registry,
                  {
                      .name = "Tile",
                      .summary = "Repeats a tensor a given number of times along each dimension.",
                      .inputs = "input: T, multiples: Tmultiples",
                      .outputs = "output: T",
                      .attrs = "T: type, Tmultiples: index = int32",
                      .cost = kMoveCost,
                      .shape = TileShape,
                      .rows = TilesWithinRows,
                      .run = Tile,
                  },
                  {
                      .name = "TileRows",
                      .summary = "Repeats a tensor once for each row of another.",
                      .inputs = "input: T, multiples: int64, rows: R",
                      .attrs = "T: type, R: type | handle",
                      .rows = RepeatsOneRow,
                  });
  AddWithRowsTwin(registry,
                  {
                      .name = "BroadcastTo",
                      .summary = "Repeats a tensor to fill a shape that it broadcasts to.",
                      .inputs = "input: T, shape: Tidx",
                      .outputs = "output: T",
                      .attrs = "T: type, Tidx: index = int32",
                      .cost = kMoveCost,
                      .shape = BroadcastToShape,
                      .run = BroadcastTo,
                  },
                  {
                      .name = "BroadcastToRows",
                      .summary = "Broadcasts a tensor to as many rows as another has.",
                      .inputs = "input: T, shape: int64, rows: R",
                      .attrs = "T: type, R: type | handle",
                      .rows = BroadcastsWithinRows,
                  });
}

}  // namespace coppice
