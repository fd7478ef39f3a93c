#include "coppice/value.h"

#include "runtime/fail.h"

namespace coppice {
namespace {

Shape SparseShape(const Value& value) {
  Require(value.structure.size() == 2, "a sparse value needs indices and a dense shape");
  const Tensor& indices = value.structure[0];
  const Tensor& dense_shape = value.structure[1];
  Require(value.tensor.rank() == 1 && dense_shape.rank() == 1 &&
              indices.shape() == Shape{value.tensor.size(), dense_shape.size()},
          "sparse indices {} do not fit values {} and a dense shape of {} sizes", indices.shape(),
          value.tensor.shape(), dense_shape.size());
  const Shape shape(dense_shape.values<int64_t>());
  for (const int64_t size : shape) Require(size >= 0, "the dense shape {} is negative", shape);
  int axis = 0;
  for (const int64_t index : indices.values<int64_t>()) {
    Require(0 <= index && index < shape[axis], "the sparse index {} is outside dimension {} of {}",
            index, axis, shape);
    if (++axis == shape.rank()) axis = 0;
  }
  return shape;
}

Shape RaggedShape(const Value& value) {
  Require(!value.structure.empty(), "a ragged value needs row splits");
  Require(value.tensor.rank() >= 1, "ragged values cannot be a scalar");
  Shape shape = value.tensor.shape().From(1);
  int64_t items = value.tensor.dim(0);
  for (auto level = value.structure.rbegin(); level != value.structure.rend(); ++level) {
    const auto splits = level->values<int64_t>();
    Require(level->rank() == 1 && !splits.empty() && splits.front() == 0 &&
                splits.back() == items && std::ranges::is_sorted(splits),
            "row splits must be a vector that rises from 0 to {}", items);
    items = level->size() - 1;
    shape = shape.WithInserted(0, Shape::kUnknown);
  }
  return shape.WithInserted(0, items);
}

}  // namespace

Value Value::Sparse(Tensor indices, Tensor values, Tensor dense_shape) {
  Value value(std::move(values));
  value.layout = Layout::kSparse;
  value.structure = {std::move(indices), std::move(dense_shape)};
  return value;
}

Value Value::Ragged(Tensor values, std::vector<Tensor> row_splits) {
  Value value(std::move(values));
  value.layout = Layout::kRagged;
  value.structure = std::move(row_splits);
  return value;
}

ValueType Value::Type() const {
  if (layout == Layout::kDense) return {tensor.dtype(), tensor.shape()};
  return {tensor.dtype(), layout == Layout::kSparse ? SparseShape(*this) : RaggedShape(*this),
          layout};
}

Value Value::Owning() const {
  Value owning(tensor.Owning());
  owning.layout = layout;
  for (const Tensor& part : structure) owning.structure.push_back(part.Owning());
  return owning;
}

std::string_view ToString(Layout layout) {
  constexpr std::array<std::string_view, 3> kNames = {"dense", "sparse", "ragged"};
  return kNames[static_cast<size_t>(layout)];
}

std::string ToString(const ValueType& type) {
  const std::string dense = fmt::format("{} {}", type.dtype, type.shape);
  return type.layout == Layout::kDense ? dense : fmt::format("{} {}", type.layout, dense);
}

}  // namespace coppice
