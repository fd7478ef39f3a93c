#pragma once

#include <cstddef>
#include <span>

#include "coppice/tensor.h"

namespace coppice::forests {

/// The values of leaves, which are either floats or doubles.
class ValueList {
 public:
  ValueList() = default;
  explicit ValueList(Tensor values) : values_(std::move(values)) {}
  /// Zeros.
  ValueList(DType dtype, size_t size) : values_(dtype, {static_cast<int64_t>(size)}) {}

  DType dtype() const { return values_.dtype(); }
  size_t size() const { return values_.size(); }

  /// Calls `visit` with a pointer to the floats or the doubles.
  template <typename Visitor>
  auto Visit(const Visitor& visit) const {
    return dtype() == DType::kFloat32 ? visit(data<float>()) : visit(data<double>());
  }

  double operator[](size_t index) const {
    return Visit([index](const auto* values) -> double { return values[index]; });
  }
  void Set(size_t index, double value) {
    Visit([=]<typename V>(const V* values) {
      const_cast<V*>(values)[index] = static_cast<V>(value);
    });
  }

  template <typename V>
  const V* data() const {
    return reinterpret_cast<const V*>(values_.data());
  }

 private:
  Tensor values_;
};

}  // namespace coppice::forests
