#include "runtime/table/typed_table.h"

#include <utility>

#include "runtime/fail.h"
#include "runtime/table/binder.h"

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
    binder_.emplace(table_.header, std::move(columns), keep_, table_.note);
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
    return {.values = binder_->BindNoRows(),
            .rows = 0,
            .kept = std::vector(keep_.size(), Tensor(DType::kString, {0}))};
  }

  Batch Convert(const ColumnBatch& given, int64_t rows_before) const {
    Batch batch{.rows = given.rows, .place_of = RowsAfter(rows_before)};
    try {
      batch.values = binder_->Bind(given);
    } catch (const BadValue& bad) {
      Fail("{}, {}", batch.place_of(bad.row), bad.cause);
    }
    for (const size_t place : binder_->places().kept) {
      TypedColumn column = binder_->Read(given, place);
      // Among whole numbers or booleans, a gap would pass for 0.
      if (!column.missing.empty() && !IsFloat(column.value.tensor.dtype()))
        column = Retype(std::move(column), {"", {DType::kString}});
      batch.kept.push_back(column.value.tensor);
    }
    return batch;
  }

  TypedTable table_;
  std::vector<std::string> keep_;
  std::optional<Binder> binder_;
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
