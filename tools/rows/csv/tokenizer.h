#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tools/rows/byte_stream.h"

namespace coppice {

/// Reads records one at a time, by RFC 4180. Lines may end in LF, CRLF or CR, and a quote within an
/// unquoted cell is an ordinary character.
class RecordScanner {
 public:
  RecordScanner(std::string_view text, char separator, int64_t first_line = 1)
      : text_(text), separator_(separator), next_line_(first_line) {}

  /// Moves to the next record, or returns false at the end. An empty line is a record of no cells.
  bool Next();

  size_t size() const { return ends_.size(); }
  std::string_view operator[](size_t cell) const {
    const size_t start = cell == 0 ? 0 : ends_[cell - 1];
    return std::string_view(cells_).substr(start, ends_[cell] - start);
  }
  /// What is wrong with the record's quotes, if anything.
  std::string_view problem() const { return problem_; }

  int64_t line() const { return line_; }
  int64_t next_line() const { return next_line_; }
  /// The record as it was written, without its line end.
  std::string_view raw() const { return raw_; }
  /// Where the next record starts.
  size_t position() const { return position_; }

 private:
  void ReadQuoted();
  std::string_view ReadPlain();

  std::string_view text_;
  char separator_;
  size_t position_ = 0;
  int64_t line_ = 0;
  int64_t next_line_;
  std::string cells_;
  std::vector<size_t> ends_;
  std::string_view raw_;
  std::string_view problem_;
};

/// How many lines end in `text`, by LF, CRLF or CR.
int64_t CountLineEnds(std::string_view text);

/// Where the last whole record of `text` ends, or 0.
size_t EndOfLastRecord(std::string_view text, char separator);

/// Rows that all have the same number of cells. A cell's first byte and the 8 before its end can be
/// read, even if it is empty.
struct CellGrid {
  /// The cell between two marks, without its quotes.
  static std::string_view Between(std::string_view text, const uint32_t* bounds, bool has_quotes) {
    const char* const start = text.data() + (bounds[0] + 1);
    const size_t quotes = has_quotes && *start == '"' ? 1 : 0;
    return {start + quotes, bounds[1] - bounds[0] - 1 - 2 * quotes};
  }
  std::string_view cell(int64_t row, size_t column) const {
    return Between(text.bytes, &marks[row * stride + column], has_quotes);
  }

  Chunk text;
  /// The position of the byte before each cell, the first of which is -1, and then the last's end.
  std::shared_ptr<uint32_t[]> marks;
  size_t stride = 0;
  int64_t rows = 0;
  /// Whether a cell that starts with a quote is enclosed in a pair.
  bool has_quotes = false;
};

/// The fast way, for a chunk with no empty row, `columns` cells on every line and no quote or line
/// end within a cell. Otherwise it returns false.
bool TokenizePlain(const Chunk& chunk, char separator, size_t columns, CellGrid& grid);

/// The general way: a grid of copies of the records that it is given.
class GridBuilder {
 public:
  explicit GridBuilder(size_t columns) : columns_(columns) {}

  /// Cells that the record lacks are empty, and further ones are dropped.
  void Add(const RecordScanner& record);
  CellGrid Finish();

 private:
  size_t columns_;
  std::string text_ = std::string(Chunk::kPadding, '\0');
  std::vector<uint32_t> marks_ = {~0U};
};

}  // namespace coppice
