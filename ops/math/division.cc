#include <cmath>

#include "ops/math/elementwise.h"
#include "ops/math/functors.h"

namespace coppice {
namespace {

constexpr double kDivisionCost = 1;

/// Checks an integer divisor. With -1, the hardware's division can overflow.
template <std::integral T>
bool IsMinusOne(T divisor) {
  Require(divisor != 0, "integer division by zero");
  return std::is_signed_v<T> && divisor == static_cast<T>(-1);
}

constexpr auto kDivide = []<typename T>(T x, T y) -> T {
  if constexpr (std::integral<T>) {
    if (IsMinusOne(y)) return kNegate(x);
  }
  return x / y;
};

constexpr auto kRemainder = []<typename T>(T x, T y) -> T {
  if constexpr (std::integral<T>) {
    return IsMinusOne(y) ? 0 : x % y;
  } else {
    return std::fmod(x, y);
  }
};

/// Whether rounding the quotient toward zero, which left this remainder, rounded it up.
template <typename T>
bool RoundedUp(T remainder, T divisor) {
  return remainder != 0 && (remainder < T{0}) != (divisor < T{0});
}

constexpr auto kTruncateDiv = []<typename T>(T x, T y) -> T {
  if constexpr (std::integral<T>) {
    return kDivide(x, y);
  } else {
    return std::trunc(x / y);
  }
};

constexpr auto kFloorDiv = []<typename T>(T x, T y) -> T {
  if constexpr (std::integral<T>) {
    return kDivide(x, y) - (RoundedUp(kRemainder(x, y), y) ? 1 : 0);
  } else {
    return std::floor(x / y);
  }
};

constexpr auto kFloorMod = []<typename T>(T x, T y) -> T {
  const T remainder = kRemainder(x, y);
  return RoundedUp(remainder, y) ? remainder + y : remainder;
};

constexpr auto kReciprocal = [](auto x) { return 1 / x; };

}  // namespace

void RegisterDivision(Registry& registry) {
  registry.Add(Unary<Floating>("Reciprocal", "1 / x.", kReciprocal));
  registry.Add(Unary<Floating>("Inv", "An older name for Reciprocal.", kReciprocal));

  registry.Add(Binary<Floating>("RealDiv", "x / y.", kDivide));
  registry.Add(Binary<Floating>("DivNoNan", "x / y, or 0 where y is 0.",
                                [](auto x, auto y) { return y == 0 ? 0 : x / y; }));
  registry.Add(Binary<Floating>("Xdivy", "x / y, or 0 where x is 0.",
                                [](auto x, auto y) { return x == 0 ? 0 : x / y; }));
  registry.Add(Binary<Numeric>("Div", "x / y, which for integers rounds toward zero.", kDivide,
                               kDivisionCost));
  registry.Add(
      Binary<Numeric>("TruncateDiv", "x / y, rounded toward zero.", kTruncateDiv, kDivisionCost));
  registry.Add(Binary<Numeric>("FloorDiv", "x / y, rounded down.", kFloorDiv, kDivisionCost));
  registry.Add(Binary<Signed>("TruncateMod", "The remainder of x / y, with the sign of x.",
                              kRemainder, kDivisionCost));
  registry.Add(Binary<Signed>("Mod", "An older name for TruncateMod.", kRemainder, kDivisionCost));
  registry.Add(Binary<Numeric>("FloorMod", "The remainder of x / y, with the sign of y.", kFloorMod,
                               kDivisionCost));
}

}  // namespace coppice
