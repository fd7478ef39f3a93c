#include <cmath>

#include "ops/array/sizes.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

template <typename T>
int64_t RangeLength(T start, T limit, T delta) {
  Require(delta != 0, "delta cannot be 0");
  Require(delta > 0 ? start <= limit : start >= limit, "steps of {} do not lead from {} to {}",
          delta, start, limit);
  constexpr int64_t kLongest = int64_t{1} << 62;
  if constexpr (std::is_integral_v<T>) {
    const auto distance = [](int64_t a, int64_t b) {
      return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
    };
    if (start == limit) return 0;
    const uint64_t steps = (distance(start, limit) - 1) / distance(delta, 0);
    if (steps >= kLongest) FailSizeOverflow();
    return static_cast<int64_t>(steps) + 1;
  } else {
    const T length = std::ceil(std::abs((limit - start) / delta));
    if (!(length < static_cast<T>(kLongest))) FailSizeOverflow();
    return static_cast<int64_t>(length);
  }
}

template <typename T>
void Range(Context& context) {
  const T start = context.input(0).item<T>();
  const T delta = context.input(2).item<T>();
  const auto out = context.Allocate<T>(0, {RangeLength(start, context.input(1).item<T>(), delta)});
  // Floats round as in TensorFlow only if the steps are added one by one.
  for (size_t i = 0; i < out.size(); ++i) out[i] = i == 0 ? start : out[i - 1] + delta;
}

Kernel MakeRange(const NodeInfo& node) {
  return Dispatch(IndexTypes::And<float, double>(), node.output(0).dtype,
                  []<typename T>() { return &Range<T>; });
}

template <typename T>
void LinSpace(Context& context) {
  const T start = context.input(0).item<T>();
  const T stop = context.input(1).item<T>();
  const int64_t count = ScalarIndex(context.input(2), "num");
  Require(count > 0, "num must be positive, got {}", count);
  const auto out = context.Allocate<T>(0, {count});
  out.back() = stop;
  out.front() = start;
  for (int64_t i = 1; i < count - 1; ++i)
    out[i] = start + (stop - start) / static_cast<T>(count - 1) * static_cast<T>(i);
}

Kernel MakeLinSpace(const NodeInfo& node) {
  return Dispatch(Floats(), node.output(0).dtype, []<typename T>() { return &LinSpace<T>; });
}

void VectorFromScalars(const NodeInfo& node, std::span<ValueType> outputs) {
  for (int i = 0; i < node.input_count(); ++i) RequireRank(node.input(i).shape, 0, "each input");
  outputs[0].shape = {Shape::kUnknown};
}

}  // namespace

void RegisterSequence(Registry& registry) {
  registry.Add({
      .name = "Range",
      .summary = "Counts from start in steps of delta, and stops short of limit.",
      .inputs = "start: Tidx, limit: Tidx, delta: Tidx",
      .outputs = "output: Tidx",
      .attrs = "Tidx: index | float32 | float64 = int32",
      .shape = VectorFromScalars,
      .kernel = MakeRange,
  });
  registry.Add({
      .name = "LinSpace",
      .summary = "Gives num evenly spaced numbers from start to stop, both included.",
      .inputs = "start: T, stop: T, num: Tidx",
      .outputs = "output: T",
      .attrs = "T: float32 | float64, Tidx: index = int32",
      .shape = VectorFromScalars,
      .kernel = MakeLinSpace,
  });
}

}  // namespace coppice
