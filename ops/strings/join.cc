#include <string>

#include "coppice/op.h"
#include "ops/common/copy.h"
#include "ops/common/indices.h"
#include "ops/strings/loops.h"

namespace coppice {
namespace {

constexpr double kJoinCost = 4;

/// The shape of the inputs so far, given one more. Scalars go with any shape.
Shape JoinedShape(const Shape& so_far, const Shape& next) {
  if (next.rank() == 0 || so_far.rank() == 0) return next.rank() == 0 ? so_far : next;
  Require(so_far.IsCompatibleWith(next), "expected scalars or equal shapes, got {} and {}", so_far,
          next);
  return so_far.has_rank() ? so_far : next;
}

Kernel MakeStringJoin(const NodeInfo& node) {
  return [separator = node.attr<std::string>("separator")](Context& context) {
    struct Column {
      const std::string_view* texts;
      int64_t step;
    };
    const auto columns = context.Scratch<Column>(context.input_count());
    Shape shape;
    for (int i = 0; i < context.input_count(); ++i) {
      const Tensor& input = context.input(i);
      shape = JoinedShape(shape, input.shape());
      columns[i] = {input.values<std::string_view>().data(), input.rank() == 0 ? 0 : 1};
    }
    WriteStrings(
        context, context.Allocate<std::string_view>(0, shape), kJoinCost * context.input_count(),
        [&](int64_t i) {
          size_t size = (columns.size() - 1) * separator.size();
          for (const Column& column : columns) size += column.texts[i * column.step].size();
          return size;
        },
        [&](int64_t i, char* out) {
          out = AppendText(out, columns[0].texts[i * columns[0].step]);
          for (const Column& column : columns.subspan(1))
            out = AppendText(AppendText(out, separator), column.texts[i * column.step]);
          return out;
        });
  };
}

void StringJoinShape(const NodeInfo& node, std::span<ValueType> outputs) {
  Shape shape;
  for (int i = 0; i < node.input_count(); ++i) shape = JoinedShape(shape, node.input(i).shape);
  outputs[0].shape = shape;
}

bool JoinsRowsAndScalars(const NodeInfo& node) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.by_row(i) && node.input(i).shape.rank() != 0) return false;
  }
  return true;
}

Shape SegmentsShape(const Shape& input, const Shape& ids, const Tensor* segment_count) {
  if (!input.has_rank() || !ids.has_rank()) return Shape::Unknown();
  Require(ids.rank() >= 1 && ids.rank() <= input.rank() &&
              input.First(ids.rank()).IsCompatibleWith(ids),
          "the inputs' shape {} must start with the segment ids' shape, got {}", input, ids);
  int64_t count = Shape::kUnknown;
  if (segment_count != nullptr) {
    count = ScalarIndex(*segment_count, "num_segments");
    Require(count >= 0, "num_segments cannot be negative, got {}", count);
  }
  return Shape{count}.Then(input.From(ids.rank()));
}

Kernel MakeSegmentJoin(const NodeInfo& node) {
  return [separator = node.attr<std::string>("separator")](Context& context) {
    const auto texts = context.input(0).values<std::string_view>();
    const Shape shape =
        SegmentsShape(context.input(0).shape(), context.input(1).shape(), &context.input(2));
    const auto results = context.Allocate<std::string_view>(0, shape);
    const auto ids = Indices(context, context.input(1));
    const int64_t width = shape.From(1).elements();
    const auto for_each_text = [&](const auto& visit) {
      auto text = texts.begin();
      for (const int64_t id : ids) {
        Require(0 <= id && id < shape[0], "a segment id must be in [0, {}), got {}", shape[0], id);
        for (int64_t i = 0; i < width; ++i) visit(id * width + i, *text++);
      }
    };

    const auto bounds = context.Scratch<int64_t>(std::ssize(results));
    std::ranges::fill(bounds, 0);
    for_each_text([&](int64_t place, std::string_view text) {
      bounds[place] += std::ssize(separator) + std::ssize(text);
    });
    const auto starts = context.Scratch<char*>(std::ssize(results));
    for (size_t i = 0; i < starts.size(); ++i) starts[i] = context.AllocateText(bounds[i]);
    std::ranges::fill(results, "");
    for_each_text([&](int64_t place, std::string_view text) {
      char* out = starts[place] + results[place].size();
      // As in TensorFlow, empty strings at the start are followed by no separator.
      if (out != starts[place]) out = AppendText(out, separator);
      results[place] = {starts[place], AppendText(out, text)};
    });
  };
}

void SegmentJoinShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = SegmentsShape(node.input(0).shape, node.input(1).shape, node.constant(2));
}

}  // namespace

void RegisterJoins(Registry& registry) {
  registry.Add({
      .name = "StringJoin",
      .summary = "Joins the strings at each position of several tensors, which may be scalars.",
      .inputs = "inputs: N * string",
      .outputs = "output: string",
      .attrs = "N: int >= 1, separator: string = ''",
      .cost = kJoinCost,
      .shape = StringJoinShape,
      .rows = JoinsRowsAndScalars,
      .kernel = MakeStringJoin,
  });
  registry.Add({
      .name = "UnsortedSegmentJoin",
      .summary = "Joins the strings that have the same segment id, in their order.",
      .inputs = "inputs: string, segment_ids: Tindices, num_segments: Tnumsegments",
      .outputs = "output: string",
      .attrs = "separator: string = '', Tindices: index, Tnumsegments: index = int32",
      .cost = 2 * kJoinCost,
      .shape = SegmentJoinShape,
      .kernel = MakeSegmentJoin,
  });
}

}  // namespace coppice
