#include "runtime/table/binder.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "runtime/fail.h"
#include "runtime/table/batches.h"

namespace coppice {

Binder::Binder(Header header, std::vector<InputColumn> inputs, std::span<const std::string> keep,
               const Note& note)
    : header_(std::move(header)),
      inputs_(std::move(inputs)),
      places_(PlaceColumns(header_, inputs_, keep, note)) {
  // With not one of its features, the table was not meant for this graph.
  if (!inputs_.empty() && std::ranges::all_of(places_.inputs, &std::vector<size_t>::empty))
    Fail("there is no column for any of {}", QuoteNames(inputs_));
}

NamedValues Binder::Bind(const ColumnBatch& given) const {
  NamedValues values;
  std::optional<BadValue> first_bad;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const std::vector<size_t>& places = places_.inputs[i];
    if (places.empty()) continue;
    std::vector<TypedColumn> columns;
    columns.reserve(places.size());
    for (const size_t place : places) columns.push_back(Read(given, place));
    try {
      values[inputs_[i].name] = FillInput(std::move(columns), inputs_[i], given.rows.has_value());
    } catch (const BadValue& bad) {
      if (!first_bad || bad.row < first_bad->row)
        first_bad = {bad.row, places[bad.column], bad.cause};
    }
  }
  if (first_bad) {
    throw BadValue{first_bad->row, first_bad->column,
                   Describe(first_bad->column) + ": " + first_bad->cause};
  }
  LeaveOutAbsent(values);
  return values;
}

NamedValues Binder::BindNoRows() const {
  NamedValues values;
  for (const InputColumn& input : inputs_) values[input.name] = EmptyColumn(input.type);
  return values;
}

TypedColumn Binder::Read(const ColumnBatch& given, size_t place) const {
  try {
    TypedColumn column = given.column(place);
    // The parts of a sparse or ragged value are relied on from here.
    column.value.Type();
    return column;
  } catch (...) {
    RethrowAt(Describe(place));
  }
}

std::string Binder::Describe(size_t place) const {
  const std::string& name = header_.names[place];
  return "column " + (name.empty() ? std::to_string(place + 1) : Quote(name));
}

/// An optional input that has no column has no value in any row.
void Binder::LeaveOutAbsent(NamedValues& values) const {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (!places_.inputs[i].empty()) continue;
    const ValueType& type = inputs_[i].type;
    const int64_t rows = values.begin()->second.Type().shape[0];
    values[inputs_[i].name] =
        AssembleColumn(type, Tensor(type.dtype, {0}), rows, EvenSplits(rows, 0));
  }
}

}  // namespace coppice
