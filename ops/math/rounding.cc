#include <cmath>

#include "ops/math/elementwise.h"

namespace coppice {
namespace {

constexpr auto kNearest = []<typename T>(T x) {
  if constexpr (std::integral<T>) {
    return x;
  } else {
    return std::rint(x);
  }
};

}  // namespace

void RegisterRounding(Registry& registry) {
  registry.Add(Unary<Floating>("Ceil", "Rounds up.", [](auto x) { return std::ceil(x); }));
  registry.Add(Unary<Floating>("Floor", "Rounds down.", [](auto x) { return std::floor(x); }));
  registry.Add(Unary<Floating>("Rint", "Rounds to the nearest integer, and halves to the even one.",
                               kNearest));
  registry.Add(Unary<Signed>("Round", "The same as Rint, but it also accepts integers.", kNearest));
}

}  // namespace coppice
