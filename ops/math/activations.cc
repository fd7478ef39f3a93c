#include <algorithm>
#include <cmath>

#include "ops/math/elementwise.h"
#include "ops/math/exponentials.h"

namespace coppice {
namespace {

constexpr auto kRelu = []<typename T>(T x) { return std::max<T>(x, 0); };
constexpr auto kRelu6 = []<typename T>(T x) { return std::clamp<T>(x, 0, 6); };
constexpr auto kLeakyRelu = [](auto x, auto alpha) { return x > 0 ? x : x * alpha; };
constexpr auto kElu = [](auto x) { return x < 0 ? std::expm1(x) : x; };
constexpr auto kSelu = [](auto x) { return kSeluScale * (x < 0 ? kSeluAlpha * std::expm1(x) : x); };
constexpr auto kSigmoid = [](auto x) { return 1 / (1 + std::exp(-x)); };
constexpr auto kSoftplus = [](auto x) { return kRelu(x) + std::log1p(std::exp(-std::abs(x))); };
constexpr auto kSoftsign = [](auto x) { return x / (1 + std::abs(x)); };

Kernel MakeLeakyRelu(const NodeInfo& node) {
  const DType dtype = node.input(0).dtype;
  const auto alpha = static_cast<float>(node.attr<double>("alpha"));
  return [loop = BinaryLoopFor<Floats>(dtype, kLeakyRelu),
          slope = dtype == DType::kFloat32 ? Tensor::Scalar(alpha) : Tensor::Scalar<double>(alpha)](
             Context& context) { RunBinary(context, loop, context.input(0), slope); };
}

}  // namespace

void RegisterActivations(Registry& registry) {
  const auto add = [&](Op op) {
    op.inputs = "features: T";
    op.outputs = "activations: T";
    registry.Add(op);
  };
  add(Unary<Numeric>("Relu", "Replaces negative elements by 0.", kRelu));
  add(Unary<Numeric>("Relu6", "Limits each element to the range from 0 to 6.", kRelu6));
  add(Unary<Floating, EluFloats>("Elu", "exp(x) - 1 where x is negative, and x elsewhere.", kElu,
                                 kExponentialCost));
  add(Unary<Floating, SeluFloats>("Selu", "Elu, scaled to keep a layer's mean and variance.", kSelu,
                                  kExponentialCost));
  add(Unary<Floating>("Softplus", "log(1 + exp(x)), a smooth Relu.", kSoftplus, kCostly));
  add(Unary<Floating>("Softsign", "x / (1 + |x|).", kSoftsign));
  add(ElementwiseOp(1, "LeakyRelu", "Multiplies negative elements by alpha.",
                    "alpha: float = 0.2, T: floating = float32", false, kCheap, MakeLeakyRelu));
  registry.Add(
      Unary<Floating, SigmoidFloats>("Sigmoid", "1 / (1 + exp(-x)).", kSigmoid, kExponentialCost));
}

}  // namespace coppice
