#include <array>
#include <string>

#include "coppice/op.h"
#include "ops/common/indices.h"
#include "ops/common/rules.h"
#include "ops/strings/join_rows.h"
#include "ops/strings/loops.h"

namespace coppice {
namespace {

constexpr double kReduceJoinCost = 3;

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

    const auto words_of = [&](Block block) {
      return words.subspan(block.begin * width, (block.end - block.begin) * width);
    };
    WriteBlocks(
        context, rows, kReduceJoinCost * static_cast<double>(width),
        [&](Block block) { return JoinedBound(words_of(block), separator); },
        [&](Block block, char* out) {
          JoinRows(words_of(block), width, separator, &lines[block.begin], out);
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
      .cost = kReduceJoinCost,
      .shape = ReduceJoinShape,
      .rows = JoinsWithinRows,
      .kernel = MakeReduceJoin,
  });
}

}  // namespace coppice
