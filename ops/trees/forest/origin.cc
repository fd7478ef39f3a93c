#include "ops/trees/forest/origin.h"

#include <algorithm>
#include <array>
#include <limits>

#include "ops/array/row_parts.h"
#include "runtime/values/elements.h"

namespace coppice::forests {
namespace {

bool IsLastAxis(int64_t axis, const Shape& shape) {
  return axis == -1 || (shape.has_rank() && axis == shape.rank() - 1);
}

bool IsScalar(const Tensor* tensor, int32_t value) {
  return tensor != nullptr && tensor->rank() == 0 && IsNumeric(tensor->dtype()) &&
         NumberAt(*tensor, 0) == value;
}

/// Whether a node works along the last axis of a tensor, and each row has just that axis.
bool IsAlongRows(const Tensor* axis, const Shape& shape) {
  return shape.rank() >= 2 && shape.back() == RowWidth(shape) &&
         (IsScalar(axis, -1) || IsScalar(axis, shape.rank() - 1));
}

std::optional<Column> BeforeUnpack(const NodeInfo& node, const Column& column) {
  const Shape& packed = node.input(0).shape;
  const int64_t count = node.output_count();
  if (packed.rank() < 1 || packed.back() != count ||
      !IsLastAxis(node.attr<int64_t>("axis"), packed) ||
      column.width > std::numeric_limits<int32_t>::max())
    return std::nullopt;
  return {{InputsOf(node)[0], column.width * count, column.element * count + column.tensor.index}};
}

std::optional<Column> BeforePack(const NodeInfo& node, const Column& column) {
  const int64_t count = node.input_count();
  if (!IsLastAxis(node.attr<int64_t>("axis"), node.output(0).shape)) return std::nullopt;
  return {{InputsOf(node)[column.element % count], std::max<int64_t>(column.width / count, 1),
           column.element / count}};
}

std::optional<Column> BeforeConcat(const NodeInfo& node, const Column& column) {
  const int parts = node.input_count() - 1;
  const Tensor* axis = node.constant(parts);
  if (!IsScalar(axis, 1) && !IsAlongRows(axis, node.output(0).shape)) return std::nullopt;
  int64_t element = column.element;
  for (int i = 0; i < parts; ++i) {
    const int64_t width = RowWidth(node.input(i).shape);
    if (width == Shape::kUnknown) break;
    if (element < width) return {{InputsOf(node)[i], width, element}};
    element -= width;
  }
  return std::nullopt;
}

std::optional<Column> BeforeGather(const NodeInfo& node, const Column& column) {
  const Shape& whole = node.input(0).shape;
  const Tensor* indices = node.constant(1);
  if (indices == nullptr || column.element >= indices->size() ||
      !IsAlongRows(node.constant(2), whole) || node.attr<int64_t>("batch_dims") != 0)
    return std::nullopt;
  const double index = NumberAt(*indices, column.element);
  if (index < 0 || index >= static_cast<double>(whole.back())) return std::nullopt;
  return {{InputsOf(node)[0], whole.back(), static_cast<int64_t>(index)}};
}

std::optional<Column> BeforeMove(const NodeInfo& node, const Column& column, Purpose purpose) {
  constexpr std::array<std::string_view, 5> kPassing = {"Cast", "ExpandDims", "Identity", "Reshape",
                                                        "Squeeze"};
  if (node.op() == "Unpack") return BeforeUnpack(node, column);
  if (purpose == Purpose::kFusing) return std::nullopt;
  if (node.op() == "Pack") return BeforePack(node, column);
  if (node.op() == "ConcatV2") return BeforeConcat(node, column);
  if (node.op() == "GatherV2") return BeforeGather(node, column);
  if (node.op() == "IdentityN")
    return {{InputsOf(node)[column.tensor.index], column.width, column.element}};
  if (std::ranges::count(kPassing, node.op()) == 0) return std::nullopt;
  return {{InputsOf(node)[0], column.width, column.element}};
}

std::optional<Origin> TraceBuckets(const Program& program, Column column, Purpose purpose) {
  const NodeInfo node = ProducerOf(program, column.tensor);
  const int index = column.tensor.index;
  Origin::Buckets buckets = {{}, node.op() == "BoostedTreesBucketize"};
  if (buckets.includes_bound) {
    const Tensor* given = node.constant(node.output_count() + index);
    if (given == nullptr) return std::nullopt;
    const auto ends = given->values<float>();
    const bool rise =
        std::ranges::adjacent_find(ends, [](float a, float b) { return !(a <= b); }) == ends.end();
    if (!rise || (purpose == Purpose::kFusing && node.input(index).shape.rank() != 1))
      return std::nullopt;
    // The last bucket also takes whatever is beyond the last boundary.
    if (!ends.empty()) buckets.bounds.assign(ends.begin(), ends.end() - 1);
  } else if (node.op() == "Bucketize" && purpose == Purpose::kDescribing) {
    const auto& bounds = node.attr<std::vector<double>>("boundaries");
    buckets.bounds.assign(bounds.begin(), bounds.end());
  } else {
    return std::nullopt;
  }
  column.tensor = InputsOf(node)[index];
  return Origin{.column = SkipMoves(program, column, purpose), .buckets = std::move(buckets)};
}

std::optional<Origin> TraceIndicator(const Program& program, Column column, Purpose purpose) {
  // No cast changes 0 or 1. A column with several ids in a row sums their indicators.
  const auto is_passed = [&](const NodeInfo& node) {
    return node.op() == "Cast" || (node.op() == "Sum" && purpose == Purpose::kDescribing);
  };
  bool keeps_counts = true;
  while (is_passed(ProducerOf(program, column.tensor))) {
    keeps_counts = keeps_counts && SizeOf(program.type(column.tensor).dtype) >= sizeof(float);
    column.tensor = InputsOf(ProducerOf(program, column.tensor))[0];
    column = SkipMoves(program, column, purpose);
  }
  const NodeInfo one_hot = ProducerOf(program, column.tensor);
  if (one_hot.op() == "Sum" && keeps_counts && column.width == RowWidth(one_hot.output(0).shape)) {
    if (const std::optional<Output> ids = CountedIds(one_hot))
      return Origin{{*ids, Column::kSeveralIds, 0}, {}, static_cast<int32_t>(column.element)};
  }
  if (one_hot.op() != "OneHot" ||
      !IsLastAxis(one_hot.attr<int64_t>("axis"), one_hot.output(0).shape) ||
      SizeOf(one_hot.input(0).dtype) == 1 || !IsScalar(one_hot.constant(2), 1) ||
      !IsScalar(one_hot.constant(3), 0))
    return std::nullopt;
  const int64_t depth = one_hot.output(0).shape.back();
  if (depth <= 0 || column.width % depth != 0) return std::nullopt;
  const Column ids = {InputsOf(one_hot)[0], column.width / depth, column.element / depth};
  return Origin{.column = SkipMoves(program, ids, purpose),
                .indicated = static_cast<int32_t>(column.element % depth)};
}

}  // namespace

Column SkipMoves(const Program& program, Column column, Purpose purpose) {
  for (;;) {
    column.tensor = SkipViews(program, column.tensor);
    const std::optional<Column> before =
        BeforeMove(ProducerOf(program, column.tensor), column, purpose);
    if (!before) return column;
    column = *before;
  }
}

Origin TraceFeature(const Program& program, Output features, int64_t element, Purpose purpose) {
  int64_t width = RowWidth(program.type(features).shape);
  if (element >= width && purpose == Purpose::kFusing)
    return {{features, Shape::kUnknown, element}};
  width = std::max(width, element + 1);
  const Column column = SkipMoves(program, {features, width, element}, purpose);
  if (std::optional<Origin> origin = TraceIndicator(program, column, purpose))
    return *std::move(origin);
  return TraceBuckets(program, column, purpose).value_or(Origin{column});
}

}  // namespace coppice::forests
