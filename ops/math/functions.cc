#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "ops/math/elementwise.h"
#include "ops/math/exponentials.h"

namespace coppice {
namespace {

/// `std::lgamma` writes the sign to a global.
constexpr auto kLgamma = []<typename T>(T x) -> T {
  int sign = 0;
  return lgamma_r(x, &sign);
};

/// Abramowitz and Stegun's formula 26.2.22 is within 0.003, and each of Halley's steps then triples
/// the digits.
double NormalQuantile(double p) {
  using std::numbers::inv_sqrtpi;
  using std::numbers::sqrt2;
  const double tail = std::min(p, 1 - p);
  if (tail == 0) return std::copysign(std::numeric_limits<double>::infinity(), p - 0.5);
  if (tail == 0.5) return 0;
  const double t = std::sqrt(-2 * std::log(tail));
  double x = (2.30753 + 0.27061 * t) / (1 + (0.99229 + 0.04481 * t) * t) - t;
  for (int step = 0; step < 3; ++step) {
    const double density = std::exp(-x * x / 2) * inv_sqrtpi / sqrt2;
    if (density < std::numeric_limits<double>::min()) break;
    const double change = (std::erfc(-x / sqrt2) / 2 - tail) / density;
    x -= change / (1 + x * change / 2);
  }
  return p < 0.5 ? x : -x;
}

}  // namespace

void RegisterFunctions(Registry& registry) {
  const auto add = [&](std::string_view name, std::string_view summary, auto functor) {
    registry.Add(Unary<Floating>(name, summary, functor, kCostly));
  };
  add("Acos", "The arc cosine of each element.", [](auto x) { return std::acos(x); });
  add("Acosh", "The inverse hyperbolic cosine of each element.",
      [](auto x) { return std::acosh(x); });
  add("Asin", "The arc sine of each element.", [](auto x) { return std::asin(x); });
  add("Asinh", "The inverse hyperbolic sine of each element.",
      [](auto x) { return std::asinh(x); });
  add("Atan", "The arc tangent of each element.", [](auto x) { return std::atan(x); });
  add("Atanh", "The inverse hyperbolic tangent of each element.",
      [](auto x) { return std::atanh(x); });
  add("Cos", "The cosine of each element.", [](auto x) { return std::cos(x); });
  add("Cosh", "The hyperbolic cosine of each element.", [](auto x) { return std::cosh(x); });
  add("Erf", "The error function of each element.", [](auto x) { return std::erf(x); });
  add("Erfc", "1 - erf(x), accurate for large x.", [](auto x) { return std::erfc(x); });
  add("Expm1", "exp(x) - 1, accurate for small x.", [](auto x) { return std::expm1(x); });
  add("Log", "The natural logarithm of each element.", [](auto x) { return std::log(x); });
  add("Log1p", "log(1 + x), accurate for small x.", [](auto x) { return std::log1p(x); });
  add("Ndtri", "The probit: the standard normal quantile of each probability.",
      []<typename T>(T p) { return static_cast<T>(NormalQuantile(p)); });
  add("Sin", "The sine of each element.", [](auto x) { return std::sin(x); });
  add("Sinh", "The hyperbolic sine of each element.", [](auto x) { return std::sinh(x); });
  add("Tan", "The tangent of each element.", [](auto x) { return std::tan(x); });
  add("Lgamma", "The logarithm of the gamma function's magnitude.", kLgamma);

  registry.Add(Unary<Floating, ExpFloats>(
      "Exp", "e to the power of each element.", [](auto x) { return std::exp(x); },
      kExponentialCost));
  registry.Add(Unary<Floating, TanhFloats>(
      "Tanh", "The hyperbolic tangent of each element.", [](auto x) { return std::tanh(x); },
      kExponentialCost));

  registry.Add(Binary<Floating>(
      "Xlogy", "x * log(y), or 0 where x is 0.",
      [](auto x, auto y) { return x == 0 ? 0 : x * std::log(y); }, kCostly));
  registry.Add(Binary<Floating>(
      "Xlog1py", "x * log(1 + y), or 0 where x is 0.",
      [](auto x, auto y) { return x == 0 ? 0 : x * std::log1p(y); }, kCostly));
  Op atan2 = Binary<Floating>(
      "Atan2", "The angle of the point (x, y), from -pi to pi.",
      [](auto y, auto x) { return std::atan2(y, x); }, kCostly);
  atan2.inputs = "y: T, x: T";
  registry.Add(atan2);
}

}  // namespace coppice
