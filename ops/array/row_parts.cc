#include "ops/array/row_parts.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "ops/array/join_rows.h"
#include "ops/array/sizes.h"
#include "ops/array/views.h"
#include "runtime/values/elements.h"

namespace coppice {
namespace {

using Parts = std::vector<RowPart>;
using PartKind = RowPart::Kind;

bool HasIds(const RowPart& part) { return part.kind != PartKind::kValues; }

Output AsMatrix(Rewriter& rewriter, Output values, int64_t width) {
  return rewriter.Add("Reshape", {values, rewriter.Constant(Tensor::Of({int64_t{-1}, width}))});
}

Output PickAlong(Rewriter& rewriter, Output from, Output indices, int axis) {
  return rewriter.Add("GatherV2", {from, indices, rewriter.Constant(Tensor::Scalar(axis))});
}

std::vector<int64_t> NumbersFrom(int64_t first, int64_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

/// Whether a OneHot has constant values, wide indices and its new axis last.
bool IsPlainOneHot(const NodeInfo& node) {
  const Shape& shape = node.output(0).shape;
  const auto axis = node.attr<int64_t>("axis");
  const auto is_scalar = [&](int i) { return node.constant(i) && node.constant(i)->rank() == 0; };
  return shape.rank() >= 2 && (axis == -1 || axis == shape.rank() - 1) && shape.back() > 0 &&
         SizeOf(node.input(0).dtype) > 1 && IsNumeric(node.output(0).dtype) && is_scalar(2) &&
         is_scalar(3);
}

bool IsColumnConstant(const Tensor* value) {
  return value != nullptr && (value->size() == 1 || value->shape().back() == value->size());
}

/// Whether an element-wise node has the shape of input 0, and at most a row of constants besides.
bool IsByColumn(const NodeInfo& node) {
  return node.input(0).shape == node.output(0).shape &&
         (node.input_count() == 1 || IsColumnConstant(node.constant(1)));
}

/// Each method takes a node with `width` elements in each row, and gives no parts if it gives up.
class PartFinder {
 public:
  explicit PartFinder(Rewriter& rewriter) : rewriter_(rewriter) {}

  Parts Find(Output values, int64_t width) {
    constexpr int kDeepest = 16;
    Parts parts;
    if (depth_ < kDeepest && width <= columns_left_) {
      columns_left_ -= width;
      ++depth_;
      parts = OfProducer(SkipViews(rewriter_.program(), values), width);
      --depth_;
    }
    if (std::ranges::any_of(parts, HasIds)) return parts;
    return {{PartKind::kValues, width, values}};
  }

 private:
  Parts OfProducer(Output values, int64_t width) {
    constexpr std::array<std::string_view, 4> kArithmetic = {"AddV2", "Sub", "Mul", "RealDiv"};
    const NodeInfo node = rewriter_.Producer(values);
    const Shape& shape = rewriter_.type(values).shape;
    if (RowWidth(shape) != width) return {};
    if (node.op() == "ConcatV2") return OfConcat(node);
    if (node.op() == "JoinRows") return OfJoin(node);
    if (node.op() == "OneHot") return OfOneHot(node, width);
    if (node.op() == "Cast") return OfColumnMap(node, width);
    // The others work along the last axis, which must be all that a row has.
    if (shape.rank() < 2 || shape.back() != width) return {};
    if (node.op() == "Sum") return OfSum(node, values, width);
    if (node.op() == "GatherV2") return OfGather(node, width);
    const bool is_map = node.op() == "SelectV2"
                            ? ReplacesByColumn(node)
                            : std::ranges::count(kArithmetic, node.op()) > 0 &&
                                  IsFloat(node.output(0).dtype) && IsByColumn(node);
    return is_map ? OfColumnMap(node, width) : Parts();
  }

  /// Whether a SelectV2 puts constants in place of the elements that are NaN, or equal to others.
  bool ReplacesByColumn(const NodeInfo& node) const {
    const NodeInfo test = rewriter_.Producer(InputsOf(node)[0]);
    return (test.op() == "IsNan" || test.op() == "Equal") && IsByColumn(test) &&
           InputsOf(test)[0] == InputsOf(node)[2] && IsColumnConstant(node.constant(1)) &&
           node.input(2).shape == node.output(0).shape;
  }

  void Append(Parts& parts, Output values, int64_t width) {
    for (RowPart& part : Find(values, width)) parts.push_back(std::move(part));
  }

  Parts OfConcat(const NodeInfo& node) {
    const int count = node.input_count() - 1;
    const Shape& shape = node.output(0).shape;
    const std::optional<int64_t> axis = KnownIndex(node, count);
    if (!IsWithinRows(shape, axis) ||
        RowWidth(shape.First(NormalizeAxis(*axis, shape.rank()))) != 1)
      return {};
    Parts parts;
    for (int i = 0; i < count; ++i) {
      const int64_t width = RowWidth(node.input(i).shape);
      if (width <= 0) return {};
      Append(parts, InputsOf(node)[i], width);
    }
    return parts;
  }

  Parts OfJoin(const NodeInfo& node) {
    const auto joined = FusedDataOf<JoinedRows>(node);
    Parts parts;
    for (int i = 0; i < node.input_count(); ++i) {
      const JoinedRows::Part& part = joined->parts[i];
      if (part.table) {
        parts.push_back(TableRows(*part.table, InputsOf(node)[i]));
      } else {
        Append(parts, InputsOf(node)[i], part.count);
      }
    }
    return parts;
  }

  static RowPart TableRows(const Tensor& table, Output ids) {
    const int64_t width = RowWidth(table.shape());
    return {PartKind::kTableRows, width, {}, ids, table.Reshaped({table.dim(0), width})};
  }

  Parts OfOneHot(const NodeInfo& node, int64_t width) {
    constexpr int64_t kMostIds = 1024;
    if (!IsPlainOneHot(node)) return {};
    const int64_t depth = node.output(0).shape.back();
    const int64_t count = width / depth;
    if (count > kMostIds) return {};
    const size_t size = SizeOf(node.output(0).dtype);
    // The table may stay in the graph as a constant.
    Planning& planning = rewriter_.planning();
    const int64_t bytes = 2 * depth * static_cast<int64_t>(size);
    if (bytes > planning.limits.max_fold_bytes - planning.bytes_folded) return {};
    planning.bytes_folded += bytes;
    Tensor table(node.output(0).dtype, {2, depth});
    for (int64_t i = 0; i < table.size(); ++i)
      std::copy_n(node.constant(i < depth ? 3 : 2)->data(), size, table.mutable_data() + i * size);
    Parts parts(count, {PartKind::kOneHot, depth, {}, {}, table, NumbersFrom(0, depth)});
    for (int64_t i = 0; i < count; ++i) {
      Output ids = InputsOf(node)[0];
      if (count > 1) {
        ids = PickAlong(rewriter_, AsMatrix(rewriter_, ids, count),
                        rewriter_.Constant(Tensor::Scalar(i)), 1);
      }
      parts[i].ids = SkipViews(rewriter_.program(), ids);
    }
    return parts;
  }

  Parts OfSum(const NodeInfo& node, Output values, int64_t width) {
    const std::optional<Output> ids = CountedIds(node);
    if (!ids) return {};
    return {{PartKind::kCounts, width, values, *ids, {}, NumbersFrom(0, width)}};
  }

  Parts OfGather(const NodeInfo& node, int64_t width) {
    const Shape& whole = node.input(0).shape;
    const std::optional<int64_t> axis = KnownIndex(node, 2);
    if (!axis || node.attr<int64_t>("batch_dims") != 0 || whole.rank() < 2) return {};
    const int along = NormalizeAxis(*axis, whole.rank());
    if (along == 0 && node.constant(0) != nullptr && RowWidth(whole) == width)
      return {TableRows(*node.constant(0), SkipViews(rewriter_.program(), InputsOf(node)[1]))};
    const Tensor* indices = node.constant(1);
    if (indices == nullptr || along != whole.rank() - 1 || whole.back() != RowWidth(whole))
      return {};
    Parts picked;
    const Parts all = FindAroundOneHots(InputsOf(node)[0], whole.back());
    std::vector<int64_t> starts = {0};
    for (const RowPart& part : all) starts.push_back(starts.back() + part.width);
    for (int64_t i = 0; i < width;) {
      const auto next = std::ranges::upper_bound(starts, IndexAt(*indices, i));
      if (next == starts.begin() || next == starts.end()) return {};
      std::vector<int64_t> columns;
      for (; i < width && next[-1] <= IndexAt(*indices, i) && IndexAt(*indices, i) < *next; ++i)
        columns.push_back(IndexAt(*indices, i) - next[-1]);
      const RowPart& from = all[next - starts.begin() - 1];
      RowPart part = {from.kind, std::ssize(columns), {}, from.ids};
      if (from.is_one_hot()) {
        for (const int64_t column : columns) part.marks.push_back(from.marks[column]);
      }
      const Output chosen = rewriter_.Constant(Tensor::Of(columns));
      if (!Set(part, PickAlong(rewriter_, MatrixOf(from), chosen, 1))) return {};
      picked.push_back(std::move(part));
    }
    return picked;
  }

  /// For a node that maps each element on its own, with constants that depend only on its column.
  Parts OfColumnMap(const NodeInfo& node, int64_t width) {
    const Output source = InputsOf(node)[node.op() == "SelectV2" ? 2 : 0];
    Parts parts = FindAroundOneHots(source, width);
    int64_t first = 0;
    for (RowPart& part : parts) {
      if (!Set(part, Repeat(node, source, part, first))) return {};
      first += part.width;
    }
    return parts;
  }

  /// Adds such a node again for the part of `source` that starts at column `first`.
  Output Repeat(const NodeInfo& node, Output source, const RowPart& part, int64_t first) {
    std::vector<Output> inputs = InputsOf(node);
    for (Output& input : inputs) {
      if (input == source) {
        input = MatrixOf(part);
      } else if (const Tensor* constant = rewriter_.constant(input)) {
        const Tensor all = constant->Reshaped({constant->size()});
        input = rewriter_.Constant(all.size() == 1 ? all : all.Rows(first, first + part.width));
      } else {
        input = Repeat(rewriter_.Producer(input), source, part, first);
      }
    }
    return rewriter_.Add(node.op(), std::move(inputs), AttrsOf(node));
  }

  /// The one-hot parts, with one of values for each run of others, or none if none is one-hot.
  Parts FindAroundOneHots(Output values, int64_t width) {
    if (width <= 0) return {};
    Parts found = Find(values, width);
    if (std::ranges::none_of(found, &RowPart::is_one_hot)) return {};
    Parts parts;
    for (auto first = found.begin(); first != found.end();) {
      const auto last = std::ranges::find_if(first, found.end(), &RowPart::is_one_hot);
      if (first == last) {
        parts.push_back(std::move(*first++));
        continue;
      }
      const Output joined = JoinParts(rewriter_, {first, last});
      parts.push_back({PartKind::kValues, rewriter_.type(joined).shape[1], joined});
      first = last;
    }
    return parts;
  }

  // What happens to one-hot columns happens to their table, where it is folded.

  Output MatrixOf(const RowPart& part) {
    return part.is_one_hot() ? rewriter_.Constant(part.table) : part.values;
  }
  bool Set(RowPart& part, Output matrix) {
    const Tensor* table = rewriter_.constant(matrix);
    if (!part.is_one_hot()) part.values = matrix;
    if (part.is_one_hot() && table != nullptr) part.table = *table;
    return !part.is_one_hot() || table != nullptr;
  }

  Rewriter& rewriter_;
  /// These bound the time and the memory that one question takes.
  int depth_ = 0;
  int64_t columns_left_ = int64_t{1} << 23;
};

}  // namespace

std::optional<Output> CountedIds(const NodeInfo& sum) {
  const Program& program = ProgramOf(sum);
  const NodeInfo one_hot = ProducerOf(program, InputsOf(sum)[0]);
  const std::optional<int64_t> axis = KnownIndex(sum, 1);
  const bool counts =
      one_hot.op() == "OneHot" && IsPlainOneHot(one_hot) && one_hot.input(0).shape.rank() == 2 &&
      (axis == 1 || axis == -2) && SizeOf(sum.output(0).dtype) >= sizeof(float) &&
      NumberAt(*one_hot.constant(2), 0) == 1 && NumberAt(*one_hot.constant(3), 0) == 0;
  return counts ? std::optional(InputsOf(one_hot)[0]) : std::nullopt;
}

std::vector<RowPart> PartsOfRows(Rewriter& rewriter, Output matrix) {
  const Shape& shape = rewriter.type(matrix).shape;
  if (shape.rank() != 2 || shape[1] <= 0) return {};
  Parts parts = PartFinder(rewriter).Find(matrix, shape[1]);
  return std::ranges::any_of(parts, HasIds) ? parts : Parts();
}

Output JoinParts(Rewriter& rewriter, std::span<const RowPart> parts) {
  std::vector<Output> inputs;
  for (const RowPart& part : parts) {
    const Output values = part.kind == PartKind::kTableRows
                              ? PickAlong(rewriter, rewriter.Constant(part.table), part.ids, 0)
                              : part.values;
    inputs.push_back(AsMatrix(rewriter, values, part.width));
  }
  if (inputs.size() == 1) return inputs[0];
  inputs.push_back(rewriter.Constant(Tensor::Scalar(1)));
  return rewriter.Add("ConcatV2", std::move(inputs));
}

}  // namespace coppice
