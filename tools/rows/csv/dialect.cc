#include "tools/rows/csv/dialect.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>

#include "runtime/fail.h"
#include "runtime/values/text.h"
#include "tools/rows/csv/tokenizer.h"

namespace coppice {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
/// For a file of one column, whose cells may hold any of the separators.
constexpr char kNoSeparator = '\0';
constexpr size_t kLinesSearched = 50;

std::string LooseName(std::string_view name) {
  name = TrimSpace(name);
  uint8_t* folded = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const uint8_t*>(name.data()), std::ssize(name), &folded,
                   static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE |
                                                  UTF8PROC_COMPAT));  // NOLINT(*EnumCastOutOfRange)
  std::string loose = size < 0 ? std::string(name) : std::string(folded, folded + size);
  std::free(folded);
  std::ranges::replace_if(
      loose, [](char each) { return each == ' ' || each == '-' || each == '\n'; }, '_');
  return loose;
}

struct Line {
  std::vector<std::string> cells;
  size_t start = 0;
  int64_t number = 0;
  size_t end = 0;
  int64_t next_number = 0;

  size_t Filled() const { return cells.size() - std::ranges::count(cells, ""); }
};

std::vector<Line> FirstLines(std::string_view text, char separator) {
  std::vector<Line> lines;
  RecordScanner record(text, separator);
  for (size_t start = 0; lines.size() < kLinesSearched && record.Next();
       start = record.position()) {
    Line line{{}, start, record.line(), record.position(), record.next_line()};
    for (size_t i = 0; i < record.size(); ++i) line.cells.emplace_back(TrimSpace(record[i]));
    // Excel names the separator on a line of its own.
    if (line.Filled() > 0 && !Lowercase(record.raw()).starts_with("sep="))
      lines.push_back(std::move(line));
  }
  return lines;
}

/// The commonest number of cells, and how many lines have it.
std::pair<size_t, size_t> UsualWidth(const std::vector<Line>& lines) {
  std::map<size_t, size_t> counts;
  for (const Line& line : lines) ++counts[line.cells.size()];
  std::pair<size_t, size_t> usual;
  for (const auto& entry : counts) {
    if (entry.second >= usual.second) usual = entry;
  }
  return usual;
}

/// Whether it is a row of numbers, perhaps with a bad cell, and so neither a title nor a header.
bool IsMostlyNumbers(const Line& line, const CellFormat& format) {
  int64_t lead = 0;
  for (const std::string& cell : line.cells) {
    if (!cell.empty())
      lead += format.IsMissing(cell, DType::kFloat32) || LooksLikeNumber(cell) ? 1 : -1;
  }
  return lead >= 0;
}

bool HasSpaceAfterEach(std::string_view line, char separator) {
  const std::vector<std::string_view> cells = Split(line, separator);
  return cells.size() > 1 && std::all_of(cells.begin() + 1, cells.end(), [](std::string_view cell) {
           return cell.starts_with(' ');
         });
}

/// What pandas writes above columns that have no names.
bool CountsFromZero(const Line& line) {
  for (size_t i = 0; i < line.cells.size(); ++i) {
    if (line.cells[i] != std::to_string(i)) return false;
  }
  return line.cells.size() > 2;
}

}  // namespace

Dialect FindDialect(std::string_view start, bool is_whole, const std::vector<std::string>& wanted,
                    const ReadOptions& options) {
  const char separator = options.separator;
  const CellFormat format{.missing = options.missing};
  const auto is_data = [&](const Line& line) { return IsMostlyNumbers(line, format); };
  std::set<std::string> names;
  for (const std::string& name : wanted) names.insert(LooseName(name));
  if (!is_whole) start = start.substr(0, start.find_last_of("\r\n") + 1);

  // The best line has most names, and then the separator that gives most lines one width.
  using Score = std::tuple<size_t, bool, size_t, bool, size_t>;
  std::optional<Score> best;
  Line header;
  Dialect dialect;
  for (const char candidate : separator != 0 ? std::string_view(&separator, 1) : kSeparators) {
    const std::vector<Line> lines = FirstLines(start, candidate);
    const auto [width, agreeing] = UsualWidth(lines);
    for (const Line& line : lines) {
      std::set<std::string> found;
      for (const std::string& cell : line.cells) {
        if (std::string loose = LooseName(cell); names.contains(loose))
          found.insert(std::move(loose));
      }
      const bool is_full =
          line.cells.size() == width && (2 * line.Filled() > width || is_data(line));
      // A comma that splits as evenly as another separator is a decimal comma.
      const Score score(found.size(), is_full && width > 1, agreeing, candidate != ',',
                        is_full ? 1 : 0);
      if (best && score <= *best) continue;
      best = score;
      header = line;
      dialect.separator = line.cells.size() > 1 || separator != 0 ? candidate : kNoSeparator;
    }
  }
  Require(best.has_value(), "the file is empty");
  dialect.has_header = std::get<0>(*best) > 0 || !is_data(header) || CountsFromZero(header);
  dialect.is_spaced =
      HasSpaceAfterEach(start.substr(header.start, header.end - header.start), dialect.separator);
  dialect.header =
      dialect.has_header ? header.cells : std::vector<std::string>(header.cells.size());
  if (!dialect.has_header) {
    // A first row of the wrong width is to be reported, not passed over as a title.
    const std::vector<Line> lines = FirstLines(start, dialect.separator);
    if (const auto first = std::ranges::find_if(lines, is_data); first != lines.end())
      header = *first;
  }
  dialect.first_byte = dialect.has_header ? header.end : header.start;
  dialect.first_line = dialect.has_header ? header.next_number : header.number;
  return dialect;
}

std::optional<size_t> FindColumn(std::span<const std::string> header, std::string_view name) {
  std::vector<size_t> matches;
  for (size_t i = 0; i < header.size(); ++i) {
    if (header[i] == name) matches.push_back(i);
  }
  const bool is_exact = !matches.empty();
  const std::string loose = is_exact ? "" : LooseName(name);
  for (size_t i = 0; !is_exact && i < header.size(); ++i) {
    if (LooseName(header[i]) == loose) matches.push_back(i);
  }
  if (matches.size() > 1)
    Fail("columns {} and {} both match the name {}", matches[0] + 1, matches[1] + 1, Quote(name));
  return matches.empty() ? std::nullopt : std::optional(matches[0]);
}

std::vector<InputColumn> GuessColumns(std::string_view rows, const Dialect& dialect,
                                      const ReadOptions& options) {
  const CellFormat format{.missing = options.missing};
  std::vector<int64_t> lead_of_numbers(dialect.header.size());
  for (RecordScanner record(rows, dialect.separator); record.Next();) {
    for (size_t i = 0; i < std::min(record.size(), lead_of_numbers.size()); ++i) {
      if (!format.IsMissing(record[i], DType::kFloat32))
        lead_of_numbers[i] += LooksLikeNumber(record[i]) ? 1 : -1;
    }
  }
  std::vector<InputColumn> columns(dialect.header.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i] = {dialect.header[i],
                  {lead_of_numbers[i] >= 0 ? DType::kFloat32 : DType::kString, {Shape::kUnknown}}};
  }
  return columns;
}

CellFormat FindCellFormat(std::string_view rows, const Dialect& dialect,
                          const std::vector<size_t>& numeric, const ReadOptions& options) {
  if (options.decimal != 0) return {options.decimal, true, options.missing, dialect.is_spaced};
  bool has_points = false;
  bool has_commas = false;
  std::string doubt;
  for (RecordScanner record(rows, dialect.separator, dialect.first_line);
       !has_points && record.Next();) {
    for (const size_t column : numeric) {
      if (column >= record.size()) continue;
      const MarkUse point = UseOfMark(record[column], '.');
      has_points = has_points || point == MarkUse::kDecimal;
      has_commas = has_commas || UseOfMark(record[column], ',') == MarkUse::kDecimal;
      if (point == MarkUse::kAmbiguous && doubt.empty())
        doubt = fmt::format("line {}: {}", record.line(), Quote(record[column]));
    }
  }
  // Semicolons come with decimal commas, and so with points between thousands.
  if (!has_points && !has_commas && !doubt.empty() && dialect.separator == ';') {
    Fail(
        "{} could be a decimal or a count of thousands; say which mark is the decimal one with "
        "--decimal",
        doubt);
  }
  return {has_commas && !has_points ? ',' : '.', has_points != has_commas, options.missing,
          dialect.is_spaced};
}

}  // namespace coppice
