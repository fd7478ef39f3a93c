#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "coppice/op.h"
#include "ops/math/types.h"

namespace coppice {

// An element-wise op is a functor. For each type it becomes one loop over consecutive elements;
// broadcasting and threads are left to a driver that knows no types.

using UnaryLoop = void (*)(const void* x, void* y, int64_t count);
using BinaryLoop = void (*)(const void* x, const void* y, void* z, int64_t count);

template <typename T, typename Functor>
void MapUnary(const void* __restrict x, void* __restrict y, int64_t count) {
  using Result = std::invoke_result_t<Functor, T>;
  for (int64_t i = 0; i < count; ++i)
    static_cast<Result*>(y)[i] = Functor()(static_cast<const T*>(x)[i]);
}

template <typename T, typename Functor>
void MapBinary(const void* __restrict x, const void* __restrict y, void* __restrict z,
               int64_t count) {
  using Result = std::invoke_result_t<Functor, T, T>;
  for (int64_t i = 0; i < count; ++i)
    static_cast<Result*>(z)[i] =
        Functor()(static_cast<const T*>(x)[i], static_cast<const T*>(y)[i]);
}

template <typename Types, typename Functor>
BinaryLoop BinaryLoopFor(DType dtype, Functor /*functor*/) {
  return Dispatch(Types(), dtype, []<typename T>() { return &MapBinary<T, Functor>; });
}

/// Rough nanoseconds for an element: of a few instructions, and of a call to the C library.
inline constexpr double kCheap = 0.2;
inline constexpr double kCostly = 8;

/// Fills output 0 from `x` and `y`, which it broadcasts.
void RunBinary(Context& context, BinaryLoop loop, const Tensor& x, const Tensor& y,
               int64_t block_size = Context::BlockSize(kCheap));

Kernel UnaryKernel(const NodeInfo& node, UnaryLoop loop);
Kernel BinaryKernel(const NodeInfo& node, BinaryLoop loop);

/// What the declarations of element-wise ops have in common.
Op ElementwiseOp(int arity, std::string_view name, std::string_view summary, std::string_view attrs,
                 bool gives_bool, double cost, Kernel (*kernel)(const NodeInfo&));

/// The op `y = functor(x)`. `FloatLoop` stands in for the functor on float32.
template <typename Domain, UnaryLoop FloatLoop = nullptr, typename Functor>
Op Unary(std::string_view name, std::string_view summary, Functor /*functor*/,
         double cost = kCheap) {
  constexpr bool kGivesBool = std::is_same_v<std::invoke_result_t<Functor, First<Domain>>, bool>;
  return ElementwiseOp(
      1, name, summary, Domain::kAttrs, kGivesBool, cost, [](const NodeInfo& node) {
        const auto loop_for = []<typename T>() -> UnaryLoop {
          using Given = std::integral_constant<UnaryLoop, FloatLoop>;
          using None = std::integral_constant<UnaryLoop, nullptr>;
          if constexpr (std::is_same_v<T, float> && !std::is_same_v<Given, None>) {
            return FloatLoop;
          } else {
            return MapUnary<T, Functor>;
          }
        };
        return UnaryKernel(node, Dispatch(typename Domain::Types(), node.input(0).dtype, loop_for));
      });
}

/// The op `z = functor(x, y)`.
template <typename Domain, typename Functor>
Op Binary(std::string_view name, std::string_view summary, Functor /*functor*/,
          double cost = kCheap) {
  using T = First<Domain>;
  constexpr bool kGivesBool = std::is_same_v<std::invoke_result_t<Functor, T, T>, bool>;
  return ElementwiseOp(
      2, name, summary, Domain::kAttrs, kGivesBool, cost, [](const NodeInfo& node) {
        return BinaryKernel(node,
                            BinaryLoopFor<typename Domain::Types>(node.input(0).dtype, Functor()));
      });
}

}  // namespace coppice
