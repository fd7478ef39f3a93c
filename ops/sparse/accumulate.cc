#include "ops/sparse/accumulate.h"

#include <algorithm>
#include <limits>

#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

template <Combiner How, typename T>
T Combine(T total, T value) {
  if constexpr (How == Combiner::kSum) return static_cast<T>(Wrapping<T>(total) + value);
  if constexpr (How == Combiner::kProd) return static_cast<T>(Wrapping<T>(total) * value);
  if constexpr (How == Combiner::kMin) return std::min(value, total);
  if constexpr (How == Combiner::kMax) return std::max(value, total);
}

template <Combiner How, typename T>
void CombineRows(const std::byte* data, const Routes& routes, std::byte* totals) {
  const int64_t width = routes.width;
  for (int64_t i = 0; i < std::ssize(routes.targets); ++i) {
    if (routes.targets[i] < 0) continue;
    const int64_t source = routes.sources != nullptr ? routes.sources[i] : routes.first_row + i;
    const T* __restrict in = reinterpret_cast<const T*>(data) + source * width;
    T* __restrict out = reinterpret_cast<T*>(totals) + routes.targets[i] * width;
    if (width == 1) {
      *out = Combine<How>(*out, *in);
    } else {
      for (int64_t j = 0; j < width; ++j) out[j] = Combine<How>(out[j], in[j]);
    }
  }
}

/// Sums and products have the same bits whatever the sign, so those types share their loops.
template <typename T>
using Signless = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::type_identity<T>>::type;

}  // namespace

void StartTotals(Combiner combiner, Tensor& totals, bool finite) {
  if (combiner == Combiner::kSum)
    return void(std::fill_n(totals.mutable_data(), totals.byte_size(), std::byte()));
  Dispatch(Numbers(), totals.dtype(), [&]<typename T>() {
    using Range = std::numeric_limits<T>;
    const bool infinite = Range::has_infinity && !finite;
    T start = 1;
    if (combiner == Combiner::kMin) start = infinite ? Range::infinity() : Range::max();
    if (combiner == Combiner::kMax) start = infinite ? -Range::infinity() : Range::lowest();
    std::fill_n(MutableElementsAs<T>(totals), totals.size(), start);
  });
}

void Accumulate(const RunContext& context, Combiner combiner, const Tensor& data, Routes routes,
                Tensor& totals) {
  const auto combine_rows = Dispatch(Numbers(), data.dtype(), [&]<typename T>() {
    if (combiner == Combiner::kSum) return CombineRows<Combiner::kSum, Signless<T>>;
    if (combiner == Combiner::kProd) return CombineRows<Combiner::kProd, Signless<T>>;
    if (combiner == Combiner::kMin) return CombineRows<Combiner::kMin, T>;
    return CombineRows<Combiner::kMax, T>;
  });
  // A row can be used any number of times, so the work may far exceed the sizes of the tensors.
  const auto stretch = static_cast<size_t>(Context::BlockSize(static_cast<double>(routes.width)));
  for (auto left = routes.targets;; context.CheckInterrupt()) {
    routes.targets = left.first(std::min(stretch, left.size()));
    combine_rows(data.data(), routes, totals.mutable_data());
    if (left.size() <= stretch) return;
    left = left.subspan(stretch);
    routes.first_row += static_cast<int64_t>(stretch);
    if (routes.sources != nullptr) routes.sources += stretch;
  }
}

void CountInto(const RunContext& context, std::span<const int64_t> targets, const Tensor& weights,
               bool binary, Tensor& bins) {
  StartTotals(Combiner::kSum, bins);
  if (!binary && weights.size() > 0)
    return Accumulate(context, Combiner::kSum, weights, {.targets = targets}, bins);
  Dispatch(Floats::And<int32_t, int64_t>(), bins.dtype(), [&]<typename T>() {
    auto* counts = MutableElementsAs<Wrapping<T>>(bins);
    for (const int64_t target : targets) {
      if (target >= 0) counts[target] = binary ? 1 : counts[target] + 1;
    }
  });
}

}  // namespace coppice
