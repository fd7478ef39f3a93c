#include "ops/control/tensor_list.h"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>

#include "runtime/fail.h"

namespace coppice {
namespace {

constexpr int kBitsPerLevel = 3;
constexpr int kChildren = 1 << kBitsPerLevel;
constexpr int64_t kLongestList = std::numeric_limits<int32_t>::max();

int ChildOf(int64_t index, int level) {
  return static_cast<int>(index >> (level * kBitsPerLevel)) % kChildren;
}
int64_t Capacity(int height) { return int64_t{1} << (height * kBitsPerLevel); }

/// Memory that lasts the run, aligned for any element.
void* Lasting(const RunContext& context, size_t size) {
  constexpr size_t kAlignment = alignof(int64_t);
  size_t space = size + kAlignment - 1;
  void* memory = context.AllocateText(static_cast<int64_t>(space));
  return std::align(kAlignment, size, memory, space);
}

template <typename T>
T* LastingCopy(const RunContext& context, const T& value) {
  static_assert(std::is_trivially_destructible_v<T>);
  return new (Lasting(context, sizeof(T))) T(value);
}

}  // namespace

struct TensorList::Item {
  /// The bytes of strings already last the run.
  static const Item* Copy(const RunContext& context, const Tensor& tensor) {
    auto* data = static_cast<std::byte*>(Lasting(context, tensor.byte_size()));
    std::copy_n(tensor.data(), tensor.byte_size(), data);
    return LastingCopy(context, Item{data, tensor.shape()});
  }

  const std::byte* data;
  Shape shape;
};

struct TensorList::Node {
  std::array<const void*, kChildren> children{};
};

TensorList TensorList::OfRows(const RunContext& context, const Tensor& rows,
                              const Shape& item_shape) {
  Require(rows.rank() > 0 && item_shape.IsCompatibleWith(rows.shape().From(1)),
          "expected rows of the shape {}, got a tensor of the shape {}", item_shape, rows.shape());
  Require(rows.dim(0) <= kLongestList, "a list cannot hold {} items", rows.dim(0));
  TensorList list(rows.dtype(), item_shape, rows.dim(0));
  list.rows_ = Item::Copy(context, rows);
  list.row_count_ = rows.dim(0);
  return list;
}

const TensorList& TensorList::Of(const Tensor& handle) {
  Require(handle.size() == 1, "expected one list, got the shape {}", handle.shape());
  const auto* list = *reinterpret_cast<const TensorList* const*>(handle.data());
  Require(list != nullptr, "the variant holds no list");
  return *list;
}

void TensorList::Output(Context& context) const {
  *reinterpret_cast<const TensorList**>(context.Allocate(0, {}).mutable_data()) =
      LastingCopy(context, *this);
}

std::optional<Tensor> TensorList::Find(int64_t index) const {
  Require(0 <= index && index < size_, "a list of {} has no item {}", size_, index);
  const void* found = index < Capacity(height_) ? root_ : nullptr;
  for (int level = height_; level-- > 0 && found != nullptr;)
    found = static_cast<const Node*>(found)->children[ChildOf(index, level)];
  if (const auto* item = static_cast<const Item*>(found))
    return Tensor::Borrow(dtype_, item->shape, item->data);
  if (index >= row_count_) return std::nullopt;
  const Shape row = rows_->shape.From(1);
  return Tensor::Borrow(dtype_, row, rows_->data + index * row.elements() * SizeOf(dtype_));
}

Shape TensorList::AnyItemShape() const {
  if (newest_ != nullptr) return newest_->shape;
  return row_count_ > 0 ? rows_->shape.From(1) : Shape::Unknown();
}

TensorList TensorList::With(const RunContext& context, int64_t index, const Tensor& item) const {
  Require(item.dtype() == dtype_ && item_shape_.IsCompatibleWith(item.shape()),
          "the list holds {} of the shape {}, got {} of the shape {}", dtype_, item_shape_,
          item.dtype(), item.shape());
  const int64_t bound = max_size_ < 0 ? kLongestList : max_size_;
  Require(0 <= index && index < bound, "a list of at most {} has no item {}", bound, index);

  TensorList changed = *this;
  changed.size_ = std::max(size_, index + 1);
  changed.newest_ = Item::Copy(context, item);
  changed.Set(context, index, changed.newest_);
  return changed;
}

TensorList TensorList::WithoutLast(const RunContext& context) const {
  TensorList shorter = *this;
  // The item must not come back if the list grows again.
  shorter.Set(context, --shorter.size_, nullptr);
  shorter.row_count_ = std::min(row_count_, shorter.size_);
  return shorter;
}

void TensorList::Set(const RunContext& context, int64_t index, const Item* item) {
  for (; index >= Capacity(height_); ++height_) {
    if (root_ != nullptr) root_ = LastingCopy(context, Node{{root_}});
  }
  const void** link = &root_;
  for (int level = height_; level-- > 0;) {
    Node* copy = LastingCopy(context, *link != nullptr ? *static_cast<const Node*>(*link) : Node());
    *link = copy;
    link = &copy->children[ChildOf(index, level)];
  }
  *link = item;
}

}  // namespace coppice
