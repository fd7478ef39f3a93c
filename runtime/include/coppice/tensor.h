#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "coppice/dtype.h"
#include "coppice/shape.h"

namespace coppice {

/// A dense, row-major array. Copies share their elements.
///
/// A tensor either keeps its elements alive, strings' bytes included, or borrows them.
class COPPICE_API Tensor {
 public:
  /// An empty vector of no type.
  Tensor() = default;

  /// Zeros, or empty strings.
  Tensor(DType dtype, const Shape& shape);

  template <Element T>
  static Tensor Scalar(T value) {
    return Borrow(kDTypeOf<T>, {}, &value).Owning();
  }
  static Tensor Scalar(const char* text) { return Scalar(std::string_view(text)); }
  static Tensor Scalar(const std::string& text) { return Scalar(std::string_view(text)); }

  /// A copy of a container of numbers, bools or strings, in the given shape or as a vector.
  template <typename Container>
  static Tensor Of(const Container& values, const Shape& shape) {
    using Given = std::remove_cvref_t<typename Container::value_type>;
    using T = std::conditional_t<Element<Given>, Given, std::string_view>;
    Tensor tensor(kDTypeOf<T>, shape);
    tensor.CheckSize(std::ssize(values));
    std::copy(std::begin(values), std::end(values), tensor.mutable_values<T>().begin());
    if constexpr (std::is_same_v<T, std::string_view>) return tensor.Copy();
    return tensor;
  }
  template <typename Container>
  static Tensor Of(const Container& values) {
    return Of(values, {std::ssize(values)});
  }
  template <typename T>
  static Tensor Of(std::initializer_list<T> values, const Shape& shape) {
    return Of<std::initializer_list<T>>(values, shape);
  }
  template <typename T>
  static Tensor Of(std::initializer_list<T> values) {
    return Of(values, {std::ssize(values)});
  }

  /// A view of the caller's elements, which must be aligned for their type and must outlive it
  /// unless `owner` keeps them alive.
  static Tensor Borrow(DType dtype, const Shape& shape, const void* data,
                       std::shared_ptr<const void> owner = nullptr) {
    Tensor tensor;
    tensor.dtype_ = dtype;
    tensor.Point(data, shape);
    tensor.owner_ = std::move(owner);
    return tensor;
  }

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int rank() const { return shape_.rank(); }
  int64_t dim(int axis) const { return shape_[axis]; }
  int64_t size() const { return size_; }
  size_t byte_size() const { return static_cast<size_t>(size_) * SizeOf(dtype_); }
  const std::byte* data() const { return data_; }

  /// The elements. Throws if they are not of type `T`.
  template <Element T>
  std::span<const T> values() const {
    if (dtype_ != kDTypeOf<T>) FailType(kDTypeOf<T>);
    return {reinterpret_cast<const T*>(data_), static_cast<size_t>(size_)};
  }

  /// The only element. Throws if there are more or none.
  template <Element T>
  T item() const {
    if (size_ != 1) FailNotOne();
    return values<T>()[0];
  }

  /// For filling a tensor that the caller has just made. A string written here is only borrowed.
  std::byte* mutable_data() { return const_cast<std::byte*>(data_); }
  template <Element T>
  std::span<T> mutable_values() {
    return {const_cast<T*>(values<T>().data()), static_cast<size_t>(size_)};
  }

  /// The same elements in another shape.
  Tensor Reshaped(const Shape& shape) const;

  /// Rows `begin` to `end` of the first dimension, sharing the elements.
  Tensor Rows(int64_t begin, int64_t end) const;

  /// A tensor with elements of its own.
  Tensor Copy() const;

  /// This tensor if it keeps its elements alive, and otherwise a copy.
  Tensor Owning() const { return owner_ ? *this : Copy(); }

  /// Whether type, shape and elements are the same, bit for bit.
  bool operator==(const Tensor& other) const;

 private:
  friend class Workspace;

  void Point(const void* data, const Shape& shape) {
    const int64_t size = shape.elements();
    if (size < 0) FailShape(shape);
    size_ = size;
    shape_ = shape;
    data_ = static_cast<const std::byte*>(data);
  }
  void CheckSize(int64_t given) const;
  [[noreturn]] void FailType(DType wanted) const;
  [[noreturn]] void FailNotOne() const;
  [[noreturn]] static void FailShape(const Shape& shape);

  const std::byte* data_ = nullptr;
  int64_t size_ = 0;
  DType dtype_ = DType::kNone;
  Shape shape_ = {0};
  std::shared_ptr<const void> owner_;
};

}  // namespace coppice
