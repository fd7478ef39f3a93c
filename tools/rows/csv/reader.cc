#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/rows/csv/columns.h"
#include "tools/rows/csv/dialect.h"
#include "tools/rows/rows.h"

namespace coppice {
namespace {

/// What is wrong with each of some lines.
using Problems = std::map<int64_t, std::string>;

class CsvReader : public RowReader {
 public:
  CsvReader(ByteStream stream, const ReadOptions& options)
      : stream_(std::move(stream)), options_(options) {}

  std::vector<InputColumn> Describe(const std::vector<std::string>& expected) override {
    const Dialect dialect = Inspect(expected);
    return GuessColumns(stream_.Peek(0).substr(dialect.first_byte), dialect, options_);
  }

  bool Has(const std::string& name) override {
    return FindColumn(Inspect({name}).header, name).has_value();
  }

  void Start(std::vector<InputColumn> columns) override {
    columns_ = std::move(columns);
    std::vector<std::string> names = options_.keep;
    for (const InputColumn& column : columns_)
      names.insert(names.end(), {column.name, column.name + "_0"});
    dialect_ = Inspect(names);
    named_columns_ = dialect_.header.size();
    while (dialect_.has_header && named_columns_ > 1 && dialect_.header[named_columns_ - 1].empty())
      --named_columns_;
    for (const std::string& name : options_.keep)
      kept_.push_back(Locate({name, {DType::kString}}).at(0));
    std::vector<size_t> numeric;
    for (const InputColumn& column : columns_) {
      places_.push_back(Locate(column));
      if (IsNumeric(column.type.dtype))
        numeric.insert(numeric.end(), places_.back().begin(), places_.back().end());
    }
    stream_.Take(dialect_.first_byte);
    next_line_ = dialect_.first_line;
    const std::string_view rows = stream_.Peek(0);
    format_ = FindCellFormat(
        stream_.exhausted() ? rows : rows.substr(0, EndOfLastRecord(rows, dialect_.separator)),
        dialect_, numeric, options_);

    // A row with nothing in it is a spreadsheet's filler, unless every column may be missing.
    const auto is_float = [](const InputColumn& column) { return IsFloat(column.type.dtype); };
    scores_empty_rows_ = !options_.skip_empty_rows && numeric.size() >= dialect_.header.size() &&
                         std::ranges::all_of(columns_, is_float);
  }

  Loader Next() override {
    const Chunk chunk = At(fmt::format("line {}", next_line_), [&] {
      return TakeRows(stream_, options_, [&](std::string_view text) {
        return EndOfLastRecord(text, dialect_.separator);
      });
    });
    if (std::exchange(started_, true) && chunk.bytes.empty()) return nullptr;
    const int64_t lines = CountLineEnds(chunk.bytes);
    return [this, chunk, first_line = std::exchange(next_line_, next_line_ + lines)] {
      return Parse(chunk, first_line);
    };
  }

  double progress() const override { return stream_.progress(); }

 private:
  Dialect Inspect(const std::vector<std::string>& names) {
    constexpr size_t kSample = 256 << 10;
    size_t size = kSample;
    while (stream_.Peek(size).find_first_of("\r\n") == std::string_view::npos &&
           !stream_.exhausted()) {
      size *= 2;
      if (std::cmp_greater(size, options_.max_row_bytes))
        FailLimit("the first line", "max_row_bytes", options_.max_row_bytes);
    }
    const std::string_view start = stream_.Peek(size);
    CheckUtf8(stream_.exhausted() ? start : start.substr(0, start.find_last_of("\r\n")), 1);
    return FindDialect(start, stream_.exhausted(), names, options_);
  }

  /// A column's cells: the one of its name, or NAME_0 onwards, or all of them for a lone matrix.
  std::vector<size_t> Locate(const InputColumn& column) const {
    const std::vector<std::string>& header = dialect_.header;
    const int64_t width = column.type.layout == Layout::kDense ? WidthOf(column.type) : -1;
    if (const auto place = FindColumn(header, column.name); place && width <= 1) return {*place};
    std::vector<size_t> places;
    while (const auto place = FindColumn(header, fmt::format("{}_{}", column.name, places.size())))
      places.push_back(*place);
    if (!places.empty() && (width < 0 || std::ssize(places) == width)) return places;
    if (columns_.size() == 1 && &column == columns_.data() && (width > 1 || !dialect_.has_header))
      return AllButKept(column, width);
    if (column.optional) {
      options_.note(fmt::format("there is no column {}, so that feature is left out of every row",
                                Quote(column.name)));
      return {};
    }
    if (!dialect_.has_header)
      Fail("there is no column {}: the file has no header", Quote(column.name));
    if (width > 1)
      Fail("the input {} needs {} columns, from {}_0 on; the file has {}", Quote(column.name),
           width, column.name, QuoteNames(header));
    Fail("line {}: there is no column {}; the header has {}", dialect_.first_line - 1,
         Quote(column.name), QuoteNames(header));
  }

  std::vector<size_t> AllButKept(const InputColumn& column, int64_t width) const {
    std::vector<size_t> places(named_columns_);
    std::iota(places.begin(), places.end(), 0);
    if (std::ssize(places) != width)
      std::erase_if(places, [&](size_t place) { return std::ranges::count(kept_, place) > 0; });
    Require(width < 0 || std::ssize(places) == width,
            "the input {} takes {} columns by position, but the file has {}; name the others with "
            "--keep",
            Quote(column.name), width, places.size());
    return places;
  }

  /// The general tokenizer, which leaves out empty lines and those with problems, and adds to
  /// those.
  CellGrid Tokenize(const Chunk& chunk, int64_t first_line, Problems& problems,
                    std::vector<int64_t>& lines) const {
    GridBuilder grid(dialect_.header.size());
    for (RecordScanner record(chunk.bytes, dialect_.separator, first_line); record.Next();) {
      size_t filled = record.size();
      while (filled > 0 && TrimSpace(record[filled - 1]).empty()) --filled;
      if (filled == 0 && record.problem().empty()) {
        if (TrimSpace(record.raw()).empty() && record.size() <= 1) continue;
        if (!scores_empty_rows_ && dialect_.header.size() > 1) continue;
        if (dialect_.header.size() > 1 && !noted_empty_row_.exchange(true)) {
          options_.note(
              fmt::format("line {} is empty, and is read as a row of missing values; "
                          "--skip-empty-rows leaves such lines out",
                          record.line()));
        }
      }
      if (!record.problem().empty()) {
        problems.emplace(record.line(), fmt::format(": {}", record.problem()));
      } else if (record.size() < named_columns_ || filled > dialect_.header.size()) {
        problems.emplace(record.line(),
                         fmt::format(": expected {} cells, got {} in {}", named_columns_,
                                     record.size(), Quote(record.raw())));
      }
      if (problems.contains(record.line())) continue;
      grid.Add(record);
      lines.push_back(record.line());
    }
    return grid.Finish();
  }

  Batch Parse(const Chunk& chunk, int64_t first_line) const {
    CheckUtf8(chunk.bytes, first_line);
    Problems problems;
    // With bad cells and leave to go on, the chunk is read a second time without their rows.
    for (bool is_retry = false;; is_retry = true) {
      CellGrid grid;
      std::vector<int64_t> lines;
      if (is_retry || !TokenizePlain(chunk, dialect_.separator, dialect_.header.size(), grid))
        grid = Tokenize(chunk, first_line, problems, lines);
      const size_t known = problems.size();
      Batch batch = ParseGrid(grid, [&](int64_t row, size_t place, DType dtype) {
        const int64_t line = lines.empty() ? first_line + row : lines[row];
        if (problems.contains(line) ||
            (!options_.reject_bad_rows && !problems.empty() && problems.begin()->first < line))
          return;
        const std::string& name = dialect_.header[place];
        problems[line] =
            fmt::format(", column {}: {}", name.empty() ? std::to_string(place + 1) : Quote(name),
                        ExplainBadCell(grid.cell(row, place), format_, dtype));
      });
      if (problems.empty()) return batch;
      if (!options_.reject_bad_rows)
        Fail("line {}{}", problems.begin()->first, problems.begin()->second);
      if (problems.size() > known) continue;
      for (RecordScanner record(chunk.bytes, dialect_.separator, first_line); record.Next();) {
        const auto found = problems.find(record.line());
        if (found != problems.end())
          batch.rejected.push_back(
              {record.line(), found->second.substr(2), std::string(record.raw())});
      }
      return batch;
    }
  }

  Batch ParseGrid(const CellGrid& grid, FunctionRef<void(int64_t, size_t, DType)> bad) const {
    Batch batch{{}, grid.rows, {}, {}};
    for (size_t i = 0; i < columns_.size(); ++i) {
      const ValueType& type = columns_[i].type;
      batch.values[columns_[i].name] =
          ParseColumn(grid, columns_[i], places_[i], format_,
                      [&](int64_t row, size_t place) { bad(row, place, type.dtype); });
    }
    for (const size_t& place : kept_)
      batch.kept.push_back(ParseColumn(grid, {"", {DType::kString}}, {&place, 1},
                                       {.trims_text = dialect_.is_spaced}, [](int64_t, size_t) {})
                               .tensor);
    return batch;
  }

  ByteStream stream_;
  const ReadOptions& options_;
  Dialect dialect_;
  CellFormat format_;
  std::vector<InputColumn> columns_;
  std::vector<std::vector<size_t>> places_;
  std::vector<size_t> kept_;
  /// A row may stop short of unnamed columns at the end.
  size_t named_columns_ = 0;
  bool scores_empty_rows_ = false;
  mutable std::atomic<bool> noted_empty_row_ = false;
  int64_t next_line_ = 1;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<RowReader> OpenCsv(ByteStream stream, const ReadOptions& options) {
  return std::make_unique<CsvReader>(std::move(stream), options);
}

}  // namespace coppice
