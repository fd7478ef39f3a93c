#pragma once

#include <cstdint>
#include <optional>

#include "coppice/kernel.h"

namespace coppice {

/// An immutable list of tensors in the memory of a run. A changed list shares all but one path of
/// a tree with the old one, so a change costs O(log n) and every version stays valid.
class TensorList {
 public:
  /// A list of `size` items that are not set. A negative `max_size` sets no bound.
  TensorList(DType dtype, const Shape& item_shape, int64_t size, int64_t max_size = -1)
      : dtype_(dtype), item_shape_(item_shape), size_(size), max_size_(max_size) {}

  /// A list of copies of a tensor's rows.
  static TensorList OfRows(const RunContext& context, const Tensor& rows, const Shape& item_shape);

  /// The list that a variant stands for.
  static const TensorList& Of(const Tensor& handle);
  /// Makes output 0 a variant that stands for this list.
  void Output(Context& context) const;

  DType dtype() const { return dtype_; }
  /// What all items have in common. It may be partly unknown.
  const Shape& item_shape() const { return item_shape_; }
  int64_t size() const { return size_; }

  /// A view of an item, unless it is not set. Fails if the index is outside the list.
  std::optional<Tensor> Find(int64_t index) const;
  /// The shape of some item that is set, or else an unknown shape.
  Shape AnyItemShape() const;

  /// The list with a copy of `item` at `index`, and longer if need be.
  TensorList With(const RunContext& context, int64_t index, const Tensor& item) const;
  /// The list without its last item, which it must have.
  TensorList WithoutLast(const RunContext& context) const;

 private:
  struct Item;
  struct Node;

  /// Replaces the path to an item by a copy that leads to `item`, or to none if that is null.
  void Set(const RunContext& context, int64_t index, const Item* item);

  DType dtype_;
  /// How many levels of nodes the tree has.
  int height_ = 0;
  Shape item_shape_;
  int64_t size_;
  int64_t max_size_;
  /// An `Item` at height 0, and otherwise a `Node`. Null where nothing is set.
  const void* root_ = nullptr;
  /// Its first `row_count_` rows are the items that the tree lacks.
  const Item* rows_ = nullptr;
  int64_t row_count_ = 0;
  const Item* newest_ = nullptr;
};

}  // namespace coppice
