#include <array>
#include <string>

#include "coppice/op.h"
#include "ops/common/copy.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"

namespace coppice {
namespace {

constexpr double kCost = 3;

/// The axes to join, in the order given: the first varies fastest within a result.
struct JoinedAxes {
  JoinedAxes(const Tensor& indices, int rank) {
    for (int64_t i = 0; i < indices.size(); ++i) {
      const int axis = NormalizeAxis(IndexAt(indices, i), rank);
      Require(!is_joined[axis], "the axis {} is given twice", axis);
      is_joined[axis] = true;
      order[count++] = axis;
    }
  }

  Shape Result(const Shape& input, bool keep_dims) const {
    Shape result;
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (!is_joined[axis] || keep_dims) result.push_back(is_joined[axis] ? 1 : input[axis]);
    }
    return result;
  }

  std::array<bool, Shape::kMaxRank> is_joined{};
  std::array<int, Shape::kMaxRank> order{};
  int count = 0;
};

/// The input's strings, arranged so that those of one result follow each other.
std::span<const std::string_view> InJoinOrder(const Context& context, const Tensor& input,
                                              const JoinedAxes& axes) {
  const int rank = input.rank();
  std::array<int, Shape::kMaxRank> fastest_first = axes.order;
  for (int axis = rank, next = axes.count; axis-- > 0;) {
    if (!axes.is_joined[axis]) fastest_first[next++] = axis;
  }
  const auto strings = input.values<std::string_view>();
  if (std::is_sorted(fastest_first.begin(), fastest_first.begin() + rank, std::greater()))
    return strings;

  std::array<int64_t, Shape::kMaxRank> strides{};
  for (int i = 0; i < rank; ++i) strides[i] = input.shape().From(fastest_first[i] + 1).elements();
  const auto arranged = context.Scratch<std::string_view>(input.size());
  for (int64_t position = 0; position < input.size(); ++position) {
    int64_t source = 0;
    int64_t rest = position;
    for (int i = 0; i < rank; rest /= input.dim(fastest_first[i++]))
      source += rest % input.dim(fastest_first[i]) * strides[i];
    arranged[position] = strings[source];
  }
  return arranged;
}

void JoinRows(const std::string_view* words, int64_t width, std::string_view separator,
              std::span<std::string_view> lines, char* out) {
  for (std::string_view& line : lines) {
    const char* start = out;
    out = AppendText(out, *words++);
    for (int64_t i = 1; i < width; ++i) {
      if (separator.size() == 1) {
        *out++ = separator[0];
      } else {
        out = AppendText(out, separator);
      }
      out = AppendText(out, *words++);
    }
    line = {start, out};
  }
}

Kernel MakeReduceJoin(const NodeInfo& node) {
  return [separator = node.attr<std::string>("separator"),
          keep_dims = node.attr<bool>("keep_dims")](Context& context) {
    const Tensor& input = context.input(0);
    const JoinedAxes axes(context.input(1), input.rank());
    const auto lines = context.Allocate<std::string_view>(0, axes.Result(input.shape(), keep_dims));
    if (input.size() == 0) return void(std::ranges::fill(lines, ""));
    const auto words = InJoinOrder(context, input, axes);
    const int64_t rows = std::ssize(lines);
    const int64_t width = input.size() / rows;

    const int64_t block_size = Context::BlockSize(kCost * static_cast<double>(width));
    const auto starts = context.Scratch<int64_t>(Context::BlockCount(rows, block_size) + 1);
    starts[0] = 0;
    context.ForEachBlock(rows, block_size, [&](Block block) {
      size_t size = (block.end - block.begin) * (width - 1) * separator.size();
      for (int64_t i = block.begin * width; i < block.end * width; ++i) size += words[i].size();
      starts[block.index + 1] = static_cast<int64_t>(size);
    });
    for (size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
    char* text = context.AllocateText(starts.back());
    context.ForEachBlock(rows, block_size, [&](Block block) {
      JoinRows(&words[block.begin * width], width, separator,
               lines.subspan(block.begin, block.end - block.begin), text + starts[block.index]);
    });
  };
}

void ReduceJoinShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& input = node.input(0).shape;
  if (!input.has_rank() || node.constant(1) == nullptr) return;
  outputs[0].shape =
      JoinedAxes(*node.constant(1), input.rank()).Result(input, node.attr<bool>("keep_dims"));
}

bool JoinsWithinRows(const NodeInfo& node) {
  const Shape& input = node.input(0).shape;
  return RowsOfFirstInput(node) && input.has_rank() &&
         !JoinedAxes(*node.constant(1), input.rank()).is_joined[0];
}

}  // namespace

void RegisterReduceJoin(Registry& registry) {
  registry.Add({
      .name = "ReduceJoin",
      .summary = "Joins strings along the given axes, with a separator between them.",
      .inputs = "inputs: string, reduction_indices: int32",
      .outputs = "output: string",
      .attrs = "keep_dims: bool = false, separator: string = ''",
      .cost = kCost,
      .shape = ReduceJoinShape,
      .rows = JoinsWithinRows,
      .kernel = MakeReduceJoin,
  });
}

}  // namespace coppice
