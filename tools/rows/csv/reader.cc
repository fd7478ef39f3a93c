#include <algorithm>
#include <atomic>
#include <map>

#include "runtime/fail.h"
#include "runtime/table/placement.h"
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

  Header ReadHeader(const std::vector<std::string>& expected) override {
    if (!dialect_.has_wanted_names) dialect_ = Inspect(expected);
    Header header{.names = dialect_.header, .is_ordered = true, .holds_lists = false};
    // R and pandas give the column of the rows' names no name of its own.
    if (header.names[0].empty() && std::ranges::count(header.names, "") < std::ssize(header.names))
      header.row_labels = {0};
    MarkRowLabels(header, options_.row_labels);
    return header;
  }

  std::vector<DType> GuessTypes(const Header& /*header*/) override {
    return GuessColumnTypes(stream_.Peek(0).substr(dialect_.first_byte), dialect_, options_);
  }

  void Start(std::vector<InputColumn> columns) override {
    columns_ = std::move(columns);
    std::vector<std::string> names = options_.keep;
    for (const InputColumn& column : columns_)
      names.insert(names.end(), {column.name, column.name + "_0"});
    const Header header = ReadHeader(names);
    if (dialect_.has_row_names)
      options_.note(
          "each row has one cell more than the header, so its first is taken for its name, as R "
          "writes it");
    named_columns_ = NamedWidth(header.names);
    placement_ = At(fmt::format("line {}", std::max<int64_t>(1, dialect_.first_line - 1)),
                    [&] { return PlaceColumns(header, columns_, options_.keep, options_.note); });
    std::vector<size_t> numeric;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (IsNumeric(columns_[i].type.dtype))
        std::ranges::copy(placement_.inputs[i], std::back_inserter(numeric));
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
      constexpr size_t kUsualCellBytes = 8;
      return TakeRows(
          stream_, options_, ChunkBytesFor(columns_.size(), kUsualCellBytes),
          [&](std::string_view text) { return EndOfLastRecord(text, dialect_.separator); });
    });
    if (std::exchange(started_, true) && chunk.bytes.empty()) return nullptr;
    const int64_t lines = CountLineEnds(chunk.bytes);
    return [this, chunk, first_line = std::exchange(next_line_, next_line_ + lines)] {
      return Parse(chunk, first_line);
    };
  }

  CellFormat cell_format() const override { return format_; }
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
      if (options_.reject_bad_rows)
        batch.origins = [this, chunk, first_line, lines] {
          return Origins(chunk, first_line, lines);
        };
      batch.place_of = [first_line, lines = std::move(lines)](int64_t row) {
        return fmt::format("line {}", lines.empty() ? first_line + row : lines[row]);
      };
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

  /// The records on those lines, or with none listed all of them.
  std::vector<RejectedRow> Origins(const Chunk& chunk, int64_t first_line,
                                   const std::vector<int64_t>& lines) const {
    std::vector<RejectedRow> rows;
    for (RecordScanner record(chunk.bytes, dialect_.separator, first_line); record.Next();) {
      if (lines.empty() || std::ranges::binary_search(lines, record.line()))
        rows.push_back({record.line(), "", std::string(record.raw())});
    }
    return rows;
  }

  Batch ParseGrid(const CellGrid& grid, FunctionRef<void(int64_t, size_t, DType)> bad) const {
    Batch batch{.rows = grid.rows};
    for (size_t i = 0; i < columns_.size(); ++i) {
      const ValueType& type = columns_[i].type;
      batch.values[columns_[i].name] =
          ParseColumn(grid, columns_[i], placement_.inputs[i], format_,
                      [&](int64_t row, size_t place) { bad(row, place, type.dtype); });
    }
    for (const size_t& place : placement_.kept)
      batch.kept.push_back(ParseColumn(grid, {"", {DType::kString}}, {&place, 1},
                                       {.trims_text = dialect_.is_spaced}, [](int64_t, size_t) {})
                               .tensor);
    return batch;
  }

  ByteStream stream_;
  ReadOptions options_;
  Dialect dialect_;
  CellFormat format_;
  std::vector<InputColumn> columns_;
  ColumnPlaces placement_;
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
