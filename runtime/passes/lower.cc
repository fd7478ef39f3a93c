#include <array>

#include "runtime/fail.h"
#include "runtime/graph/structural_ops.h"
#include "runtime/passes/passes.h"

namespace coppice {
namespace {

constexpr std::array<RewriteRule, 1> kExpandOnly = {Expand};

Output AddArgument(Rewriter& rewriter, const std::string& name, int index, DType dtype,
                   const Shape& shape) {
  return rewriter.AddNode(
      {name, "Argument", {}, {{"index", index}, {"dtype", dtype}, {"shape", shape}}})[0];
}

/// Adds an argument for each tensor of an input, and returns the value that they make up.
Output AddInput(Rewriter& rewriter, const SignatureInput& input, int& arguments) {
  constexpr int64_t kAny = Shape::kUnknown;
  const auto argument = [&](DType dtype, const Shape& shape) {
    return AddArgument(rewriter, input.name, arguments++, dtype, shape);
  };
  const auto& [dtype, shape, layout] = input.type;
  if (layout == Layout::kDense) return argument(dtype, shape);
  if (layout == Layout::kSparse) {
    const Output values = argument(dtype, {kAny});
    const Output indices = argument(DType::kInt64, {kAny, shape.rank()});
    const Output dense_shape = argument(DType::kInt64, {shape.rank()});
    return rewriter.Add("SparseTensor", {indices, values, dense_shape}, {{"shape", shape}});
  }
  const int levels = RaggedRank(shape);
  std::vector<Output> parts = {argument(dtype, shape.From(levels).With(0, kAny))};
  for (int level = 0; level < levels; ++level) parts.push_back(argument(DType::kInt64, {kAny}));
  return rewriter.Add("RaggedTensor", parts);
}

/// Has `value` stand for an input's tensor and, if that is a group, for the tensors in it.
void FeedTensor(const Rewriter& rewriter, const Graph& graph, Output tensor, Output value,
                std::map<Output, Output>& fed) {
  fed[tensor] = value;
  const Node& replaced = graph.nodes[tensor.node];
  const NodeInfo group = rewriter.Producer(value);
  if (replaced.op != group.op() || std::ssize(replaced.inputs) != group.input_count()) return;
  for (int i = 0; i < group.input_count(); ++i) fed[replaced.inputs[i]] = InputsOf(group)[i];
}

}  // namespace

Replacement Expand(Rewriter& rewriter, const NodeInfo& node) {
  const RewriteRule expand = TypedOf(node).def->op.expand;
  return expand == nullptr ? std::nullopt : expand(rewriter, node);
}

std::vector<Output> TensorsOf(std::span<const SignatureOutput> outputs) {
  std::vector<Output> tensors(outputs.size());
  std::ranges::transform(outputs, tensors.begin(), &SignatureOutput::tensor);
  return tensors;
}

Lowered Lower(Planning& planning, const Graph& graph, std::span<const SignatureInput> inputs,
              std::span<const Output> outputs, std::span<const int> effects) {
  Rewriter rewriter(planning, kExpandOnly);
  std::map<Output, Output> fed;
  std::vector<int> first_arguments;
  std::vector<Output> values;
  int arguments = 0;
  for (const SignatureInput& input : inputs) {
    first_arguments.push_back(arguments);
    try {
      values.push_back(AddInput(rewriter, input, arguments));
    } catch (...) {
      RethrowAt("input " + Quote(input.name));
    }
    FeedTensor(rewriter, graph, input.tensor, values.back(), fed);
  }

  Lowered lowered{Program(planning), {}, {}, {}, {}};
  std::vector<Output>& results = rewriter.program().results;
  for (const Output output : rewriter.Import(graph.nodes, outputs, effects, fed)) {
    lowered.output_types.push_back(rewriter.type(output));
    lowered.first_results.push_back(static_cast<int>(results.size()));
    const ValueParts parts = rewriter.Parts(output);
    results.push_back(parts.values);
    results.insert(results.end(), parts.structure.begin(), parts.structure.end());
  }
  lowered.first_results.push_back(static_cast<int>(results.size()));

  const std::vector<bool> live = rewriter.program().LiveNodes();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ValueParts parts = rewriter.Parts(values[i]);
    const auto is_live = [&](Output part) { return live[part.node]; };
    if (!is_live(parts.values) && std::ranges::none_of(parts.structure, is_live)) continue;
    lowered.inputs.push_back(inputs[i]);
    lowered.first_arguments.push_back(first_arguments[i]);
  }
  lowered.program = std::move(rewriter.program());
  return lowered;
}

Program LowerFunction(const NodeInfo& caller, const FunctionName& name, int first_argument) {
  Planning& planning = *ProgramOf(caller).planning;
  Rewriter rewriter(planning, kExpandOnly);
  std::vector<Output> arguments;
  for (int i = first_argument; i < caller.input_count(); ++i) {
    // Only handles are passed as constants. Other knowledge could make a branch that is never
    // taken look wrong, or not hold on a loop's second turn.
    const DType dtype = caller.input(i).dtype;
    const Tensor* handle = dtype == DType::kResource ? caller.constant(i) : nullptr;
    arguments.push_back(handle != nullptr ? rewriter.Constant(*handle)
                                          : AddArgument(rewriter, caller.name(), i - first_argument,
                                                        dtype, Shape::Unknown()));
  }
  rewriter.program().results = rewriter.Inline(planning.FindFunction(name.name), arguments);
  return std::move(rewriter.program());
}

}  // namespace coppice
