#include <algorithm>
#include <functional>

#include "ops/math/elementwise.h"
#include "ops/math/functors.h"

namespace coppice {
namespace {

/// A shift depends on the width of its type, so it cannot compute in a wider one.
struct Shiftable : Integer {
  using Types = Integers;
};

template <typename T>
int Places(T count) {
  return static_cast<int>(std::clamp<T>(count, 0, sizeof(T) * 8 - 1));
}

constexpr auto kLeftShift = []<typename T>(T x, T y) -> T { return Wrapping(x) << Places(y); };
constexpr auto kRightShift = []<typename T>(T x, T y) -> T { return x >> Places(y); };

}  // namespace

void RegisterLogic(Registry& registry) {
  registry.Add(Unary<Logical>("LogicalNot", "Whether x is false.", std::logical_not()));
  registry.Add(Binary<Logical>("LogicalAnd", "Whether both x and y are true.", kBoth));
  registry.Add(Binary<Logical>("LogicalOr", "Whether x or y is true.", kEither));

  registry.Add(Unary<Integer>("Invert", "Flips every bit.", std::bit_not()));
  registry.Add(Binary<Integer>("BitwiseAnd", "The bits that both x and y have.", std::bit_and()));
  registry.Add(Binary<Integer>("BitwiseOr", "The bits that x or y has.", std::bit_or()));
  registry.Add(Binary<Integer>("BitwiseXor", "The bits in which x and y differ.", std::bit_xor()));
  for (Op shift :
       {Binary<Shiftable>("LeftShift", "x << y, with y kept below the type's width.", kLeftShift),
        Binary<Shiftable>("RightShift", "x >> y, with y kept below the type's width.",
                          kRightShift)}) {
    shift.expand = nullptr;
    registry.Add(shift);
  }
}

}  // namespace coppice
