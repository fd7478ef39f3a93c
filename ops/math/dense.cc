#include <algorithm>
#include <array>
#include <memory>

#include "ops/common/rules.h"
#include "ops/math/dense_layer.h"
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

  Tensor weights;
  bool transposed = false;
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
  const int64_t block_size =
      kRows * Context::BlockSize(kRows * kWeightCost * static_cast<double>(parts.weights.size()));
  return [layer = std::move(layer), activate, block_size,
          shape = parts.weights.shape()](Context& context) {
    const Tensor& input = context.input(0);
    Require(input.rank() == 2 && input.dim(1) == layer.depth,
            "cannot multiply matrices of the shapes {} and {}", input.shape(), shape);
    float* output = context.Allocate<float>(0, {input.dim(0), layer.columns}).data();
    context.ForEachBlock(input.dim(0), block_size, [&](Block block) {
      const int64_t rows = block.end - block.begin;
      float* y = output + block.begin * layer.columns;
      layer.Apply(ElementsAs<float>(input) + block.begin * layer.depth, y, rows);
      if (activate != nullptr) activate(y, y, rows * layer.columns);
    });
  };
}

void DenseShape(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = {node.input(0).shape[0], FusedDataOf<Parts>(node)->columns()};
}

Replacement AddDense(Rewriter& rewriter, Output input, const Parts& parts) {
  const double cost =
      kWeightCost * static_cast<double>(std::max(parts.columns(), DenseLayer::kPanel));
  return rewriter.AddAll(std::string(kDense), {input}, {}, {std::make_shared<Parts>(parts), cost});
}

/// The dense layer that makes `value`, if nothing else uses it and it has no activation yet.
std::optional<NodeInfo> OpenLayer(const Rewriter& rewriter, Output value) {
  const auto layer = rewriter.Producer(value, kDense);
  const bool is_open =
      layer && rewriter.HasOneUse(value) && FusedDataOf<Parts>(*layer)->activation == nullptr;
  return is_open ? layer : std::nullopt;
}

Replacement FuseWeights(Rewriter& rewriter, const NodeInfo& node) {
  const Tensor* weights = node.constant(1);
  if (weights == nullptr || weights->dtype() != DType::kFloat32 || weights->size() == 0 ||
      node.attr<bool>("transpose_a"))
    return std::nullopt;
  return AddDense(rewriter, InputsOf(node)[0], {*weights, node.attr<bool>("transpose_b")});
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
  return AddDense(rewriter, InputsOf(*layer)[0], parts);
}

Replacement FuseActivation(Rewriter& rewriter, const NodeInfo& node) {
  const auto layer = OpenLayer(rewriter, InputsOf(node)[0]);
  if (!layer) return std::nullopt;
  Parts parts = *FusedDataOf<Parts>(*layer);
  parts.activation = &*std::ranges::find(kActivations, node.op(), &Activation::op);
  return AddDense(rewriter, InputsOf(*layer)[0], parts);
}

}  // namespace

void RegisterDense(Registry& registry) {
  registry.Add({
      .name = kDense,
      .summary = "Multiplies by constant weights, adds a constant bias and applies an activation.",
      .inputs = "x: float32",
      .outputs = "y: float32",
      .traits = kFused,
      .shape = DenseShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeDense,
  });
  AddFusion(registry, "MatMul", FuseWeights);
  for (const std::string_view op : {"BiasAdd", "AddV2", "Add"}) AddFusion(registry, op, FuseBias);
  for (const Activation& activation : kActivations)
    AddFusion(registry, activation.op, FuseActivation);
}

}  // namespace coppice
