#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "coppice/tensor.h"

namespace coppice {

/// Names one of a graph's functions.
struct FunctionName {
  std::string name;

  bool operator==(const FunctionName&) const = default;
};

/// The immutable value of a node's attribute. Copies are cheap.
class COPPICE_API Attribute {
 public:
  /// In the order of `Variant`'s alternatives.
  enum class Kind : uint8_t {
    kBool,
    kInt,
    kFloat,
    kString,
    kType,
    kShape,
    kTensor,
    kFunction,
    kInts,
    kFloats,
    kStrings,
    kTypes,
    kShapes,
    kFunctions,
  };
  using Variant =
      std::variant<bool, int64_t, double, std::string, DType, Shape, Tensor, FunctionName,
                   std::vector<int64_t>, std::vector<double>, std::vector<std::string>,
                   std::vector<DType>, std::vector<Shape>, std::vector<FunctionName>>;

  Attribute(bool value);
  Attribute(int64_t value);
  Attribute(int value) : Attribute(int64_t{value}) {}
  Attribute(double value);
  Attribute(std::string value);
  Attribute(const char* value) : Attribute(std::string(value)) {}
  Attribute(DType value);
  Attribute(const Shape& value);
  Attribute(const Tensor& value);
  Attribute(FunctionName value);
  Attribute(std::vector<int64_t> value);
  Attribute(std::vector<double> value);
  Attribute(std::vector<std::string> value);
  Attribute(std::vector<DType> value);
  Attribute(std::vector<Shape> value);
  Attribute(std::vector<FunctionName> value);

  Kind kind() const { return static_cast<Kind>(value_->index()); }
  const Variant& variant() const { return *value_; }

  /// The value, which must be of type `T`.
  template <typename T>
  const T& as() const {
    const T* value = std::get_if<T>(value_.get());
    if (value == nullptr) FailKind();
    return *value;
  }

  /// Floats compare bit for bit.
  bool operator==(const Attribute& other) const;

 private:
  [[noreturn]] void FailKind() const;

  std::shared_ptr<const Variant> value_;
};

using Attributes = std::map<std::string, Attribute, std::less<>>;

/// Such as "int" or "strings".
COPPICE_API std::string_view ToString(Attribute::Kind kind);

}  // namespace coppice
