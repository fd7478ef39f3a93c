#include "ops/array/trace.h"

#include <utility>

#include "ops/array/sized.h"
#include "ops/array/window.h"
#include "ops/common/rules.h"

namespace coppice {
namespace {

using Traced = std::vector<TracedIndex>;

/// How many nodes one question may visit, which keeps planning linear in the size of the graph.
constexpr int kMostVisits = 64;

class Tracer {
 public:
  explicit Tracer(const Program& program) : program_(program) {}

  std::optional<Traced> Trace(const NodeInfo& node, int output) {
    const ValueType& type = node.output(output);
    const int64_t count = type.shape.elements();
    if (count < 0 || count > IndexList::kMost) return std::nullopt;
    if (type.dtype != DType::kInt32 && type.dtype != DType::kInt64) return std::nullopt;
    Traced traced;
    if (++visits_ <= kMostVisits) traced = Elements(node, output);
    if (std::ssize(traced) != count) return Traced(count);
    for (TracedIndex& index : traced) {
      if (type.dtype == DType::kInt32 && !std::in_range<int32_t>(index.value))
        index.value = kNotKnown;
    }
    return traced;
  }

 private:
  /// Any number of elements but the right one means that nothing is known.
  Traced Elements(const NodeInfo& node, int output) {
    const std::string& op = node.op();
    if (const Tensor* value = TypedOf(node).constant) {
      Traced traced;
      for (int64_t i = 0; i < value->size(); ++i) traced.push_back({IndexAt(*value, i)});
      return traced;
    }
    if (op == "Shape" || op == "ShapeN") return SizesOf(InputsOf(node)[output]);
    // A product with as many elements as its input has multiplied nothing.
    if (op == "Cast" || op == "Reshape" || op == "ExpandDims" || op == "Squeeze" || op == "Prod")
      return Input(node, 0);
    if (op == "Pack" || op == "ConcatV2") return Joined(node);
    if (node.input_count() == 0 || node.input(0).shape.rank() != 1) return {};
    if (op == "Unpack") return Picked(node, {output});
    if (op == "Slice" || op == "StridedSlice") return Sliced(node);
    if (op == "GatherV2" && node.constant(1) != nullptr) {
      std::vector<int64_t> positions;
      for (const TracedIndex& index : Input(node, 1)) positions.push_back(index.value);
      return Picked(node, positions);
    }
    return {};
  }

  Traced Input(const NodeInfo& node, int input) {
    const Output source = InputsOf(node)[input];
    return Trace({program_, program_.nodes[source.node]}, source.index).value_or(Traced());
  }

  Traced SizesOf(Output tensor) const {
    Traced traced;
    for (const int64_t size : program_.type(tensor).shape)
      traced.push_back({size < 0 ? kNotKnown : size, tensor, static_cast<int>(traced.size())});
    return traced;
  }

  Traced Joined(const NodeInfo& node) {
    Traced traced;
    if (node.output(0).shape.rank() != 1) return traced;
    for (int i = 0; i < node.attr<int64_t>("N") && visits_ <= kMostVisits; ++i) {
      const Traced part = Input(node, i);
      traced.insert(traced.end(), part.begin(), part.end());
    }
    return traced;
  }

  Traced Sliced(const NodeInfo& node) {
    const std::optional<Window> window = KnownWindow(node, node.input(0).shape);
    if (!window || window->axes[0].begin == kNotKnown) return {};
    const auto [begin, step, count, is_whole] = window->axes[0];
    std::vector<int64_t> positions(std::max<int64_t>(count, 0));
    for (int64_t i = 0; i < count; ++i) positions[i] = begin + i * step;
    return Picked(node, positions);
  }

  Traced Picked(const NodeInfo& node, const std::vector<int64_t>& positions) {
    const Traced all = Input(node, 0);
    Traced traced;
    for (const int64_t position : positions) {
      if (position >= 0 && position < std::ssize(all)) traced.push_back(all[position]);
    }
    return traced;
  }

  const Program& program_;
  int visits_ = 0;
};

Output FindRowSource(const Program& program, Output output, int& visits) {
  if (++visits > kMostVisits) return output;
  const NodeInfo node = ProducerOf(program, output);
  const auto source_of = [&](int input) {
    return FindRowSource(program, InputsOf(node)[input], visits);
  };
  if (node.op() == "ReshapeRows" || node.op() == "FillRows") return source_of(kRowsInput);
  if (TypedOf(node).def->op.shape == SameShape && node.input(0).layout == Layout::kDense)
    return source_of(0);
  if (!TypedOf(node).by_row) return output;
  // Of two inputs with different sources, either might have a single row that is broadcast.
  std::optional<Output> common;
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.by_row(i)) continue;
    const Output source = source_of(i);
    if (common.value_or(source) != source) return output;
    common = source;
  }
  return common.value_or(output);
}

}  // namespace

std::optional<Traced> TraceIndices(const Program& program, Output output) {
  return TraceIndices({program, program.nodes[output.node]}, output.index);
}

std::optional<Traced> TraceIndices(const NodeInfo& node, int output) {
  return Tracer(ProgramOf(node)).Trace(node, output);
}

Output RowSource(const Program& program, Output output) {
  int visits = 0;
  return FindRowSource(program, output, visits);
}

}  // namespace coppice
