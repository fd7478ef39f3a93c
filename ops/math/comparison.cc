#include <cmath>
#include <functional>

#include "ops/common/rules.h"
#include "ops/math/elementwise.h"

namespace coppice {
namespace {

using Comparable = WideNumbers::And<bool, std::string_view>;

/// Whether the shapes broadcast, whatever their unknown sizes turn out to be.
bool SurelyBroadcast(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return a.rank() == 0 || b.rank() == 0;
  const int shared = std::min(a.rank(), b.rank());
  return std::equal(a.end() - shared, a.end(), b.end() - shared, [](int64_t x, int64_t y) {
    return x == 1 || y == 1 || (x == y && x != Shape::kUnknown);
  });
}

/// Whether the shapes may fail to broadcast without that being an error.
bool MayGiveScalar(const NodeInfo& node) {
  return !node.attr<bool>("incompatible_shape_error") &&
         !SurelyBroadcast(node.input(0).shape, node.input(1).shape);
}

void EqualityShape(const NodeInfo& node, std::span<ValueType> outputs) {
  if (!MayGiveScalar(node)) BroadcastShape(node, outputs);
}

template <typename Compare>
Kernel MakeEquality(const NodeInfo& node) {
  const BinaryLoop loop = BinaryLoopFor<Comparable>(node.input(0).dtype, Compare());
  if (!MayGiveScalar(node)) return BinaryKernel(node, loop);
  return [loop](Context& context) {
    const Tensor& x = context.input(0);
    const Tensor& y = context.input(1);
    if (SurelyBroadcast(x.shape(), y.shape())) return RunBinary(context, loop, x, y);
    context.Allocate<bool>(0, {})[0] = Compare()(0, 1);
  };
}

template <typename Compare>
Op Equality(std::string_view name, std::string_view summary) {
  Op op = ElementwiseOp(2, name, summary, "T: type, incompatible_shape_error: bool = true", true,
                        kCheap, MakeEquality<Compare>);
  op.shape = EqualityShape;
  return op;
}

}  // namespace

void RegisterComparison(Registry& registry) {
  registry.Add(Equality<std::equal_to<>>("Equal", "x == y."));
  registry.Add(Equality<std::not_equal_to<>>("NotEqual", "x != y."));
  registry.Add(Binary<Numeric>("Less", "x < y.", std::less()));
  registry.Add(Binary<Numeric>("LessEqual", "x <= y.", std::less_equal()));
  registry.Add(Binary<Numeric>("Greater", "x > y.", std::greater()));
  registry.Add(Binary<Numeric>("GreaterEqual", "x >= y.", std::greater_equal()));

  registry.Add(Unary<Floating>("IsFinite", "Whether each element is neither infinite nor NaN.",
                               [](auto x) { return std::isfinite(x); }));
  registry.Add(Unary<Floating>("IsInf", "Whether each element is infinite.",
                               [](auto x) { return std::isinf(x); }));
  registry.Add(Unary<Floating>("IsNan", "Whether each element is NaN.",
                               [](auto x) { return std::isnan(x); }));
}

}  // namespace coppice
