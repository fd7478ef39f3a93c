#include "ops/array/sizes.h"

#include <utility>

#include "ops/array/trace.h"

namespace coppice {

Shape IndexList::ToShape(std::string_view what) const {
  Shape shape;
  for (const int64_t size : *this) {
    Require(size >= 0 || size == kNotKnown, "{} cannot be negative, got {}", what, size);
    shape.push_back(std::max(size, Shape::kUnknown));
  }
  return shape;
}

std::optional<IndexList> KnownIndices(const NodeInfo& node, int input) {
  const auto traced = TraceIndices(ProgramOf(node), InputsOf(node)[input]);
  if (!traced) return std::nullopt;
  IndexList list;
  for (const TracedIndex& index : *traced) list.push_back(index.value);
  return list;
}

std::optional<int64_t> KnownIndex(const NodeInfo& node, int input) {
  const Tensor* value = node.constant(input);
  if (value == nullptr || value->size() != 1) return std::nullopt;
  return IndexAt(*value, 0);
}

void SetIndices(Tensor& tensor, std::span<const int64_t> values) {
  if (tensor.dtype() == DType::kInt64) {
    std::ranges::copy(values, tensor.mutable_values<int64_t>().begin());
    return;
  }
  int32_t* out = tensor.mutable_values<int32_t>().data();
  for (const int64_t value : values) {
    Require(std::in_range<int32_t>(value), "{} does not fit in an int32", value);
    *out++ = static_cast<int32_t>(value);
  }
}

void FailSizeOverflow() { Fail(ErrorCode::kLimit, "the result has too many elements"); }

Shape UnknownSizes(int rank) {
  Shape shape = rank < 0 ? Shape::Unknown() : Shape();
  for (int axis = 0; axis < rank; ++axis) shape.push_back(Shape::kUnknown);
  return shape;
}

}  // namespace coppice
