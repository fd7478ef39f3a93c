#include "coppice/attribute.h"

#include <array>
#include <bit>

#include "runtime/fail.h"

namespace coppice {
namespace {

template <typename T>
std::shared_ptr<const Attribute::Variant> Hold(T value) {
  return std::make_shared<const Attribute::Variant>(std::in_place_type<T>, std::move(value));
}

/// Nearly every node has a type or two, so they point into one table and take no memory.
std::shared_ptr<const Attribute::Variant> HoldType(DType dtype) {
  constexpr size_t kCount = static_cast<size_t>(DType::kVariant) + 1;
  // Never destroyed, as a host's static graph may outlive it.
  static const auto* const all = [] {
    auto* types = new std::array<Attribute::Variant, kCount>();
    for (size_t i = 0; i < kCount; ++i) (*types)[i] = static_cast<DType>(i);
    return types;
  }();
  const auto number = static_cast<size_t>(dtype);
  if (number >= kCount) return Hold(dtype);
  return {std::shared_ptr<void>(), &(*all)[number]};
}

bool SameBits(double a, double b) {
  return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
}

}  // namespace

Attribute::Attribute(bool value) : value_(Hold(value)) {}
Attribute::Attribute(int64_t value) : value_(Hold(value)) {}
Attribute::Attribute(double value) : value_(Hold(value)) {}
Attribute::Attribute(std::string value) : value_(Hold(std::move(value))) {}
Attribute::Attribute(DType value) : value_(HoldType(value)) {}
Attribute::Attribute(const Shape& value) : value_(Hold(value)) {}
Attribute::Attribute(const Tensor& value) : value_(Hold(value.Owning())) {}
Attribute::Attribute(FunctionName value) : value_(Hold(std::move(value))) {}
Attribute::Attribute(std::vector<int64_t> value) : value_(Hold(std::move(value))) {}
Attribute::Attribute(std::vector<double> value) : value_(Hold(std::move(value))) {}
Attribute::Attribute(std::vector<std::string> value) : value_(Hold(std::move(value))) {}
Attribute::Attribute(std::vector<DType> value) : value_(Hold(std::move(value))) {}
Attribute::Attribute(std::vector<Shape> value) : value_(Hold(std::move(value))) {}
Attribute::Attribute(std::vector<FunctionName> value) : value_(Hold(std::move(value))) {}

bool Attribute::operator==(const Attribute& other) const {
  if (kind() != other.kind()) return false;
  if (kind() == Kind::kFloat) return SameBits(as<double>(), other.as<double>());
  if (kind() == Kind::kFloats) {
    return std::ranges::equal(as<std::vector<double>>(), other.as<std::vector<double>>(), SameBits);
  }
  return *value_ == *other.value_;
}

void Attribute::FailKind() const { Fail("an attribute of kind {} does not belong here", kind()); }

std::string_view ToString(Attribute::Kind kind) {
  constexpr std::array<std::string_view, 14> kNames = {
      "bool",     "int",  "float",  "string",  "type",  "shape",  "tensor",
      "function", "ints", "floats", "strings", "types", "shapes", "functions"};
  return kNames[static_cast<size_t>(kind)];
}

}  // namespace coppice
