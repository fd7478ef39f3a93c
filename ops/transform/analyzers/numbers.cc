#include "ops/transform/analyzers/numbers.h"

#include <algorithm>
#include <limits>

#include "runtime/values/dispatch.h"

namespace coppice::transform {
namespace {

template <typename Types, typename Number>
void Read(const Tensor& tensor, int64_t first, int64_t stride, std::span<Number> out) {
  Dispatch(Types(), tensor.dtype(), [&]<typename T>() {
    const T* in = tensor.values<T>().data() + first;
    for (int64_t i = 0; i < std::ssize(out); ++i) out[i] = static_cast<Number>(in[i * stride]);
  });
}

template <typename T, typename Number>
T Narrow(Number number) {
  if constexpr (std::is_integral_v<T>) {
    using Range = std::numeric_limits<T>;
    if (number >= static_cast<Number>(Range::max())) return Range::max();
    if (number <= static_cast<Number>(Range::min())) return Range::min();
    if (IsNan(number)) return 0;
  }
  return static_cast<T>(number);
}

template <typename Types, typename Number>
Tensor Write(std::span<const Number> numbers, DType dtype, const Shape& shape) {
  Tensor tensor(dtype, {std::ssize(numbers)});
  Dispatch(Types(), dtype, [&]<typename T>() {
    std::ranges::transform(numbers, tensor.mutable_values<T>().begin(), Narrow<T, Number>);
  });
  return tensor.Reshaped(shape);
}

}  // namespace

void ReadNumbers(const Tensor& tensor, int64_t first, int64_t stride, std::span<float> out) {
  Read<Numbers::And<Float16>>(tensor, first, stride, out);
}

void ReadNumbers(const Tensor& tensor, int64_t first, int64_t stride, std::span<double> out) {
  Read<Numbers::And<Float16>>(tensor, first, stride, out);
}

void ReadNumbers(const Tensor& tensor, int64_t first, int64_t stride, std::span<Int128> out) {
  Read<Integers>(tensor, first, stride, out);
}

Tensor TensorOf(std::span<const double> numbers, DType dtype, const Shape& shape) {
  return Write<Numbers::And<Float16>>(numbers, dtype, shape);
}

Tensor TensorOf(std::span<const Int128> numbers, DType dtype, const Shape& shape) {
  return Write<Integers>(numbers, dtype, shape);
}

Int128 LargestOf(DType dtype) {
  return Dispatch(Integers(), dtype,
                  []<typename T>() -> Int128 { return std::numeric_limits<T>::max(); });
}

}  // namespace coppice::transform
