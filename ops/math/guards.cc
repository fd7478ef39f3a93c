#include <algorithm>
#include <cmath>
#include <string>

#include "ops/common/rules.h"
#include "ops/math/elementwise.h"

namespace coppice {
namespace {

template <typename T>
void Clip(Context& context) {
  const Tensor& input = context.input(0);
  const Tensor& lows = context.input(1);
  const Tensor& highs = context.input(2);
  for (const Tensor* limit : {&lows, &highs}) {
    Require(limit->rank() == 0 || limit->shape() == input.shape(),
            "a limit must be a scalar or have the shape {}, got {}", input.shape(), limit->shape());
  }
  const T* x = input.values<T>().data();
  const T* low = lows.values<T>().data();
  const T* high = highs.values<T>().data();
  T* __restrict y = context.Allocate<T>(0, input.shape()).data();
  const auto clip = [&, count = input.size()](int64_t low_step, int64_t high_step) {
    for (int64_t i = 0; i < count; ++i)
      y[i] = std::max(std::min(x[i], high[i * high_step]), low[i * low_step]);
  };
  if (lows.rank() == 0 && highs.rank() == 0) return clip(0, 0);
  clip(std::min(lows.rank(), 1), std::min(highs.rank(), 1));
}

Kernel MakeClip(const NodeInfo& node) {
  return Dispatch(WideNumbers(), node.input(0).dtype, []<typename T>() { return &Clip<T>; });
}

bool ClipsRowsAlike(const NodeInfo& node) {
  const auto fits = [&](int i) { return node.by_row(i) || node.input(i).shape.rank() == 0; };
  return node.by_row(0) && fits(1) && fits(2);
}

Kernel MakeCheckNumerics(const NodeInfo& node) {
  return [message = node.attr<std::string>("message")](Context& context) {
    const Tensor& tensor = context.input(0);
    Dispatch(Floats(), tensor.dtype(), [&]<typename T>() {
      for (const T x : tensor.values<T>()) {
        if (!std::isfinite(x)) Fail("{}: expected finite numbers, got {}", Quote(message), x);
      }
    });
    context.Forward(0, tensor);
  };
}

}  // namespace

void RegisterGuards(Registry& registry) {
  registry.Add({
      .name = "ClipByValue",
      .summary = "Moves each element into a range.",
      .inputs = "t: T, clip_value_min: T, clip_value_max: T",
      .outputs = "output: T",
      .attrs = "T: numeric",
      .cost = kCheap,
      .shape = SameShape,
      .rows = ClipsRowsAlike,
      .kernel = MakeClip,
      .expand = Widen,
  });
  registry.Add({
      .name = "CheckNumerics",
      .summary = "Passes a tensor on, but fails if it holds NaN or an infinity.",
      .inputs = "tensor: T",
      .outputs = "output: T",
      .attrs = "T: floating, message: string",
      .traits = kForwards,
      .cost = 0.5,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeCheckNumerics,
      .expand = Widen,
  });
}

}  // namespace coppice
