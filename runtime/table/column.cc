#include "runtime/table/column.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/table/batches.h"
#include "runtime/table/cell.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

int64_t RowCount(const Value& value) { return value.Type().shape[0]; }

/// Where each row's elements start, through all levels of lists.
std::vector<int64_t> ElementSplits(const Value& value) {
  std::vector<int64_t> splits = EvenSplits(RowCount(value), 1);
  for (const Tensor& level : value.structure) {
    for (int64_t& split : splits) split = level.values<int64_t>()[split];
  }
  const int64_t width = value.tensor.shape().From(1).elements();
  for (int64_t& split : splits) split *= width;
  return splits;
}

/// Dense vectors side by side, as a matrix. Only a sparse or ragged input `needs_gaps`.
TypedColumn Interleave(std::span<const TypedColumn> columns, bool needs_gaps) {
  const Tensor& first = columns[0].value.tensor;
  const int64_t rows = first.size();
  const int64_t width = std::ssize(columns);
  Tensor matrix(first.dtype(), {rows, width});
  std::vector<bool> missing;
  // A block of the matrix stays in cache while each column fills its place.
  constexpr int64_t kBlockRows = 128;
  DispatchBySize(first.dtype(), [&]<typename T>() {
    T* const out = MutableElementsAs<T>(matrix);
    for (int64_t begin = 0; begin < rows; begin += kBlockRows) {
      const int64_t end = std::min(rows, begin + kBlockRows);
      for (int64_t k = 0; k < width; ++k) {
        const T* const in = ElementsAs<T>(columns[k].value.tensor);
        for (int64_t row = begin; row < end; ++row) out[row * width + k] = in[row];
      }
    }
  });
  for (int64_t k = 0; needs_gaps && k < width; ++k) {
    if (columns[k].missing.empty()) continue;
    missing.resize(matrix.size());
    for (int64_t row = 0; row < rows; ++row) missing[row * width + k] = columns[k].missing[row];
  }
  return {first.dtype() == DType::kString ? matrix.Copy() : matrix, std::move(missing)};
}

Value ToDense(const TypedColumn& column, const ValueType& wanted, bool has_rows) {
  const Value& value = column.value;
  if (value.layout == Layout::kSparse) return value;
  if (value.layout == Layout::kDense) {
    if (value.tensor.rank() == 0 || wanted.shape.IsCompatibleWith(value.tensor.shape()))
      return value;
    // Of a tensor only [rows] and [rows, 1] are taken for each other. A run refuses the rest.
    const bool is_column = value.tensor.rank() <= 2 && value.tensor.size() == value.tensor.dim(0);
    if (!has_rows && !(is_column && wanted.shape.rank() > 0 && std::abs(WidthOf(wanted)) == 1))
      return value;
  }
  const std::vector<int64_t> splits = ElementSplits(value);
  const int64_t rows = std::ssize(splits) - 1;
  int64_t width = wanted.shape.has_rank() ? WidthOf(wanted) : -1;
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t count = splits[row + 1] - splits[row];
    if (width < 0) width = count;
    if (count != width)
      throw BadValue{row, 0,
                     ExplainBadWidth(width, count, count == 1 && column.IsMissing(splits[row]))};
  }
  return AssembleColumn(wanted, value.tensor, rows, splits);
}

/// Takes the missing elements out of a ragged value's innermost lists.
Value WithoutGaps(Value ragged, const std::vector<bool>& missing) {
  if (missing.empty() || ragged.tensor.rank() != 1) return ragged;
  std::vector<int64_t> present;
  std::vector<int64_t> splits = {0};
  const auto given = ragged.structure.back().values<int64_t>();
  for (size_t list = 0; list + 1 < given.size(); ++list) {
    for (int64_t element = given[list]; element < given[list + 1]; ++element) {
      if (!missing[element]) present.push_back(element);
    }
    splits.push_back(std::ssize(present));
  }
  ragged.tensor = SelectRows(ragged.tensor, present).tensor;
  ragged.structure.back() = Tensor::Of(splits);
  return ragged;
}

Value ToLists(const TypedColumn& column, const InputColumn& input) {
  Value lists = column.value;
  if (lists.layout == Layout::kDense) {
    if (lists.tensor.rank() == 0 || lists.tensor.rank() > 2) return lists;
    lists = Value::Ragged(lists.tensor.Reshaped({lists.tensor.size()}),
                          {Tensor::Of(ElementSplits(lists))});
  }
  lists = WithoutGaps(lists, column.missing);
  const auto splits = lists.structure[0].values<int64_t>();
  if (const auto gap = std::ranges::adjacent_find(splits); input.needs_value && gap != splits.end())
    throw BadValue{gap - splits.begin(), 0, ExplainMissing(input.type.dtype)};
  if (input.type.layout == Layout::kRagged || lists.structure.size() > 1 || lists.tensor.rank() > 1)
    return lists;
  return AssembleColumn(input.type, lists.tensor, std::ssize(splits) - 1,
                        {splits.begin(), splits.end()});
}

}  // namespace

void MarkGapsWithNan(TypedColumn& column) {
  Dispatch(Floats::And<Float16>(), column.value.tensor.dtype(), [&]<typename T>() {
    const std::span<T> numbers = column.value.tensor.mutable_values<T>();
    for (size_t i = 0; i < column.missing.size(); ++i) {
      if (column.missing[i]) numbers[i] = static_cast<T>(std::nanf(""));
    }
  });
}

Value FillInput(std::vector<TypedColumn> columns, const InputColumn& input, bool has_rows) {
  for (size_t k = 0; k < columns.size(); ++k) {
    TypedColumn& column = columns[k];
    try {
      // A list of the wrong length is a better cause to name than the gap that stands for it.
      if (column.value.layout == Layout::kRagged && input.type.layout == Layout::kDense &&
          columns.size() == 1 && !column.missing.empty())
        ToDense(column, input.type, has_rows);
      column = Retype(std::move(column), input);
      if (columns.size() == 1) continue;
      column.value = ToDense(column, {input.type.dtype, {Shape::kUnknown}}, true);
    } catch (BadValue& bad) {
      bad.column = k;
      throw;
    }
    Require(column.value.layout == Layout::kDense &&
                column.value.tensor.shape() == Shape{columns[0].value.tensor.size()},
            "the columns of {} must be vectors of one length", Quote(input.name));
  }
  const TypedColumn column = columns.size() == 1
                                 ? std::move(columns[0])
                                 : Interleave(columns, input.type.layout != Layout::kDense);
  if (column.value.layout == Layout::kSparse) return column.value;
  return input.type.layout == Layout::kDense ? ToDense(column, input.type, has_rows)
                                             : ToLists(column, input);
}

}  // namespace coppice
