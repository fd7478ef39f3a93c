#include "runtime/table/typed_table.h"

#include <algorithm>
#include <utility>

#include "runtime/fail.h"
#include "runtime/table/batches.h"
#include "runtime/table/placement.h"

namespace coppice {
namespace {

/// Each copy starts from where the original is.
auto Replay(std::vector<ColumnBatch> batches) {
  const auto shared = std::make_shared<const std::vector<ColumnBatch>>(std::move(batches));
  return [shared, next = size_t{0}]() mutable {
    return next < shared->size() ? std::optional((*shared)[next++]) : std::nullopt;
  };
}

class TypedReader : public RowReader {
 public:
  TypedReader(TypedTable table, std::vector<std::string> keep)
      : table_(std::move(table)), keep_(std::move(keep)) {}

  Header ReadHeader(const std::vector<std::string>& /*expected*/) override { return table_.header; }
  bool has_rows() const override { return table_.has_rows; }

  void Start(std::vector<InputColumn> columns) override {
    inputs_ = std::move(columns);
    placement_ = PlaceColumns(table_.header, inputs_, keep_, table_.note);
    // With not one of its features, the table was not meant for this graph.
    if (!inputs_.empty() && std::ranges::all_of(placement_.inputs, &std::vector<size_t>::empty))
      Fail("there is no column for any of {}", QuoteNames(inputs_));
  }

  Loader Next() override {
    std::optional<ColumnBatch> batch = table_.next();
    while (batch && batch->rows == 0) batch = table_.next();
    const bool is_first = !std::exchange(started_, true);
    if (!batch) return is_first ? Loader([this] { return Empty(); }) : nullptr;
    const int64_t rows_before = std::exchange(rows_, rows_ + batch->rows.value_or(0));
    return [this, given = *std::move(batch), rows_before] { return Convert(given, rows_before); };
  }

 private:
  Batch Empty() const {
    Batch batch{.rows = 0, .kept = std::vector(keep_.size(), Tensor(DType::kString, {0}))};
    for (const InputColumn& input : inputs_) batch.values[input.name] = EmptyColumn(input.type);
    return batch;
  }

  std::string Describe(size_t place) const {
    const std::string& name = table_.header.names[place];
    return "column " + (name.empty() ? std::to_string(place + 1) : Quote(name));
  }

  TypedColumn Read(const ColumnBatch& given, size_t place) const {
    try {
      TypedColumn column = given.column(place);
      // The parts of a sparse or ragged value are relied on from here.
      column.value.Type();
      return column;
    } catch (...) {
      RethrowAt(Describe(place));
    }
  }

  Batch Convert(const ColumnBatch& given, int64_t rows_before) const {
    Batch batch{.rows = given.rows};
    std::optional<BadValue> first_bad;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const std::vector<size_t>& places = placement_.inputs[i];
      if (places.empty()) continue;
      std::vector<TypedColumn> columns;
      columns.reserve(places.size());
      for (const size_t place : places) columns.push_back(Read(given, place));
      try {
        batch.values[inputs_[i].name] = FillInput(std::move(columns), inputs_[i], table_.has_rows);
      } catch (const BadValue& bad) {
        if (!first_bad || bad.row < first_bad->row)
          first_bad = {bad.row, places[bad.column], bad.cause};
      }
    }
    if (first_bad)
      Fail("row {}, {}: {}", rows_before + first_bad->row + 1, Describe(first_bad->column),
           first_bad->cause);
    LeaveOutAbsent(batch);
    batch.place_of = RowsAfter(rows_before);
    for (const size_t place : placement_.kept) {
      TypedColumn column = Read(given, place);
      // Among whole numbers or booleans, a gap would pass for 0.
      if (!column.missing.empty() && !IsFloat(column.value.tensor.dtype()))
        column = Retype(std::move(column), {"", {DType::kString}});
      batch.kept.push_back(column.value.tensor);
    }
    return batch;
  }

  /// An optional input that has no column has no value in any row.
  void LeaveOutAbsent(Batch& batch) const {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (!placement_.inputs[i].empty()) continue;
      const ValueType& type = inputs_[i].type;
      const int64_t rows = batch.values.begin()->second.Type().shape[0];
      batch.values[inputs_[i].name] =
          AssembleColumn(type, Tensor(type.dtype, {0}), rows, EvenSplits(rows, 0));
    }
  }

  TypedTable table_;
  std::vector<std::string> keep_;
  std::vector<InputColumn> inputs_;
  ColumnPlaces placement_;
  int64_t rows_ = 0;
  bool started_ = false;
};

}  // namespace

PlaceOfRow RowsAfter(int64_t rows_before) {
  return [rows_before](int64_t row) { return fmt::format("row {}", rows_before + row + 1); };
}

TypedTable TableOf(Header header, ColumnBatch batch) {
  const bool has_rows = batch.rows.has_value();
  return {std::move(header), has_rows, Replay({std::move(batch)})};
}

TypedTable TableOf(const NamedValues& values) {
  Header header;
  const auto columns = std::make_shared<std::vector<Value>>();
  for (const auto& [name, value] : values) {
    header.names.push_back(name);
    header.types.push_back(value.tensor.dtype());
    columns->push_back(value);
  }
  return TableOf(std::move(header), {std::nullopt, [columns](size_t place) {
                                       return TypedColumn{(*columns)[place]};
                                     }});
}

TypedTable Remember(TypedTable table) {
  std::vector<ColumnBatch> batches;
  while (std::optional<ColumnBatch> batch = table.next()) batches.push_back(*std::move(batch));
  table.next = Replay(std::move(batches));
  return table;
}

std::unique_ptr<RowReader> OpenTable(TypedTable table, std::vector<std::string> keep) {
  return std::make_unique<TypedReader>(std::move(table), std::move(keep));
}

}  // namespace coppice
