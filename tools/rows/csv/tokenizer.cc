#include "tools/rows/csv/tokenizer.h"

#include <algorithm>

#include "tools/rows/csv/scan.h"

namespace coppice {
namespace {

bool IsLineEnd(char byte) { return byte == '\n' || byte == '\r'; }

/// A place shortly before the last line end that is known to be outside quotes, or 0. A lone quote
/// that cannot start a cell either closes one or is an ordinary character.
size_t LatePlaceOutsideQuotes(std::string_view text, char separator) {
  constexpr size_t kSearched = 1024;
  const size_t end = text.find_last_of("\r\n");
  if (end == std::string_view::npos) return 0;
  for (size_t at = end - std::min(end, kSearched); (at = text.find('"', at + 1)) < end;) {
    const char before = text[at - 1];
    if (before != separator && before != ' ' && before != '"' && !IsLineEnd(before) &&
        text[at + 1] != '"')
      return at + 1;
  }
  return 0;
}

/// `start` is outside quotes. The result is 0 if no record ends after it.
size_t LastRecordEndAfter(std::string_view text, char separator, size_t start) {
  size_t end = 0;
  while (start < text.size()) {
    size_t quote = start;
    for (;; ++quote) {
      quote = std::min(text.find('"', quote), text.size());
      const size_t before = quote == 0
                                ? std::string_view::npos
                                : text.find_last_not_of(separator == ' ' ? '\0' : ' ', quote - 1);
      if (quote == text.size() || before == std::string_view::npos || text[before] == separator ||
          IsLineEnd(text[before]))
        break;
    }
    if (const size_t last = text.substr(start, quote - start).find_last_of("\r\n");
        last != std::string_view::npos)
      end = start + last + 1;
    // A doubled quote closes the cell and opens it again.
    for (start = quote; start < text.size() && text[start] == '"';)
      start = std::min(text.find('"', start + 1), text.size()) + 1;
  }
  return end;
}

}  // namespace

std::string_view RecordScanner::ReadPlain() {
  const size_t start = position_;
  while (position_ < text_.size() && text_[position_] != separator_ && !IsLineEnd(text_[position_]))
    ++position_;
  return text_.substr(start, position_ - start);
}

void RecordScanner::ReadQuoted() {
  while (true) {
    const size_t start = position_ + 1;
    const size_t quote = std::min(text_.find('"', start), text_.size());
    const std::string_view part = text_.substr(start, quote - start);
    cells_ += part;
    if (std::ranges::any_of(part, IsLineEnd)) next_line_ += CountLineEnds(part);
    position_ = std::min(quote + 1, text_.size());
    if (quote == text_.size()) problem_ = "a quote is never closed";
    if (position_ == text_.size() || text_[position_] != '"') break;
    cells_ += '"';
  }
  if (ReadPlain().find_first_not_of(' ') != std::string_view::npos)
    problem_ = "text follows a closing quote";
}

bool RecordScanner::Next() {
  if (position_ >= text_.size()) return false;
  cells_.clear();
  ends_.clear();
  problem_ = {};
  line_ = next_line_++;
  const size_t start = position_;
  for (bool more = !IsLineEnd(text_[position_]); more;) {
    // Some writers put a space after each separator, even before a quote.
    const size_t first = separator_ == ' ' ? position_ : text_.find_first_not_of(' ', position_);
    if (first < text_.size() && text_[first] == '"') {
      position_ = first;
      ReadQuoted();
    } else {
      cells_ += ReadPlain();
    }
    ends_.push_back(cells_.size());
    more = position_ < text_.size() && text_[position_] == separator_;
    position_ += more ? 1 : 0;
  }
  raw_ = text_.substr(start, position_ - start);
  position_ =
      std::min(text_.size(), position_ + (text_.substr(position_).starts_with("\r\n") ? 2 : 1));
  return true;
}

int64_t CountLineEnds(std::string_view text) {
  size_t count = CountByte(text, '\n');
  for (size_t at = 0; (at = text.find('\r', at)) != std::string_view::npos; ++at)
    count += text.substr(at).starts_with("\r\n") ? 0 : 1;
  return static_cast<int64_t>(count);
}

size_t EndOfLastRecord(std::string_view text, char separator) {
  // The LF that goes with a last CR may be yet to come.
  if (text.ends_with('\r')) text.remove_suffix(1);
  const size_t late = LatePlaceOutsideQuotes(text, separator);
  const size_t end = LastRecordEndAfter(text, separator, late);
  return end > 0 || late == 0 ? end : LastRecordEndAfter(text, separator, 0);
}

bool TokenizePlain(const Chunk& chunk, char separator, size_t columns, CellGrid& grid) {
  const std::string_view text = chunk.bytes;
  if (!text.ends_with('\n')) return false;
  const bool has_returns = text.ends_with("\r\n");
  // A CR ends the last cell, and leaves an empty one before the LF.
  grid = {chunk, std::make_shared_for_overwrite<uint32_t[]>(text.size() + 2 * Chunk::kPadding),
          columns + (has_returns ? 1 : 0)};
  grid.marks[0] = ~0U;
  const MarkCounts counts = FindMarks(text, separator, &grid.marks[1]);
  if (counts.has_hard_quotes) return false;
  grid.has_quotes = counts.has_quotes;
  const size_t rows = counts.marks / grid.stride;
  if (counts.marks != rows * grid.stride || counts.separators != rows * (columns - 1)) return false;
  for (size_t row = 0; row < rows; ++row) {
    const uint32_t* marks = &grid.marks[row * grid.stride];
    const uint32_t end = marks[grid.stride];
    if (text[end] != '\n' || (has_returns && text[end - 1] != '\r')) return false;
    uint32_t filled = marks[0] + 1;
    while (text[filled] == separator || text[filled] == ' ' || text[filled] == '\t' ||
           text[filled] == '"')
      ++filled;
    if (IsLineEnd(text[filled])) return false;
  }
  grid.rows = static_cast<int64_t>(rows);
  return true;
}

void GridBuilder::Add(const RecordScanner& record) {
  for (size_t column = 0; column < columns_; ++column) {
    if (column < record.size()) text_ += record[column];
    marks_.push_back(static_cast<uint32_t>(text_.size() - Chunk::kPadding));
    text_ += '\n';
  }
}

CellGrid GridBuilder::Finish() {
  const auto text = std::make_shared<const std::string>(std::move(text_));
  const auto marks = std::make_shared<std::vector<uint32_t>>(std::move(marks_));
  return {{text, std::string_view(*text).substr(Chunk::kPadding)},
          {marks, marks->data()},
          columns_,
          static_cast<int64_t>((marks->size() - 1) / columns_)};
}

}  // namespace coppice
