#include "tools/rows/columnar/batch_maker.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "runtime/fail.h"
#include "runtime/table/arrow/read_column.h"
#include "runtime/table/batches.h"
#include "runtime/values/dispatch.h"
#include "runtime/values/text.h"
#include "tools/rows/row_writer.h"

namespace coppice {
namespace {

/// Makes a gap of each value that `format` has a spelling of missing for. `dtype` is the header's,
/// as decimals come as text.
void MarkSpelledGaps(TypedColumn& column, const CellFormat& format, DType dtype) {
  Tensor& tensor = column.value.tensor = column.value.tensor.Copy();
  Dispatch(AllTypes(), tensor.dtype(), [&]<typename T>() {
    std::vector<T> spelled;
    Tensor parsed(tensor.dtype(), {1});
    for (const std::string& spelling : format.missing) {
      if (ParseCell(spelling, {}, parsed, 0)) spelled.push_back(parsed.item<T>());
    }
    const std::span<T> values = tensor.mutable_values<T>();
    for (size_t i = 0; i < values.size(); ++i) {
      if constexpr (std::is_same_v<T, std::string_view>) {
        if (!format.IsMissing(values[i], dtype)) continue;
      } else if (std::find(spelled.begin(), spelled.end(), values[i]) == spelled.end()) {
        continue;
      }
      values[i] = T();
      column.missing.resize(values.size());
      column.missing[i] = true;
    }
  });
  if (IsFloat(tensor.dtype())) MarkGapsWithNan(column);
}

/// A field's metadata is a count of pairs, and then each key and value after its length.
bool IsUuid(const ArrowSchema& field) {
  if (field.metadata == nullptr || std::string_view(field.format) != "w:16") return false;
  const char* next = field.metadata;
  const auto take_number = [&] {
    int32_t number = 0;
    std::memcpy(&number, std::exchange(next, next + sizeof(number)), sizeof(number));
    return number;
  };
  const auto take_text = [&] {
    const int32_t size = take_number();
    return std::string_view(std::exchange(next, next + size), size);
  };
  for (int32_t pairs = take_number(); pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == "ARROW:extension:name") return value == "arrow.uuid";
  }
  return false;
}

Tensor UuidTexts(const Tensor& uuids) {
  std::vector<std::string> texts;
  texts.reserve(uuids.size());
  for (const std::string_view bytes : uuids.values<std::string_view>()) {
    std::string& text = texts.emplace_back();
    for (size_t i = 0; i < bytes.size(); ++i) {
      if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
      text += fmt::format("{:02x}", static_cast<uint8_t>(bytes[i]));
    }
  }
  return Tensor::Of(texts);
}

}  // namespace

std::string PlacedRecords::PlaceOf(int64_t row) const {
  return (part.empty() ? "" : part + ": ") + RowsAfter(rows_before_in_part)(row);
}

/// Rows are counted from the start of the whole table.
struct BatchMaker::Bound {
  std::vector<NamedValues> runs;
  std::vector<int64_t> good_rows;
  std::vector<int64_t> bad_rows;
  std::vector<std::string> reasons;
};

BatchMaker::BatchMaker(Header header, std::vector<InputColumn> inputs, const ReadOptions& options)
    : header_(std::move(header)),
      options_(options),
      binder_(header_, std::move(inputs), options.keep, options.note),
      wanted_(binder_.places().kept) {
  for (const std::vector<size_t>& places : binder_.places().inputs)
    wanted_.insert(wanted_.end(), places.begin(), places.end());
  std::ranges::sort(wanted_);
  wanted_.erase(std::unique(wanted_.begin(), wanted_.end()), wanted_.end());
}

Batch BatchMaker::Make(const std::vector<PlacedRecords>& sources) const {
  Bound bound;
  for (const PlacedRecords& source : sources) Bind(source, 0, source.rows(), bound);
  Batch batch{
      .values = bound.runs.empty() ? binder_.BindNoRows() : JoinBatches(std::move(bound.runs)),
      .rows = std::ssize(bound.good_rows),
      .rejected = Origins(sources, bound.bad_rows)};
  for (size_t i = 0; i < bound.reasons.size(); ++i) batch.rejected[i].reason = bound.reasons[i];
  if (options_.reject_bad_rows) {
    batch.origins = [this, sources, rows = bound.good_rows] { return Origins(sources, rows); };
  } else {
    batch.place_of = [sources](int64_t row) {
      auto source = sources.begin();
      while (row >= source->rows() && source + 1 != sources.end()) row -= source++->rows();
      return source->PlaceOf(row);
    };
  }

  std::vector<int64_t> rows = std::move(bound.good_rows);
  for (int64_t& row : rows) row -= sources[0].rows_before;
  if (options_.keep_arrays && !options_.keep.empty()) {
    KeptArrays& kept = *(batch.kept_arrays = std::make_shared<KeptArrays>());
    for (const PlacedRecords& source : sources) kept.batches.push_back(source.records);
    for (const size_t place : binder_.places().kept) kept.places.push_back(PlaceInRecords(place));
    kept.rows = std::move(rows);
  } else {
    batch.kept = KeptText(sources);
    for (Tensor& kept : batch.kept) {
      if (!bound.bad_rows.empty()) kept = SelectRows(kept, rows).tensor;
    }
  }
  return batch;
}

size_t BatchMaker::PlaceInRecords(size_t place) const {
  return std::ranges::lower_bound(wanted_, place) - wanted_.begin();
}

ColumnBatch BatchMaker::Slice(const PlacedRecords& source, int64_t begin, int64_t end) const {
  const SharedRecords& records = source.records;
  ArrowArray slice = *records.array;
  slice.offset += begin;
  slice.length = end - begin;
  return {slice.length, [this, &records, slice](size_t place) {
            return ReadArrowColumn(*records.schema, slice, PlaceInRecords(place), records.array);
          }};
}

void BatchMaker::Bind(const PlacedRecords& source, int64_t begin, int64_t end, Bound& bound) const {
  if (begin == end) return;
  ColumnBatch given = Slice(source, begin, end);
  if (!options_.missing.empty()) {
    given.column = [this, read = std::move(given.column)](size_t place) {
      TypedColumn column = read(place);
      MarkSpelledGaps(column, {.missing = options_.missing}, header_.types[place]);
      return column;
    };
  }
  BadValue bad;
  try {
    bound.runs.push_back(binder_.Bind(given));
    for (int64_t row = begin; row < end; ++row) bound.good_rows.push_back(source.rows_before + row);
    return;
  } catch (const BadValue& found) {
    bad = found;
  }
  const int64_t row = begin + bad.row;
  if (!options_.reject_bad_rows) Fail("{}, {}", source.PlaceOf(row), bad.cause);
  // Each try finds one bad row, so halving keeps a batch that is full of them from being quadratic.
  const auto bind_halves = [&](int64_t first, int64_t last) {
    Bind(source, first, std::midpoint(first, last), bound);
    Bind(source, std::midpoint(first, last), last, bound);
  };
  bind_halves(begin, row);
  bound.bad_rows.push_back(source.rows_before + row);
  bound.reasons.push_back(std::move(bad.cause));
  bind_halves(row + 1, end);
}

Value BatchMaker::AsText(const PlacedRecords& source, size_t place) const {
  TypedColumn column = binder_.Read(Slice(source, 0, source.rows()), place);
  if (IsUuid(*source.records.schema->children[PlaceInRecords(place)]))
    return UuidTexts(column.value.tensor);
  return Retype(std::move(column), {"", {DType::kString}}).value;
}

std::vector<Tensor> BatchMaker::KeptText(const std::vector<PlacedRecords>& sources) const {
  std::vector<Tensor> kept;
  for (const size_t place : binder_.places().kept) {
    const std::string& name = header_.names[place];
    std::vector<NamedValues> parts;
    for (const PlacedRecords& source : sources) {
      const Value text = AsText(source, place);
      if (text.layout != Layout::kDense || text.tensor.rank() != 1)
        Fail(ErrorCode::kUnsupported,
             "the column {} holds lists, which only a Parquet or Arrow output can keep",
             Quote(name));
      parts.push_back({{name, text}});
    }
    kept.push_back(JoinBatches(std::move(parts)).at(name).tensor);
  }
  return kept;
}

/// A row's text is the columns that were read, as a JSON object. `rows` are in rising order.
std::vector<RejectedRow> BatchMaker::Origins(const std::vector<PlacedRecords>& sources,
                                             const std::vector<int64_t>& rows) const {
  std::vector<RejectedRow> origins;
  auto row = rows.begin();
  for (const PlacedRecords& source : sources) {
    std::vector<int64_t> own;
    for (; row != rows.end() && *row < source.rows_before + source.rows(); ++row)
      own.push_back(*row - source.rows_before);
    if (own.empty()) continue;
    std::vector<OutputColumn> columns;
    for (const size_t place : wanted_) {
      if (header_.types[place] == DType::kNone) continue;
      const Value text = AsText(source, place);
      columns.push_back({header_.names[place], SelectRows(text, own)});
    }
    RowWriter writer(RowFormat::kJsonLines, true);
    const std::string text = writer.Emit(writer.Format(columns, std::ssize(own)));
    const std::vector<std::string_view> lines = Split(text, '\n');
    for (size_t i = 0; i < own.size(); ++i)
      origins.push_back({source.rows_before + own[i] + 1, "", std::string(lines[i])});
  }
  return origins;
}

}  // namespace coppice
