#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "coppice/tensor.h"

namespace coppice {

enum class Layout : uint8_t { kDense, kSparse, kRagged };

/// What is known of a value before a run. A sparse or ragged value has its dense shape here.
struct ValueType {
  DType dtype = DType::kNone;
  Shape shape = Shape::Unknown();
  Layout layout = Layout::kDense;

  bool operator==(const ValueType&) const = default;
};

/// An input or output of a graph: a dense tensor, or a sparse or ragged group of them.
struct COPPICE_API Value {
  Value() = default;
  Value(Tensor dense) : tensor(std::move(dense)) {}

  /// `indices` is int64 [n, rank], `values` is [n] and `dense_shape` is int64 [rank].
  static Value Sparse(Tensor indices, Tensor values, Tensor dense_shape);

  /// `row_splits` holds an int64 vector for each ragged dimension, outermost first.
  static Value Ragged(Tensor values, std::vector<Tensor> row_splits);

  template <Element T>
  std::span<const T> values() const {
    return tensor.values<T>();
  }

  /// The type and the dense shape, with -1 for each ragged dimension. Throws if the parts of a
  /// sparse or ragged value do not fit together.
  ValueType Type() const;

  /// This value with every part keeping its elements alive.
  Value Owning() const;

  bool operator==(const Value&) const = default;

  Layout layout = Layout::kDense;
  /// The dense tensor, or the stored values.
  Tensor tensor;
  /// For a sparse value its indices and dense shape; for a ragged one its row splits.
  std::vector<Tensor> structure;
};

using NamedValues = std::map<std::string, Value, std::less<>>;

COPPICE_API std::string_view ToString(Layout layout);

/// Such as "float32 [-1, 3]" or "sparse string [-1, -1]".
COPPICE_API std::string ToString(const ValueType& type);

}  // namespace coppice
