#include <algorithm>

#include "ops/math/axis.h"
#include "ops/math/functors.h"
#include "ops/math/types.h"

namespace coppice {
namespace {

constexpr double kScanCost = 1;

struct Direction {
  bool exclusive;
  bool reverse;
};

template <typename T, typename Combine>
void ScanSlab(const T* x, T* y, const AlongAxis& sizes, Direction direction, T identity) {
  const int64_t inner = sizes.inner;
  const int64_t step = direction.reverse ? -inner : inner;
  const int64_t lag = direction.exclusive ? step : 0;
  int64_t at = direction.reverse ? (sizes.length - 1) * inner : 0;
  for (int64_t i = at; i < at + inner; ++i) y[i] = direction.exclusive ? identity : x[i];
  for (int64_t k = 1; k < sizes.length; ++k) {
    at += step;
    for (int64_t i = at; i < at + inner; ++i) y[i] = Combine()(y[i - step], x[i - lag]);
  }
}

template <typename Combine, int Identity>
Kernel MakeScan(const NodeInfo& node) {
  const Direction direction{node.attr<bool>("exclusive"), node.attr<bool>("reverse")};
  return [direction](Context& context) {
    const Tensor& x = context.input(0);
    const int axis = AxisOf(context.input(1), x.rank());
    Tensor& y = context.Allocate(0, x.shape());
    if (y.size() == 0) return;
    const AlongAxis sizes = Along(x.shape(), axis);
    const int64_t slab = sizes.length * sizes.inner;
    context.ForEachBlock(
        sizes.outer, Context::BlockSize(kScanCost * static_cast<double>(slab)), [&](Block block) {
          Dispatch(WideNumbers(), x.dtype(), [&]<typename T>() {
            for (int64_t at = block.begin * slab; at < block.end * slab; at += slab)
              ScanSlab<T, Combine>(ElementsAs<T>(x) + at, MutableElementsAs<T>(y) + at, sizes,
                                   direction, Identity);
          });
        });
  };
}

}  // namespace

void RegisterScan(Registry& registry) {
  const auto add = [&](std::string_view name, std::string_view summary,
                       Kernel (*kernel)(const NodeInfo&)) {
    registry.Add({
        .name = name,
        .summary = summary,
        .inputs = "x: T, axis: Tidx",
        .outputs = "out: T",
        .attrs = "exclusive: bool = false, reverse: bool = false, T: numeric, Tidx: index = int32",
        .cost = kScanCost,
        .shape = SameShape,
        .rows = RowsUnlessFirstAxis,
        .kernel = kernel,
        .expand = Widen,
    });
  };
  add("Cumsum", "The running sum along an axis.", MakeScan<decltype(kPlus), 0>);
  add("Cumprod", "The running product along an axis.", MakeScan<decltype(kTimes), 1>);
}

}  // namespace coppice
