#include "runtime/values/elements.h"

#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <cmath>

#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

template <typename T>
size_t WriteDigits(std::array<char, 32>& digits, T number) {
  if constexpr (std::is_floating_point_v<T>) {
    // In this range fmt gives the same text, and sooner.
    if (1e-3 <= std::abs(number) && std::abs(number) < 1e5)
      return fmt::format_to(digits.data(), FMT_COMPILE("{}"), number) - digits.data();
  }
  return std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data();
}

}  // namespace

void AppendNumber(std::string& out, const Tensor& tensor, int64_t position) {
  Dispatch(Numbers::And<Float16>(), tensor.dtype(), [&]<typename T>() {
    const std::conditional_t<std::is_same_v<T, Float16>, float, T> number =
        tensor.values<T>()[position];
    if (!std::isfinite(number)) {
      out += std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
      return;
    }
    std::array<char, 32> digits;
    out.append(digits.data(), WriteDigits(digits, number));
  });
}

double NumberAt(const Tensor& tensor, int64_t position) {
  return Dispatch(Numbers::And<Float16, bool>(), tensor.dtype(),
                  [&]<typename T>() { return static_cast<double>(tensor.values<T>()[position]); });
}

std::string TextAt(const Tensor& tensor, int64_t position) {
  if (tensor.dtype() == DType::kString)
    return std::string(tensor.values<std::string_view>()[position]);
  if (tensor.dtype() == DType::kBool) return tensor.values<bool>()[position] ? "true" : "false";
  std::string text;
  AppendNumber(text, tensor, position);
  return text;
}

}  // namespace coppice
