#include "ops/math/column_steps.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ops/array/concat.h"
#include "ops/array/sizes.h"
#include "ops/common/rules.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

/// Combines each element with a constant, in place.
using StepLoop = void (*)(float* x, const float* constants, int64_t count);

template <typename Functor>
void StepInPlace(float* __restrict x, const float* __restrict constants, int64_t count) {
  for (int64_t i = 0; i < count; ++i) x[i] = Functor()(x[i], constants[i]);
}

struct FillGap {
  float operator()(float x, float filling) const { return std::isnan(x) ? filling : x; }
};

struct ColumnStep {
  StepLoop loop;
  /// Those of a row, repeated for a strip of rows.
  std::vector<float> constants;
};

struct ColumnRecipe {
  int64_t strip_rows() const { return 1 + 512 / shape[1]; }

  Shape shape;
  /// For each input.
  std::vector<int64_t> widths = {};
  std::vector<ColumnStep> steps = {};
};

Kernel MakeColumnSteps(const NodeInfo& node) {
  const auto recipe = FusedDataOf<ColumnRecipe>(node);
  return [recipe, width = recipe->shape[1], strip = std::ssize(recipe->steps[0].constants),
          block_size = recipe->strip_rows() * recipe->shape[1] * 256](Context& context) {
    const int64_t rows = context.input(0).dim(0);
    const auto sources = context.Scratch<Columns>(context.input_count());
    for (int i = 0; i < context.input_count(); ++i) {
      const Tensor& input = context.input(i);
      if (input.size() != rows * recipe->widths[i])
        Fail("input {} must have {} rows, got the shape {}", i, rows, input.shape());
      sources[i] = {input.data(), recipe->widths[i] * int64_t{sizeof(float)}};
    }
    Tensor& output = context.Allocate(0, {rows, width});
    if (rows == 0) return;
    JoinColumns(context, sources, rows, output);
    context.ForEachBlock(output.size(), block_size, [&](Block block) {
      for (int64_t first = block.begin; first < block.end; first += strip) {
        for (const auto& [loop, constants] : recipe->steps) {
          loop(MutableElementsAs<float>(output) + first, constants.data(),
               std::min(strip, block.end - first));
        }
      }
    });
  };
}

/// The loop that does what a node does to its input `source`, with the constants of input 1.
StepLoop LoopOfStep(const Rewriter& rewriter, const NodeInfo& node, int source) {
  const Tensor* constants = node.input_count() > std::max(source, 1) ? node.constant(1) : nullptr;
  if (constants == nullptr || constants->size() == 0 ||
      (constants->size() > 1 && constants->shape().back() != constants->size()) ||
      node.input(source).shape != node.output(0).shape)
    return nullptr;
  if (node.op() == "AddV2") return StepInPlace<std::plus<>>;
  if (node.op() == "Sub") return StepInPlace<std::minus<>>;
  if (node.op() == "Mul") return StepInPlace<std::multiplies<>>;
  if (node.op() == "RealDiv") return StepInPlace<std::divides<>>;
  const auto test = rewriter.Producer(InputsOf(node)[0], "IsNan");
  const bool fills = node.op() == "SelectV2" && test && InputsOf(*test)[0] == InputsOf(node)[2];
  return fills ? StepInPlace<FillGap> : nullptr;
}

/// The matrices that `matrix` is joined from, or else itself.
std::vector<Output> JoinedMatrices(const Rewriter& rewriter, Output matrix) {
  const auto join = rewriter.Producer(matrix, "ConcatV2");
  if (!join) return {matrix};
  const int count = join->input_count() - 1;
  for (int i = 0; i < count; ++i) {
    if (join->input(i).shape.rank() != 2 || join->input(i).shape[1] <= 0) return {matrix};
  }
  if (!IsWithinRows(join->output(0).shape, KnownIndex(*join, count))) return {matrix};
  return {InputsOf(*join).begin(), InputsOf(*join).end() - 1};
}

}  // namespace

Output MergeColumnSteps(Rewriter& rewriter, Output matrix) {
  constexpr size_t kMostSteps = 8;
  constexpr int64_t kWidest = 1 << 16;
  ColumnRecipe recipe = {rewriter.type(matrix).shape};
  if (recipe.shape.rank() != 2 || recipe.shape[1] <= 0 || recipe.shape[1] > kWidest) return matrix;
  Output source = matrix;
  while (recipe.steps.size() < kMostSteps) {
    const NodeInfo node = rewriter.Producer(source);
    const int next = node.op() == "SelectV2" ? 2 : 0;
    const StepLoop loop = LoopOfStep(rewriter, node, next);
    if (loop == nullptr) break;
    const auto row = node.constant(1)->values<float>();
    std::vector<float> constants(recipe.strip_rows() * recipe.shape[1]);
    for (size_t i = 0; i < constants.size(); i += row.size())
      std::ranges::copy(row, constants.begin() + static_cast<int64_t>(i));
    recipe.steps.insert(recipe.steps.begin(), {loop, std::move(constants)});
    source = InputsOf(node)[next];
  }
  std::vector<Output> inputs = JoinedMatrices(rewriter, source);
  if (recipe.steps.size() < (inputs.size() > 1 ? 1U : 2U)) return matrix;
  for (const Output input : inputs) recipe.widths.push_back(rewriter.type(input).shape[1]);
  return rewriter.AddAll("ColumnSteps", std::move(inputs), {},
                         {std::make_shared<const ColumnRecipe>(std::move(recipe))})[0];
}

void RegisterColumnSteps(Registry& registry) {
  registry.Add({
      .name = "ColumnSteps",
      .summary = "Joins matrices side by side, and combines each column with constants in turn.",
      .inputs = "matrices: N * float32",
      .outputs = "output: float32",
      .attrs = "N: int >= 1",
      .traits = kFused,
      .shape =
          [](const NodeInfo& node, std::span<ValueType> outputs) {
            outputs[0].shape = FusedDataOf<ColumnRecipe>(node)->shape;
          },
      .rows = AllInputsAreRows,
      .kernel = MakeColumnSteps,
  });
}

}  // namespace coppice
