#pragma once

#include <cstdint>
#include <string_view>

#include "coppice/dtype.h"
#include "runtime/fail.h"

namespace coppice {

template <typename... Types>
struct TypeList {
  template <typename... More>
  using And = TypeList<Types..., More...>;
};

// Float16 is in none of these: see `HalfAsFloat`.
using Floats = TypeList<float, double>;
using IndexTypes = TypeList<int32_t, int64_t>;
using Integers = IndexTypes::And<int8_t, int16_t, uint8_t, uint16_t, uint32_t, uint64_t>;
using Numbers = Integers::And<float, double>;
using AllTypes = Numbers::And<Float16, bool, std::string_view>;

/// Returns `visit.template operator()<T>()` for the `T` in the list that `dtype` stands for:
///
///     return Dispatch(Floats(), dtype, []<typename T>() -> Kernel { return Sum<T>; });
template <typename First, typename... Rest, typename Visit>
decltype(auto) Dispatch(TypeList<First, Rest...> /*types*/, DType dtype, const Visit& visit) {
  if constexpr (sizeof...(Rest) > 0) {
    if (dtype != kDTypeOf<First>) return Dispatch(TypeList<Rest...>(), dtype, visit);
  } else {
    Require(dtype == kDTypeOf<First>, "the type {} does not belong here", dtype);
  }
  return visit.template operator()<First>();
}

/// An element of which only the size matters. It may stand for any type of that size.
template <size_t Size>
struct [[gnu::may_alias]] Bytes {
  std::array<std::byte, Size> bytes;
};

/// The same for ops that only move elements: `T` is `Bytes<SizeOf(dtype)>`.
template <typename Visit>
decltype(auto) DispatchBySize(DType dtype, const Visit& visit) {
  // clang-format off
  switch (SizeOf(dtype)) {
    case 1: return visit.template operator()<Bytes<1>>();
    case 2: return visit.template operator()<Bytes<2>>();
    case 4: return visit.template operator()<Bytes<4>>();
    case 8: return visit.template operator()<Bytes<8>>();
    default: return visit.template operator()<Bytes<sizeof(std::string_view)>>();
  }
  // clang-format on
}

/// A tensor's elements as the `T` that `DispatchBySize` chose.
template <typename T>
const T* ElementsAs(const Tensor& tensor) {
  return reinterpret_cast<const T*>(tensor.data());
}
template <typename T>
T* MutableElementsAs(Tensor& tensor) {
  return reinterpret_cast<T*>(tensor.mutable_data());
}

}  // namespace coppice
