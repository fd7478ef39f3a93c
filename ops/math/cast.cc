#include <bit>
#include <cmath>
#include <limits>

#include "ops/common/rules.h"
#include "ops/math/elementwise.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

using Castable = Numbers::And<Float16, bool>;

template <typename T>
constexpr int kDigits = std::numeric_limits<T>::digits;
template <>
constexpr int kDigits<Float16> = 11;

/// Out of range, C++ leaves the result open. This is what TensorFlow gives on x86.
template <typename To, typename From>
To FloatToInteger(From x) {
  using Via = std::conditional_t<(kDigits<To> > 31), int64_t, int32_t>;
  constexpr Via kLowest = std::numeric_limits<Via>::min();
  constexpr From kLimit = -static_cast<From>(kLowest);
  if constexpr (std::is_same_v<To, uint64_t>) {
    if (x >= kLimit) return x < 2 * kLimit ? static_cast<To>(x) : 0;
  }
  const From in_range = x > -kLimit && x < kLimit ? x : -kLimit;
  return static_cast<To>(static_cast<Via>(in_range));
}

template <typename To>
struct Convert {
  template <typename From>
  To operator()(From x) const {
    if constexpr (std::is_same_v<From, Float16>) {
      return (*this)(static_cast<float>(x));
    } else if constexpr (std::floating_point<From> && IsInteger(kDTypeOf<To>)) {
      return FloatToInteger<To>(x);
    } else {
      return static_cast<To>(x);
    }
  }
};

/// Drops the digits that a narrower float lacks, instead of rounding.
template <typename To>
struct Truncate {
  template <typename From>
  To operator()(From x) const {
    using Bits = std::conditional_t<sizeof(From) == 8, uint64_t, uint32_t>;
    constexpr Bits kKept = ~Bits{0} << (kDigits<From> - kDigits<To>);
    return static_cast<To>(std::isnan(x) ? x : std::bit_cast<From>(std::bit_cast<Bits>(x) & kKept));
  }
};

UnaryLoop CastLoop(DType from, DType to, bool truncate) {
  if (truncate && from == DType::kFloat64 && to == DType::kFloat32)
    return MapUnary<double, Truncate<float>>;
  if (truncate && from == DType::kFloat64 && to == DType::kFloat16)
    return MapUnary<double, Truncate<Float16>>;
  if (truncate && from == DType::kFloat32 && to == DType::kFloat16)
    return MapUnary<float, Truncate<Float16>>;
  return Dispatch(Castable(), from, [to]<typename From>() {
    return Dispatch(Castable(), to, []<typename To>() -> UnaryLoop {
      // Between integers, only the width of the result matters.
      if constexpr (std::integral<From> && std::signed_integral<To>) {
        return MapUnary<From, Convert<std::make_unsigned_t<To>>>;
      } else {
        return MapUnary<From, Convert<To>>;
      }
    });
  });
}

Kernel MakeCast(const NodeInfo& node) {
  return UnaryKernel(
      node, CastLoop(node.input(0).dtype, node.output(0).dtype, node.attr<bool>("Truncate")));
}

void CastShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const DType from = node.input(0).dtype;
  const DType to = outputs[0].dtype;
  Require((from == DType::kString) == (to == DType::kString),
          "cannot cast {} to {}; AsString and StringToNumber convert text", from, to);
  SameShape(node, outputs);
}

Replacement DropIfSameType(Rewriter& /*rewriter*/, const NodeInfo& node) {
  if (node.input(0).dtype != node.output(0).dtype) return std::nullopt;
  return InputsOf(node);
}

}  // namespace

void RegisterCast(Registry& registry) {
  registry.Add({
      .name = "Cast",
      .summary = "Converts each element to another type; a float becomes an integer by losing its "
                 "fraction.",
      .inputs = "x: SrcT",
      .outputs = "y: DstT",
      .attrs = "SrcT: type, DstT: type, Truncate: bool = false",
      .cost = kCheap,
      .shape = CastShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeCast,
      .expand = DropIfSameType,
  });
}

}  // namespace coppice
