#include "ops/transform/analyzers/groups.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace coppice::transform {
namespace {

bool ByColumn(const NodeInfo& node) {
  const Attribute* reduce = node.find_attr("reduce_instance_dims");
  return reduce != nullptr && !reduce->as<bool>();
}

Shape RowShape(const NodeInfo& node) {
  return ByColumn(node) ? node.input(0).shape.From(1) : Shape();
}

/// The dense shape, without the checks of `Value::Type`. A ragged value gives only its rows.
Shape BatchShape(const Value& x) {
  if (x.layout == Layout::kDense) return x.tensor.shape();
  if (x.layout == Layout::kSparse) return Shape(x.structure[1].values<int64_t>());
  return {x.structure[0].size() - 1};
}

/// Sets the item of each stored value to `numbers[row]`.
void SpreadOverRows(const Value& x, std::span<const int32_t> numbers, std::span<int64_t> items) {
  if (x.layout == Layout::kSparse) {
    const auto indices = x.structure[0].values<int64_t>();
    const int64_t rank = x.structure[0].dim(1);
    for (int64_t i = 0; i < std::ssize(items); ++i) items[i] = numbers[indices[i * rank]];
    return;
  }
  const int64_t inner = x.tensor.shape().From(1).elements();
  int64_t begin = 0;
  for (int64_t row = 0; row < std::ssize(numbers); ++row) {
    int64_t end = row + 1;
    for (const Tensor& splits : x.structure) end = splits.values<int64_t>()[end];
    std::fill(items.begin() + begin * inner, items.begin() + end * inner, numbers[row]);
    begin = end;
  }
}

}  // namespace

void GroupShapes(const NodeInfo& node, std::span<ValueType> outputs) {
  const ValueType& x = node.input(0);
  Require(!ByColumn(node) || x.layout != Layout::kRagged, "x has no columns, as it is {}", x);
  Shape shape = RowShape(node);
  if (IsPerKey(node)) {
    const ValueType& key = node.input(1);
    Require(!ByColumn(node) || x.layout == Layout::kDense,
            "x must be dense to be taken by key and by column, got {}", x);
    Require(key.layout == Layout::kDense ? key.shape.IsCompatibleWith({x.shape[0]})
                                         : key.layout == x.layout,
            "key must have a key for each row of x, or the structure of x; got {} for {}", key, x);
    outputs[0].shape = {Shape::kUnknown};
    outputs = outputs.subspan(1);
    shape = shape.WithInserted(0, Shape::kUnknown);
  }
  for (ValueType& output : outputs) output.shape = shape;
}

Groups::Groups(const NodeInfo& node)
    : limits_(LimitsOf(node)),
      by_column_(ByColumn(node)),
      may_widen_(node.input(0).layout == Layout::kSparse),
      declared_(RowShape(node)),
      settled_(declared_.elements() != Shape::kUnknown) {
  for (const int64_t size : declared_) columns_.push_back(std::max<int64_t>(size, 0));
  if (IsPerKey(node)) keys_.emplace(node.input(1).dtype);
}

Shape Groups::shape() const { return keys_ ? columns_.WithInserted(0, keys_->size()) : columns_; }

Placement Groups::Place(std::span<const Value> inputs, RunContext& context) {
  const Value& x = inputs[0];
  Placement placement;
  if (by_column_) {
    const Shape batch = BatchShape(x);
    if (batch[0] > 0) placement.moved_to = Widen(batch.From(1), context);
  }
  if (keys_) {
    placement.group_of = PlaceByKey(x, inputs[1], context);
  } else if (by_column_ && x.layout == Layout::kSparse) {
    placement.group_of = PlaceByIndex(x, context);
  }
  return placement;
}

std::span<const int64_t> Groups::Widen(const Shape& row, RunContext& context) {
  const Shape& wanted = settled_ && !may_widen_ ? columns_ : declared_;
  Require(row.IsCompatibleWith(wanted) && (!settled_ || row.rank() == columns_.rank()),
          "expected rows of the shape {}, got {}", settled_ ? columns_ : declared_, row);
  if (!std::exchange(settled_, true)) columns_ = row;
  const Shape old = columns_;
  for (int axis = 0; axis < row.rank(); ++axis)
    columns_ = columns_.With(axis, std::max(old[axis], row[axis]));
  return columns_ == old ? std::span<const int64_t>() : ColumnsOf(old, context);
}

std::span<const int64_t> Groups::ColumnsOf(const Shape& row, RunContext& context) const {
  CheckStateSize(columns(), sizeof(int64_t), limits_);
  const auto places = context.Scratch<int64_t>(row.elements());
  for (int64_t i = 0; i < std::ssize(places); ++i) {
    places[i] = 0;
    int64_t rest = i;
    int64_t stride = 1;
    for (int axis = row.rank(); axis-- > 0; rest /= row[axis], stride *= columns_[axis])
      places[i] += rest % row[axis] * stride;
  }
  return places;
}

std::span<const int64_t> Groups::PlaceByIndex(const Value& x, RunContext& context) const {
  CheckStateSize(columns(), sizeof(int64_t), limits_);
  const auto groups = context.Scratch<int64_t>(x.tensor.size());
  const int64_t* index = x.structure[0].values<int64_t>().data();
  for (int64_t& group : groups) {
    group = 0;
    ++index;
    for (const int64_t size : columns_) group = group * size + *index++;
  }
  return groups;
}

std::span<const int64_t> Groups::PlaceByKey(const Value& x, const Value& key, RunContext& context) {
  const auto groups = context.Scratch<int64_t>(x.tensor.size());
  if (key.layout != Layout::kDense) {
    Require(key.structure == x.structure && key.tensor.shape() == x.tensor.shape(),
            "key must have the structure of x");
    std::ranges::copy(keys_->Insert(key.tensor, context), groups.begin());
    return groups;
  }
  const int64_t rows = BatchShape(x)[0];
  Require(key.tensor.shape() == Shape{rows}, "expected a key for each of {} rows, got the shape {}",
          rows, key.tensor.shape());
  SpreadOverRows(x, keys_->Insert(key.tensor, context), groups);
  if (const int64_t width = columns(); width > 1) {
    CheckStateSize(shape().elements(), sizeof(int64_t), limits_);
    for (int64_t i = 0; i < std::ssize(groups); ++i) groups[i] = groups[i] * width + i % width;
  }
  return groups;
}

// The first tensor is the shape of a batch: of one row, or of none while the columns are not set.
std::vector<Tensor> Groups::Save() const {
  const Shape batch = columns_.WithInserted(0, settled_ ? 1 : 0);
  return {Tensor::Of(std::span(batch.begin(), batch.end())),
          keys_ ? keys_->Keys() : Tensor(DType::kString, {0})};
}

Placement Groups::Merge(std::span<const Tensor> saved, int64_t count, RunContext& context) {
  const Shape batch(saved[0].values<int64_t>());
  RequireIntact(batch.rank() >= 1 && *std::ranges::min_element(batch) >= 0 && batch[0] <= 1);
  const Shape row = batch.From(1);
  const int64_t keys = keys_ ? saved[1].size() : 1;
  if (batch[0] == 0) return {};
  RequireIntact(count == row.WithInserted(0, keys).elements());

  const auto moved_to = Widen(row, context);
  const auto numbers = keys_ ? keys_->Insert(saved[1], context) : std::span<const int32_t>();
  const auto places = ColumnsOf(row, context);
  if (!keys_) return {places, moved_to};
  const auto groups = context.Scratch<int64_t>(count);
  const int64_t width = columns();
  for (int64_t i = 0; i < count; ++i) groups[i] = numbers[i / width] * width + i % width;
  return {groups, moved_to};
}

std::vector<int64_t> Groups::Finish(std::vector<Tensor>& outputs) const {
  std::vector<int64_t> order(shape().elements());
  std::iota(order.begin(), order.end(), 0);
  if (!keys_) return order;
  const KeyTable::Sorted sorted = keys_->Sort();
  outputs.push_back(sorted.keys);
  const int64_t width = columns();
  for (int64_t& group : order) group = sorted.numbers[group / width] * width + group % width;
  return order;
}

}  // namespace coppice::transform
