#include <cmath>

#include "ops/common/broadcast.h"
#include "ops/common/copy.h"
#include "ops/math/elementwise.h"
#include "ops/math/functors.h"

namespace coppice {
namespace {

constexpr auto kAbs = []<typename T>(T x) -> T {
  if constexpr (std::integral<T>) {
    return x < 0 ? kNegate(x) : x;
  } else {
    return std::abs(x);
  }
};
constexpr auto kSign = []<typename T>(T x) -> T { return IsNan(x) ? x : T(x > 0) - T(x < 0); };
constexpr auto kSquare = [](auto x) { return kTimes(x, x); };

constexpr auto kPow = []<typename T>(T base, T exponent) -> T {
  if constexpr (std::integral<T>) {
    Require(exponent >= 0, "an integer cannot be raised to the negative power {}", exponent);
    T power = 1;
    for (; exponent > 0; exponent /= 2, base = kSquare(base)) {
      if (exponent % 2 == 1) power = kTimes(power, base);
    }
    return power;
  } else {
    return std::pow(base, exponent);
  }
};

void Concatenate(Context& context) {
  const Tensor& x = context.input(0);
  const Tensor& y = context.input(1);
  const Shape shape = BroadcastShapes(x.shape(), y.shape());
  const auto z = context.Allocate<std::string_view>(0, shape);
  if (z.empty()) return;
  const Broadcast broadcast(shape, {&x.shape(), &y.shape()});
  broadcast.ForEachRun(0, std::ssize(z), [&](int64_t position, const auto& offsets, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      const auto head = x.values<std::string_view>()[offsets[0] + (broadcast.advances(0) ? i : 0)];
      const auto tail = y.values<std::string_view>()[offsets[1] + (broadcast.advances(1) ? i : 0)];
      char* text = context.AllocateText(std::ssize(head) + std::ssize(tail));
      z[position + i] = {text, AppendText(AppendText(text, head), tail)};
    }
  });
}

Kernel MakeAdd(const NodeInfo& node) {
  if (node.input(0).dtype == DType::kString) return Concatenate;
  return BinaryKernel(node, BinaryLoopFor<WideNumbers>(node.input(0).dtype, kPlus));
}

}  // namespace

void RegisterArithmetic(Registry& registry) {
  registry.Add(Unary<Signed>("Abs", "The magnitude of each element.", kAbs));
  registry.Add(Unary<Signed>("Neg", "-x.", kNegate));
  registry.Add(Unary<Signed>("Sign", "-1, 0 or 1, by the sign of each element.", kSign));
  registry.Add(Unary<Numeric>("Square", "x * x.", kSquare));
  registry.Add(Unary<Floating>("Sqrt", "The square root of each element.",
                               [](auto x) { return std::sqrt(x); }));
  registry.Add(Unary<Floating>("Rsqrt", "1 / sqrt(x).", [](auto x) { return 1 / std::sqrt(x); }));

  registry.Add(ElementwiseOp(2, "Add", "x + y, which joins strings.", "T: numeric | string", false,
                             kCheap, MakeAdd));
  registry.Add(Binary<Numeric>("AddV2", "x + y.", kPlus));
  registry.Add(Binary<Numeric>("Sub", "x - y.", kMinus));
  registry.Add(Binary<Numeric>("Mul", "x * y.", kTimes));
  registry.Add(Binary<Floating>("MulNoNan", "x * y, or 0 where y is 0.",
                                [](auto x, auto y) { return y == 0 ? 0 : x * y; }));
  registry.Add(Binary<Signed>("SquaredDifference", "(x - y) * (x - y).",
                              [](auto x, auto y) { return kSquare(kMinus(x, y)); }));
  registry.Add(Binary<Signed>("Pow", "x to the power of y.", kPow, kCostly));
  registry.Add(Binary<Numeric>("Maximum", "The larger of x and y, or NaN if either is.", kLarger));
  registry.Add(
      Binary<Numeric>("Minimum", "The smaller of x and y, or NaN if either is.", kSmaller));
}

}  // namespace coppice
