#include <algorithm>
#include <cmath>

#include "ops/math/axis.h"
#include "ops/math/exponentials.h"
#include "ops/math/functors.h"
#include "ops/math/types.h"

namespace coppice {
namespace {

constexpr double kSoftmaxCost = 1;

void ExpInPlace(float* x, int64_t count) { ExpFloats(x, x, count); }
void ExpInPlace(double* x, int64_t count) {
  for (int64_t i = 0; i < count; ++i) x[i] = std::exp(x[i]);
}

/// May pass over NaN, which reaches the whole row through its sum.
template <typename T>
[[gnu::always_inline]] inline T Largest(const T* row, int64_t width) {
  return FoldRun(row + 1, width - 1, row[0], [](T a, T b) { return std::max(a, b); });
}

/// The powers of all rows are taken at once, so narrow rows fill the vectors too.
template <typename T, typename Width>
void SoftmaxRows(const T* __restrict x, T* __restrict y, int64_t rows, Width width,
                 bool logarithm) {
  for (int64_t r = 0; r < rows; ++r) {
    const T largest = Largest(x + r * width, width);
    for (int64_t i = 0; i < width; ++i) y[r * width + i] = x[r * width + i] - largest;
  }
  ExpInPlace(y, rows * width);
  if (logarithm) {
    for (int64_t r = 0; r < rows; ++r, x += width, y += width) {
      const T largest = Largest(x, width);
      const T log_sum = std::log(FoldRun<T>(y, width, 0, kPlus));
      for (int64_t i = 0; i < width; ++i) y[i] = x[i] - largest - log_sum;
    }
    return;
  }
  for (int64_t r = 0; r < rows; ++r, y += width) {
    const T scale = 1 / FoldRun<T>(y, width, 0, kPlus);
    for (int64_t i = 0; i < width; ++i) y[i] *= scale;
  }
}

template <int64_t Width>
constexpr std::integral_constant<int64_t, Width> kFixed;

template <bool Logarithm>
void Softmax(Context& context) {
  const Tensor& logits = context.input(0);
  Require(logits.rank() >= 1, "the logits must not be a scalar");
  Tensor& output = context.Allocate(0, logits.shape());
  if (output.size() == 0) return;
  const int64_t width = logits.shape().back();
  context.ForEachBlock(logits.size() / width,
                       Context::BlockSize(kSoftmaxCost * static_cast<double>(width)),
                       [&](Block block) {
                         Dispatch(Floats(), logits.dtype(), [&]<typename T>() {
                           const T* x = ElementsAs<T>(logits) + block.begin * width;
                           T* y = MutableElementsAs<T>(output) + block.begin * width;
                           const int64_t rows = block.end - block.begin;
                           if constexpr (std::is_same_v<T, float>) {
                             if (width == 2) return SoftmaxRows(x, y, rows, kFixed<2>, Logarithm);
                             if (width == 3) return SoftmaxRows(x, y, rows, kFixed<3>, Logarithm);
                           }
                           SoftmaxRows(x, y, rows, width, Logarithm);
                         });
                       });
}

}  // namespace

void RegisterSoftmax(Registry& registry) {
  const auto add = [&](std::string_view name, std::string_view summary, std::string_view outputs,
                       void (*run)(Context&)) {
    registry.Add({
        .name = name,
        .summary = summary,
        .inputs = "logits: T",
        .outputs = outputs,
        .attrs = "T: floating",
        .cost = kSoftmaxCost,
        .shape = SameShape,
        .rows = RowsUnlessVector,
        .run = run,
        .expand = Widen,
    });
  };
  add("Softmax", "Turns logits into probabilities along the last axis.", "softmax: T",
      Softmax<false>);
  add("LogSoftmax", "The logarithm of Softmax, accurate for small probabilities.", "logsoftmax: T",
      Softmax<true>);
}

}  // namespace coppice
