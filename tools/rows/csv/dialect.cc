#include "tools/rows/csv/dialect.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "runtime/fail.h"
#include "runtime/table/name_index.h"
#include "runtime/values/text.h"
#include "tools/rows/csv/tokenizer.h"

namespace coppice {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
/// For a file of one column, whose cells may hold any of the separators.
constexpr char kNoSeparator = '\0';
constexpr size_t kLinesSearched = 50;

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

/// R's write.table separates by spaces unless it is told otherwise, and quotes every name.
std::string CandidateSeparators(std::string_view start, const ReadOptions& options) {
  if (options.separator != 0) return {options.separator};
  const std::string_view first_line = start.substr(0, start.find_first_of("\r\n"));
  const bool is_like_r = first_line.starts_with('"') && first_line.ends_with('"') &&
                         (first_line.find(R"(" ")") != std::string_view::npos ||
                          start.find("\n\"1\" ") != std::string_view::npos);
  return std::string(kSeparators) + (is_like_r ? " " : "");
}

/// Whether each row starts with a name of its own, for which the header has no cell, as R writes
/// it. Rows that are long because of a stray separator, a decimal comma or a nameless last column
/// must not pass for that, so names without quotes must be words, or rising counts.
bool HasRowNames(std::string_view text, const Line& header, char separator, bool must_be_quoted) {
  const size_t width = header.cells.size() + 1;
  std::unordered_set<std::string> names;
  size_t other_rows = 0;
  bool fills_last = false;
  bool all_quoted = true;
  bool has_points = false;
  bool are_words = true;
  bool are_counts = true;
  int64_t last_count = -1;
  for (RecordScanner record(text.substr(header.end), separator); record.Next();) {
    if (record.size() == 0) continue;
    if (record.size() + 1 == width) return false;
    if (record.size() != width) {
      ++other_rows;
      continue;
    }
    if (record[0].empty() || !names.emplace(record[0]).second) return false;
    fills_last = fills_last || !TrimSpace(record[width - 1]).empty();
    all_quoted = all_quoted && record.raw().starts_with('"');
    are_words = are_words && !LooksLikeNumber(record[0]);
    int64_t count = -1;
    const bool is_whole =
        std::from_chars(record[0].begin(), record[0].end(), count).ptr == record[0].end();
    are_counts = are_counts && is_whole && std::exchange(last_count, count) < count;
    for (size_t i = 1; i < width && !has_points; ++i)
      has_points = UseOfMark(record[i], '.') != MarkUse::kNone;
  }
  return fills_last && names.size() > other_rows &&
         (all_quoted ||
          (!must_be_quoted && (are_words || are_counts) && (separator != ',' || has_points)));
}

}  // namespace

Dialect FindDialect(std::string_view start, bool is_whole, const std::vector<std::string>& wanted,
                    const ReadOptions& options) {
  const char separator = options.separator;
  const CellFormat format{.missing = options.missing};
  const auto is_data = [&](const Line& line) { return IsMostlyNumbers(line, format); };
  std::unordered_set<std::string> names;
  for (const std::string& name : wanted) names.insert(NameKey(name, Likeness::kLoose));
  if (!is_whole) start = start.substr(0, start.find_last_of("\r\n") + 1);

  // The best line has most names, and then the separator that gives most lines one width.
  using Score = std::tuple<size_t, bool, size_t, bool, size_t>;
  std::optional<Score> best;
  Line header;
  Dialect dialect;
  for (const char candidate : CandidateSeparators(start, options)) {
    const std::vector<Line> lines = FirstLines(start, candidate);
    const auto [width, agreeing] = UsualWidth(lines);
    for (const Line& line : lines) {
      std::unordered_set<std::string> found;
      for (const std::string& cell : line.cells) {
        if (std::string loose = NameKey(cell, Likeness::kLoose); names.contains(loose))
          found.insert(std::move(loose));
      }
      const bool is_above_row_names = &line == lines.data() && line.cells.size() + 1 == width &&
                                      !is_data(line) && HasRowNames(start, line, candidate, true);
      const bool is_full = is_above_row_names || (line.cells.size() == width &&
                                                  (2 * line.Filled() > width || is_data(line)));
      // A comma that splits as evenly as another separator is a decimal comma.
      const Score score(found.size(), is_full && width > 1, agreeing, candidate != ',',
                        is_full ? 1 : 0);
      if (best && score <= *best) continue;
      best = score;
      header = line;
      dialect.separator =
          line.cells.size() > 1 || is_above_row_names || separator != 0 ? candidate : kNoSeparator;
    }
  }
  Require(best.has_value(), "the file is empty");
  dialect.has_wanted_names = std::get<0>(*best) > 0;
  dialect.has_header = dialect.has_wanted_names || !is_data(header) || CountsFromZero(header);
  dialect.is_spaced =
      HasSpaceAfterEach(start.substr(header.start, header.end - header.start), dialect.separator);
  dialect.header =
      dialect.has_header ? header.cells : std::vector<std::string>(header.cells.size());
  dialect.has_row_names =
      dialect.has_header && HasRowNames(start, header, dialect.separator, false);
  if (dialect.has_row_names) dialect.header.emplace(dialect.header.begin());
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

std::vector<DType> GuessColumnTypes(std::string_view rows, const Dialect& dialect,
                                    const ReadOptions& options) {
  const CellFormat format{.missing = options.missing};
  std::vector<int64_t> lead_of_numbers(dialect.header.size());
  for (RecordScanner record(rows, dialect.separator); record.Next();) {
    for (size_t i = 0; i < std::min(record.size(), lead_of_numbers.size()); ++i) {
      if (!format.IsMissing(record[i], DType::kFloat32))
        lead_of_numbers[i] += LooksLikeNumber(record[i]) ? 1 : -1;
    }
  }
  std::vector<DType> types(lead_of_numbers.size());
  std::ranges::transform(lead_of_numbers, types.begin(),
                         [](int64_t lead) { return lead >= 0 ? DType::kFloat64 : DType::kString; });
  return types;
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
