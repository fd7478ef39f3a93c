#include "runtime/table/batches.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/fail.h"
#include "runtime/graph/structural_ops.h"

namespace coppice {
namespace {

/// Makes a tensor that was filled with another's elements independent of that.
Tensor Detached(const Tensor& filled) {
  return filled.dtype() == DType::kString ? filled.Copy() : filled;
}

Tensor GatherRows(const Tensor& tensor, std::span<const int64_t> rows) {
  Tensor gathered(tensor.dtype(), tensor.shape().With(0, std::ssize(rows)));
  const size_t row_bytes = tensor.shape().From(1).elements() * SizeOf(tensor.dtype());
  std::byte* next = gathered.mutable_data();
  for (const int64_t row : rows)
    next = std::copy_n(tensor.data() + row * row_bytes, row_bytes, next);
  return Detached(gathered);
}

/// Returns the splits of the chosen `rows`, and replaces those by the positions of their items.
Tensor SelectLevel(std::span<const int64_t> splits, std::vector<int64_t>& rows) {
  std::vector<int64_t> own = {0};
  std::vector<int64_t> items;
  for (const int64_t row : rows) {
    for (int64_t item = splits[row]; item < splits[row + 1]; ++item) items.push_back(item);
    own.push_back(std::ssize(items));
  }
  rows = std::move(items);
  return Tensor::Of(own);
}

Tensor Concatenate(std::span<const Tensor> parts) {
  Shape shape = parts[0].shape().With(0, 0);
  for (const Tensor& part : parts) {
    Require(
        part.dtype() == parts[0].dtype() && part.shape().With(0, 0) == parts[0].shape().With(0, 0),
        "one batch has {} {}, and another {} {}", parts[0].dtype(), parts[0].shape(), part.dtype(),
        part.shape());
    shape = shape.With(0, shape[0] + part.dim(0));
  }
  Tensor whole(parts[0].dtype(), shape);
  std::byte* next = whole.mutable_data();
  for (const Tensor& part : parts) next = std::copy_n(part.data(), part.byte_size(), next);
  return Detached(whole);
}

std::vector<Tensor> JoinSparseStructure(std::span<const Value> parts) {
  std::vector<int64_t> indices;
  std::vector<int64_t> shape(parts[0].structure[1].size());
  for (const Value& part : parts) {
    const auto own = part.structure[0].values<int64_t>();
    for (size_t i = 0; i < own.size(); ++i)
      indices.push_back(own[i] + (i % shape.size() == 0 ? shape[0] : 0));
    const auto sizes = part.structure[1].values<int64_t>();
    shape[0] += sizes[0];
    for (size_t axis = 1; axis < shape.size(); ++axis)
      shape[axis] = std::max(shape[axis], sizes[axis]);
  }
  return {Tensor::Of(indices, {std::ssize(indices) / std::ssize(shape), std::ssize(shape)}),
          Tensor::Of(shape)};
}

std::vector<Tensor> JoinRaggedStructure(std::span<const Value> parts) {
  std::vector<Tensor> structure;
  for (size_t level = 0; level < parts[0].structure.size(); ++level) {
    std::vector<int64_t> splits = {0};
    for (const Value& part : parts) {
      const int64_t before = splits.back();
      for (const int64_t end : part.structure[level].values<int64_t>().subspan(1))
        splits.push_back(before + end);
    }
    structure.push_back(Tensor::Of(splits));
  }
  return structure;
}

Value JoinColumns(std::vector<Value> parts) {
  const ValueType first = parts[0].Type();
  for (const Value& part : parts)
    Require(part.Type().shape.rank() > 0, "a scalar cannot come in several batches");
  // A batch with no rows does not know how wide the others are.
  const Value empty = parts[0];
  std::erase_if(parts, [](const Value& part) { return part.Type().shape[0] == 0; });
  if (parts.size() <= 1) return parts.empty() ? empty : parts[0];
  std::vector<Tensor> tensors;
  for (const Value& part : parts) {
    const ValueType type = part.Type();
    Require(type.layout == first.layout && part.structure.size() == empty.structure.size() &&
                type.shape.rank() == parts[0].Type().shape.rank(),
            "one batch has {}, and another {}", first, type);
    tensors.push_back(part.tensor);
  }
  Value whole = Concatenate(tensors);
  whole.layout = first.layout;
  whole.structure =
      first.layout == Layout::kSparse ? JoinSparseStructure(parts) : JoinRaggedStructure(parts);
  return whole;
}

}  // namespace

int64_t WidthOf(const ValueType& type) {
  return type.shape.rank() > 1 ? type.shape.From(1).elements() : 1;
}

Value AssembleColumn(const ValueType& type, const Tensor& flat, int64_t rows,
                     const std::vector<int64_t>& splits) {
  if (type.layout == Layout::kRagged) return Value::Ragged(flat, {Tensor::Of(splits)});
  if (type.layout == Layout::kDense) {
    Shape shape = {rows};
    // A size that the graph leaves open takes what the rows hold.
    for (int axis = 1; axis < type.shape.rank(); ++axis)
      shape.push_back(std::abs(type.shape[axis]));
    if (type.shape.rank() == 2 && rows > 0) shape = {rows, flat.size() / rows};
    if (!type.shape.has_rank() && flat.size() != rows) shape = {rows, flat.size() / rows};
    Require(type.shape.rank() != 0 || rows == 1, "a scalar input takes one row, got {}", rows);
    return flat.Reshaped(type.shape.rank() == 0 ? Shape() : shape);
  }
  std::vector<int64_t> indices;
  int64_t width = type.shape.rank() == 2 ? std::max<int64_t>(type.shape[1], 0) : 0;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t place = 0; place < splits[row + 1] - splits[row]; ++place)
      indices.insert(indices.end(), {row, place});
    width = std::max(width, splits[row + 1] - splits[row]);
  }
  return Value::Sparse(Tensor::Of(indices, {flat.size(), 2}), flat, Tensor::Of({rows, width}));
}

Value EmptyColumn(const ValueType& type) {
  const Tensor none(type.dtype, {0});
  if (type.layout != Layout::kRagged) return AssembleColumn(type, none, 0, {0});
  return Value::Ragged(none, std::vector(RaggedRank(type.shape), Tensor(DType::kInt64, {1})));
}

std::vector<int64_t> EvenSplits(int64_t rows, int64_t width) {
  std::vector<int64_t> splits(rows + 1);
  for (int64_t row = 0; row <= rows; ++row) splits[row] = row * width;
  return splits;
}

Value AsRagged(const Value& sparse) {
  const Tensor& indices = sparse.structure[0];
  std::vector<int64_t> splits(sparse.Type().shape[0] + 1);
  for (int64_t i = 0, last = 0; i < sparse.tensor.size(); ++i) {
    const int64_t row = indices.values<int64_t>()[i * indices.dim(1)];
    Require(std::exchange(last, row) <= row,
            "a sparse value's rows are out of order, so it can only be given as tensors");
    ++splits[row + 1];
  }
  std::partial_sum(splits.begin(), splits.end(), splits.begin());
  return Value::Ragged(sparse.tensor, {Tensor::Of(splits)});
}

Value SelectRows(const Value& column, std::span<const int64_t> rows) {
  std::vector<int64_t> items(rows.begin(), rows.end());
  Value selected = column.layout == Layout::kSparse ? AsRagged(column) : column;
  for (Tensor& splits : selected.structure) splits = SelectLevel(splits.values<int64_t>(), items);
  selected.tensor = GatherRows(column.tensor, items);
  if (column.layout != Layout::kSparse) return selected;

  Tensor indices = GatherRows(column.structure[0], items);
  const auto splits = selected.structure[0].values<int64_t>();
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    for (int64_t item = splits[row]; item < splits[row + 1]; ++item)
      indices.mutable_values<int64_t>()[item * indices.dim(1)] = row;
  }
  Tensor shape = column.structure[1].Copy();
  shape.mutable_values<int64_t>()[0] = std::ssize(rows);
  return Value::Sparse(indices, selected.tensor, shape);
}

std::vector<Value> SelectRows(std::span<const Value> columns, std::span<const int64_t> rows) {
  std::vector<Value> selected(columns.size());
  std::ranges::transform(columns, selected.begin(),
                         [&](const Value& column) { return SelectRows(column, rows); });
  return selected;
}

std::vector<int64_t> RowRange(int64_t begin, int64_t end) {
  std::vector<int64_t> rows(end - begin);
  std::iota(rows.begin(), rows.end(), begin);
  return rows;
}

NamedValues JoinBatches(std::vector<NamedValues> batches) {
  if (batches.size() <= 1) return batches.empty() ? NamedValues() : std::move(batches[0]);
  NamedValues whole;
  while (!batches[0].empty()) {
    const std::string name = batches[0].begin()->first;
    std::vector<Value> parts;
    for (NamedValues& batch : batches) {
      auto column = batch.extract(name);
      if (column.empty()) Fail("not every batch has the column {}", Quote(name));
      parts.push_back(std::move(column.mapped()));
    }
    whole[name] = At("column " + Quote(name), [&] { return JoinColumns(std::move(parts)); });
  }
  return whole;
}

}  // namespace coppice
