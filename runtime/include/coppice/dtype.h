#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "coppice/export.h"

namespace coppice {

/// The type of a tensor's elements. Resources and variants exist only inside a graph.
enum class DType : uint8_t {
  kNone,
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat16,
  kFloat32,
  kFloat64,
  kString,
  kResource,
  kVariant,
};

/// The `DType` of a C++ type. A string element is a `std::string_view`.
template <typename T>
inline constexpr DType kDTypeOf = DType::kNone;

// clang-format off
template <> inline constexpr DType kDTypeOf<bool> = DType::kBool;
template <> inline constexpr DType kDTypeOf<int8_t> = DType::kInt8;
template <> inline constexpr DType kDTypeOf<int16_t> = DType::kInt16;
template <> inline constexpr DType kDTypeOf<int32_t> = DType::kInt32;
template <> inline constexpr DType kDTypeOf<int64_t> = DType::kInt64;
template <> inline constexpr DType kDTypeOf<uint8_t> = DType::kUInt8;
template <> inline constexpr DType kDTypeOf<uint16_t> = DType::kUInt16;
template <> inline constexpr DType kDTypeOf<uint32_t> = DType::kUInt32;
template <> inline constexpr DType kDTypeOf<uint64_t> = DType::kUInt64;
template <> inline constexpr DType kDTypeOf<float> = DType::kFloat32;
template <> inline constexpr DType kDTypeOf<double> = DType::kFloat64;
template <> inline constexpr DType kDTypeOf<std::string_view> = DType::kString;
#ifdef __FLT16_MAX__
#ifdef __aarch64__
using Float16 = __fp16;  // g++ 12 has no _Float16 there.
#else
using Float16 = _Float16;
#endif
template <> inline constexpr DType kDTypeOf<Float16> = DType::kFloat16;
#endif
// clang-format on

/// A C++ type that a tensor can hold.
template <typename T>
concept Element = kDTypeOf<T> != DType::kNone;

/// The size of one element in bytes.
constexpr size_t SizeOf(DType dtype) {
  constexpr std::array<uint8_t, 16> kSizes = {0,
                                              1,
                                              1,
                                              2,
                                              4,
                                              8,
                                              1,
                                              2,
                                              4,
                                              8,
                                              2,
                                              4,
                                              8,
                                              sizeof(std::string_view),
                                              sizeof(void*),
                                              sizeof(void*)};
  return kSizes[static_cast<size_t>(dtype)];
}

constexpr bool IsInteger(DType dtype) { return dtype >= DType::kInt8 && dtype <= DType::kUInt64; }
constexpr bool IsFloat(DType dtype) { return dtype >= DType::kFloat16 && dtype <= DType::kFloat64; }
constexpr bool IsNumeric(DType dtype) { return IsInteger(dtype) || IsFloat(dtype); }

/// The name that the text form uses, such as "float32".
COPPICE_API std::string_view ToString(DType dtype);

/// The type of that name, if there is one.
COPPICE_API std::optional<DType> ParseDType(std::string_view name);

}  // namespace coppice
