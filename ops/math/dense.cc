#include <algorithm>
#include <array>
#include <memory>

#include "ops/array/views.h"
#include "ops/math/column_steps.h"
#include "ops/math/dense_layer.h"
#include "ops/math/dense_lookups.h"
#include "ops/math/elementwise.h"
#include "ops/math/exponentials.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

constexpr std::string_view kDense = "FusedDense";
constexpr double kWeightCost = 0.02;

struct Activation {
  std::string_view op;
  /// Null for Relu, which the layer applies while its sums are in registers.
  UnaryLoop loop;
};
constexpr std::array<Activation, 5> kActivations = {{
    {"Relu", nullptr},
    {"Sigmoid", SigmoidFloats},
    {"Tanh", TanhFloats},
    {"Elu", EluFloats},
    {"Selu", SeluFloats},
}};

/// The constants and the activation that a fused node has taken in so far.
struct Parts {
  int64_t columns() const { return weights.dim(transposed ? 0 : 1); }

  /// For input 0, unless they are empty and there is no such input.
  Tensor weights;
  bool transposed = false;
  int64_t rows = Shape::kUnknown;
  /// For the other inputs.
  std::vector<WeightLookup> lookups = {};
  std::optional<Tensor> bias = {};
  const Activation* activation = nullptr;
};

Kernel MakeDense(const NodeInfo& node) {
  const Parts& parts = *FusedDataOf<Parts>(node);
  const UnaryLoop activate = parts.activation != nullptr ? parts.activation->loop : nullptr;
  DenseLayer layer(parts.weights, parts.transposed, parts.bias ? &*parts.bias : nullptr,
                   parts.activation != nullptr && activate == nullptr);
  // Whole tiles, and enough of them to make up for bringing the weights into the cache.
  constexpr int64_t kRows = 48;
  const int64_t terms =
      (layer.depth + std::ssize(parts.lookups)) * std::max(layer.columns, DenseLayer::kPanel);
  const int64_t block_size =
      kRows * Context::BlockSize(kRows * kWeightCost * static_cast<double>(terms));
  return [layer = std::move(layer), lookups = parts.lookups, activate, block_size,
          shape = parts.weights.shape()](Context& context) {
    const Tensor& input = context.input(0);
    const bool multiplies = layer.depth > 0;
    Require(!multiplies || (input.rank() == 2 && input.dim(1) == layer.depth),
            "cannot multiply matrices of the shapes {} and {}", input.shape(), shape);
    const int64_t rows =
        multiplies || lookups[0].kind == RowPart::Kind::kCounts ? input.dim(0) : input.size();
    const auto [picked, count] = PickWeights(context, lookups, rows);
    float* output = context.Allocate<float>(0, {rows, layer.columns}).data();
    context.ForEachBlock(rows, block_size, [&, picked = picked, count = count](Block block) {
      float* y = output + block.begin * layer.columns;
      layer.Apply(ElementsAs<float>(input) + block.begin * layer.depth,
                  {picked + block.begin * count, count}, y, block.end - block.begin);
      if (activate != nullptr) activate(y, y, (block.end - block.begin) * layer.columns);
    });
  };
}

void DenseShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const auto parts = FusedDataOf<Parts>(node);
  outputs[0].shape = {parts->rows, parts->columns()};
}

bool HasARowOfEachInput(const NodeInfo& node) {
  const std::vector<WeightLookup>& lookups = FusedDataOf<Parts>(node)->lookups;
  for (int i = 0; i < node.input_count(); ++i) {
    const int64_t lookup = i + std::ssize(lookups) - node.input_count();
    const bool is_matrix = lookup < 0 || lookups[lookup].kind == RowPart::Kind::kCounts;
    if (!node.by_row(i) || (!is_matrix && RowWidth(node.input(i).shape) != 1)) return false;
  }
  return true;
}

std::vector<Output> AddDense(Rewriter& rewriter, std::vector<Output> inputs, const Parts& parts) {
  const double cost =
      kWeightCost * static_cast<double>(std::max(parts.columns(), DenseLayer::kPanel));
  return rewriter.AddAll(std::string(kDense), std::move(inputs), {},
                         {std::make_shared<Parts>(parts), cost});
}

/// The dense layer that makes `value`, if nothing else uses it and it has no activation yet.
std::optional<NodeInfo> OpenLayer(const Rewriter& rewriter, Output value) {
  const auto layer = rewriter.Producer(value, kDense);
  const bool is_open =
      layer && TypedOf(*layer).uses <= 1 && FusedDataOf<Parts>(*layer)->activation == nullptr;
  return is_open ? layer : std::nullopt;
}

/// Adds the open layer that makes `value` again, with more parts.
Replacement Extend(Rewriter& rewriter, Output value, const Parts& parts) {
  std::vector<Output> outputs = AddDense(rewriter, InputsOf(rewriter.Producer(value)), parts);
  rewriter.KeepInstead(value, outputs);
  return outputs;
}

Replacement FuseWeights(Rewriter& rewriter, const NodeInfo& node) {
  const Tensor* weights = node.constant(1);
  if (weights == nullptr || !IsFloat(weights->dtype()) || weights->size() == 0 ||
      node.attr<bool>("transpose_a"))
    return std::nullopt;
  const Output x = InputsOf(node)[0];
  const bool transposed = node.attr<bool>("transpose_b");
  const int64_t rows = node.input(0).shape[0];
  const std::optional<SplitProduct> split = SplitOffLookups(rewriter, x, *weights, transposed);
  if (weights->dtype() != DType::kFloat32)
    return split ? Replacement({AddInSteps(rewriter, *split)}) : std::nullopt;
  if (!split)
    return AddDense(rewriter, {MergeColumnSteps(rewriter, x)}, {*weights, transposed, rows});
  std::vector<Output> outputs =
      AddDense(rewriter, split->inputs, {split->weights, false, rows, split->lookups});
  if (rewriter.Producer(x, "JoinRows")) rewriter.KeepInstead(x, outputs);
  return outputs;
}

Replacement FuseBias(Rewriter& rewriter, const NodeInfo& node) {
  const int side = node.constant(1) != nullptr ? 1 : 0;
  const Tensor* bias = node.constant(side);
  const auto layer = OpenLayer(rewriter, InputsOf(node)[1 - side]);
  if (bias == nullptr || !layer) return std::nullopt;
  Parts parts = *FusedDataOf<Parts>(*layer);
  const bool is_row = bias->rank() < 2 || (bias->rank() == 2 && bias->dim(0) == 1);
  if (parts.bias || !is_row || bias->size() != parts.columns()) return std::nullopt;
  parts.bias = *bias;
  return Extend(rewriter, InputsOf(node)[1 - side], parts);
}

Replacement FuseActivation(Rewriter& rewriter, const NodeInfo& node) {
  const auto layer = OpenLayer(rewriter, InputsOf(node)[0]);
  if (!layer) return std::nullopt;
  Parts parts = *FusedDataOf<Parts>(*layer);
  parts.activation = &*std::ranges::find(kActivations, node.op(), &Activation::op);
  return Extend(rewriter, InputsOf(node)[0], parts);
}

}  // namespace

void RegisterDense(Registry& registry) {
  registry.Add({
      .name = kDense,
      .summary = "Multiplies by constant weights, adds a bias and the weights that ids pick, and "
                 "applies an activation.",
      .inputs = "inputs: Tinputs",
      .outputs = "y: float32",
      .attrs = "Tinputs: types",
      .traits = kFused,
      .shape = DenseShape,
      .rows = HasARowOfEachInput,
      .kernel = MakeDense,
  });
  AddFusion(registry, "MatMul", FuseWeights);
  for (const std::string_view op : {"BiasAdd", "AddV2", "Add"}) AddFusion(registry, op, FuseBias);
  for (const Activation& activation : kActivations)
    AddFusion(registry, activation.op, FuseActivation);
}

}  // namespace coppice
