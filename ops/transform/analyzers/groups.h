#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ops/transform/analyzers/key_table.h"
#include "ops/transform/analyzers/state.h"

namespace coppice::transform {

/// Whether input 1 of the node holds keys.
inline bool IsPerKey(const NodeInfo& node) { return node.op().ends_with("_per_key"); }

/// For `Op::shape`: the keys if there are any, and then outputs with a number for each group.
void GroupShapes(const NodeInfo& node, std::span<ValueType> outputs);

/// Which group each of some items belongs to.
struct Placement {
  /// If it is empty, item i belongs to group `i % Groups::columns()`.
  std::span<const int64_t> group_of;
  /// If wider columns have renumbered the groups, the new number of each old one.
  std::span<const int64_t> moved_to;
};

/// The groups that an analyzer divides the values of input 0 into: just one, or one for each
/// column, for each key, or for each column of each key.
class Groups {
 public:
  /// How many tensors `Save` returns.
  static constexpr size_t kSavedTensors = 2;

  explicit Groups(const NodeInfo& node);

  /// The number of keys if there are any, followed by the shape of a row if it is not reduced.
  Shape shape() const;
  int64_t columns() const { return columns_.elements(); }

  /// Makes the groups that a batch needs, and places its values.
  Placement Place(std::span<const Value> inputs, RunContext& context);

  std::vector<Tensor> Save() const;
  /// Makes the `count` groups that were saved and places them, or none if they saw no data.
  Placement Merge(std::span<const Tensor> saved, int64_t count, RunContext& context);

  /// Brings a list with an item for each group up to date.
  template <typename Item, typename... Arguments>
  void Resize(std::vector<Item>& items, const Placement& placement, Arguments&... of_new) const {
    const int64_t count = shape().elements();
    CheckStateSize(count, sizeof(Item), limits_);
    while (std::ssize(items) < count) items.emplace_back(of_new...);
    // With no data there may have been one group, for rows that turn out to have no columns.
    items.erase(items.begin() + count, items.end());
    // No group moves down, so the place that it moves to is already free.
    for (int64_t group = std::ssize(placement.moved_to); group-- > 0;)
      std::swap(items[group], items[placement.moved_to[group]]);
  }

  /// The groups in the order of the outputs. If there are keys, appends them to `outputs`.
  std::vector<int64_t> Finish(std::vector<Tensor>& outputs) const;

 private:
  /// Returns `Placement::moved_to`.
  std::span<const int64_t> Widen(const Shape& row, RunContext& context);
  /// The column of each element of a row that is no wider than the columns.
  std::span<const int64_t> ColumnsOf(const Shape& row, RunContext& context) const;
  std::span<const int64_t> PlaceByIndex(const Value& x, RunContext& context) const;
  std::span<const int64_t> PlaceByKey(const Value& x, const Value& key, RunContext& context);

  Limits limits_;
  bool by_column_;
  /// Only sparse batches may differ in width.
  bool may_widen_;
  Shape declared_;
  Shape columns_;
  /// Whether `columns_` has been declared or seen, and is not just a stand-in for no data.
  bool settled_;
  std::optional<KeyTable> keys_;
};

}  // namespace coppice::transform
