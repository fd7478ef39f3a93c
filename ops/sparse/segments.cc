#include "ops/sparse/segments.h"

#include <algorithm>
#include <cmath>

#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

template <typename T>
void DivideTotals(const Routes& routes, Divisor divisor, T* totals) {
  const auto ids = routes.targets;
  for (size_t begin = 0, end = 0; begin < ids.size(); begin = end) {
    while (end < ids.size() && ids[end] == ids[begin]) ++end;
    const auto count = static_cast<int64_t>(end - begin);
    if (count == 1) continue;
    const std::span row(totals + ids[begin] * routes.width, routes.width);
    if constexpr (std::is_integral_v<T>) {
      for (T& total : row) total = static_cast<T>(total / count);
    } else {
      const auto by = static_cast<T>(divisor == Divisor::kCount ? count : std::sqrt(count));
      for (T& total : row) total /= by;
    }
  }
}

void ZeroEmptySegments(std::span<const int64_t> ids, Tensor& totals) {
  const size_t row_bytes = totals.byte_size() / totals.dim(0);
  int64_t next = 0;
  for (const int64_t id : ids) {
    if (id > next)
      std::fill_n(totals.mutable_data() + next * row_bytes, (id - next) * row_bytes, std::byte());
    next = id + 1;
  }
}

}  // namespace

void ReduceSegments(Context& context, Combiner combiner, Divisor divisor,
                    std::span<const int64_t> ids, const int64_t* sources, int64_t segments) {
  const Tensor& data = context.input(0);
  Tensor& totals = context.Allocate(0, data.shape().With(0, segments));
  if (totals.size() == 0) return;
  const int64_t width = totals.size() / segments;
  StartTotals(combiner, totals);
  if (combiner == Combiner::kMin || combiner == Combiner::kMax) ZeroEmptySegments(ids, totals);

  // A block takes the segments that start within it, whole.
  const auto next_start = [&](int64_t at) -> int64_t {
    if (at == 0 || at == std::ssize(ids)) return at;
    return std::upper_bound(ids.begin() + at, ids.end(), ids[at - 1]) - ids.begin();
  };
  const int64_t block_size = Context::BlockSize(2 + 0.25 * static_cast<double>(width));
  context.ForEachBlock(std::ssize(ids), block_size, [&](Block block) {
    const int64_t begin = next_start(block.begin);
    const Routes routes{ids.subspan(begin, next_start(block.end) - begin),
                        sources == nullptr ? nullptr : sources + begin, width, begin};
    Accumulate(context, combiner, data, routes, totals);
    if (divisor == Divisor::kNone) return;
    Dispatch(Numbers(), data.dtype(),
             [&]<typename T>() { DivideTotals(routes, divisor, MutableElementsAs<T>(totals)); });
  });
}

}  // namespace coppice
