#include "ops/array/move.h"
#include "ops/array/sizes.h"
#include "ops/common/rules.h"

namespace coppice {
namespace {

/// `paddings` holds what comes before and after each dimension.
Shape Padded(const Shape& input, const IndexList& paddings) {
  for (const int64_t amount : paddings)
    Require(amount >= 0 || amount == kNotKnown, "a padding cannot be negative, got {}", amount);
  Shape result;
  for (int i = 0; i + 1 < paddings.size(); i += 2)
    result.push_back(AddSizes(input[i / 2], AddSizes(paddings[i], paddings[i + 1])));
  return result;
}

void RequirePairs(const Shape& input, const Shape& paddings) {
  const Shape wanted = {input.rank(), 2};
  Require(wanted.IsCompatibleWith(paddings), "paddings must have the shape {}, got {}", wanted,
          paddings);
}

void Pad(Context& context) {
  const Tensor& input = context.input(0);
  RequirePairs(input.shape(), context.input(1).shape());
  const IndexList paddings(context.input(1), "paddings");
  Tensor& output = context.Allocate(0, Padded(input.shape(), paddings));
  if (context.input_count() > 2) {
    RequireRank(context.input(2).shape(), 0, "constant_values");
    FillWith(output, context.input(2).data());
  } else {
    FillWithZeros(output);
  }
  if (input.size() == 0) return;
  StridedCopy copy;
  std::byte* to = output.mutable_data();
  for (int axis = 0; axis < input.rank(); ++axis) {
    to += paddings[2 * axis] * StrideOf(output, axis);
    copy.AddLoop(input.dim(axis), StrideOf(output, axis), StrideOf(input, axis));
  }
  copy.Run(to, input.data(), ElementBytes(input));
}

void PadShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& input = node.input(0).shape;
  RequirePairs(input, node.input(1).shape);
  const auto paddings = KnownIndices(node, 1);
  outputs[0].shape = paddings ? Padded(input, *paddings) : UnknownSizes(input.rank());
}

bool PadsWithinRows(const NodeInfo& node) {
  const auto paddings = KnownIndices(node, 1);
  return RowsOfFirstInput(node) && paddings && paddings->size() >= 2 && (*paddings)[0] == 0 &&
         (*paddings)[1] == 0;
}

/// How many diagonals to keep, out of `most`.
int64_t BandWidth(const Tensor& given, int64_t most, std::string_view what) {
  const int64_t width = ScalarIndex(given, what);
  Require(width <= most, "{} must be at most {}, got {}", what, most, width);
  return width < 0 ? most : width;
}

void MatrixBandPart(Context& context) {
  const Tensor& input = context.input(0);
  Require(input.rank() >= 2, "expected matrices, got the shape {}", input.shape());
  const int64_t height = input.dim(input.rank() - 2);
  const int64_t width = input.shape().back();
  const int64_t lower = BandWidth(context.input(1), height, "num_lower");
  const int64_t upper = BandWidth(context.input(2), width, "num_upper");
  Tensor& output = context.Allocate(0, input.shape());
  FillWithZeros(output);
  const int64_t element = ElementBytes(input);
  for (int64_t line = 0; line * width < input.size(); ++line) {
    const int64_t row = line % height;
    const int64_t begin = line * width + std::clamp<int64_t>(row - lower, 0, width);
    const int64_t end = line * width + std::min(row + upper + 1, width);
    std::copy(input.data() + begin * element, input.data() + end * element,
              output.mutable_data() + begin * element);
  }
}

}  // namespace

void RegisterPad(Registry& registry) {
  Op pad = {
      .name = "Pad",
      .summary = "Surrounds a tensor with zeros.",
      .inputs = "input: T, paddings: Tpaddings",
      .outputs = "output: T",
      .attrs = "T: type, Tpaddings: index = int32",
      .cost = 2 * kMoveCost,
      .shape = PadShape,
      .rows = PadsWithinRows,
      .run = Pad,
  };
  registry.Add(pad);
  pad.name = "PadV2";
  pad.summary = "Surrounds a tensor with copies of a value.";
  pad.inputs = "input: T, paddings: Tpaddings, constant_values: T";
  registry.Add(pad);
  registry.Add({
      .name = "MatrixBandPart",
      .summary = "Sets to zero what lies outside a band around each matrix's diagonal.",
      .inputs = "input: T, num_lower: Tindex, num_upper: Tindex",
      .outputs = "band: T",
      .attrs = "T: numeric | bool, Tindex: index = int64",
      .shape = SameShape,
      .rows =
          [](const NodeInfo& node) {
            return RowsOfFirstInput(node) && node.input(0).shape.rank() > 2;
          },
      .run = MatrixBandPart,
  });
}

}  // namespace coppice
