#include "tools/rows/row_writer.h"

#include <utf8proc.h>

#include <algorithm>

#include "runtime/fail.h"
#include "runtime/table/batches.h"
#include "runtime/table/cell.h"
#include "runtime/values/elements.h"
#include "runtime/values/text.h"
#include "tools/text/encodings.h"
#include "tools/text/json_writer.h"

namespace coppice {
namespace {

void AppendNested(std::string& out, const Tensor& tensor, int axis, int64_t index) {
  if (axis == tensor.rank()) return AppendJsonElement(out, tensor, index);
  out += '[';
  for (int64_t i = 0; i < tensor.dim(axis); ++i)
    AppendNested(i == 0 ? out : out += ", ", tensor, axis + 1, index * tensor.dim(axis) + i);
  out += ']';
}

void AppendRagged(std::string& out, const Value& value, size_t level, int64_t index) {
  if (level == value.structure.size()) return AppendNested(out, value.tensor, 1, index);
  const auto splits = value.structure[level].values<int64_t>();
  out += '[';
  for (int64_t i = splits[index]; i < splits[index + 1]; ++i)
    AppendRagged(i == splits[index] ? out : out += ", ", value, level + 1, i);
  out += ']';
}

void AppendJsonRow(std::string& out, const OutputColumn& column, int64_t row) {
  if (column.value.layout != Layout::kDense) return AppendRagged(out, column.value, 0, row);
  AppendNested(out, column.value.tensor, column.is_repeated ? 0 : 1, column.is_repeated ? 0 : row);
}

int64_t CellsPerRow(const OutputColumn& column) {
  if (column.value.layout != Layout::kDense) return 1;
  return column.value.tensor.shape().From(column.is_repeated ? 0 : 1).elements();
}

/// Calls `text` with a cell that is text, and `number` to append one that is not.
template <typename Text, typename Number>
void ForEachCell(const OutputColumn& column, int64_t width, int64_t row, const Text& text,
                 const Number& number) {
  const Tensor& tensor = column.value.tensor;
  if (column.value.layout != Layout::kDense) {
    std::string list;
    AppendJsonRow(list, column, row);
    return text(list);
  }
  const int64_t first = column.is_repeated ? 0 : row * width;
  for (int64_t i = first; i < first + width; ++i) {
    if (tensor.dtype() == DType::kString) {
      text(tensor.values<std::string_view>()[i]);
    } else if (tensor.dtype() == DType::kBool) {
      text(tensor.values<bool>()[i] ? "true" : "false");
    } else {
      number(tensor, i);
    }
  }
}

bool CouldBeFormula(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  if (first == std::string_view::npos) return false;
  const char lead = text[first];
  if (lead == '+' || lead == '-')
    return text.find_first_not_of("0123456789+-.,eE ") != std::string_view::npos ||
           !LooksLikeNumber(text);
  return lead == '=' || lead == '@' || lead == '\t' || lead == '\r' || lead == '\n';
}

/// How many cells of a terminal the text takes.
size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    int32_t point = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &point);
    width += size < 0 ? 1 : utf8proc_charwidth(point);
    text.remove_prefix(size < 0 ? 1 : size);
  }
  return width;
}

void AppendLine(std::string& out, std::span<const std::string> cells,
                std::span<const size_t> widths) {
  for (size_t i = 0; i < cells.size(); ++i) {
    out += cells[i];
    if (i + 1 < cells.size())
      out.append(std::max(widths[i], DisplayWidth(cells[i])) - DisplayWidth(cells[i]) + 2, ' ');
  }
  out.erase(out.find_last_not_of(' ') + 1);
  out += '\n';
}

}  // namespace

void AppendCsvCell(std::string& out, std::string_view text, char separator, bool verbatim) {
  const bool is_guarded = !verbatim && CouldBeFormula(text);
  // A spreadsheet may split on any of these.
  const bool is_quoted = std::ranges::any_of(text, [separator](char byte) {
    return byte == separator || byte == '"' || byte == ';' || byte == '\t' || byte == '\r' ||
           byte == '\n';
  });
  if (is_quoted) out += '"';
  if (is_guarded) out += '\'';
  if (!is_quoted) {
    out += text;
    return;
  }
  for (const char byte : text) {
    if (byte == '"') out += '"';
    out += byte;
  }
  out += '"';
}

std::string Printable(std::string_view text) {
  const bool is_text = IsUtf8(text);
  std::string shown;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    shown += code < ' ' || code == 0x7F || (code > 0x7F && !is_text)
                 ? fmt::format("\\x{:02x}", code)
                 : std::string(1, byte);
  }
  return shown;
}

std::string AlignColumns(const std::vector<std::vector<std::string>>& lines,
                         std::string_view indent) {
  std::vector<size_t> widths;
  for (const auto& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], DisplayWidth(line[i]));
  }
  std::string text;
  for (const auto& line : lines) AppendLine(text += indent, line, widths);
  return text;
}

RowWriter::Piece RowWriter::Format(std::span<const OutputColumn> given, int64_t rows) const {
  Piece piece{{}, {}, {}, rows};
  std::vector<OutputColumn> columns(given.begin(), given.end());
  std::vector<int64_t> widths;
  const bool is_json = format_ == RowFormat::kJsonLines || format_ == RowFormat::kJson;
  // All that comes before a value in JSON.
  std::vector<std::string> keys;
  for (OutputColumn& column : columns) {
    const char* before = !keys.empty() ? ", " : format_ == RowFormat::kJson ? ",\n{" : "{";
    keys.push_back(before + JsonString(column.name) + ": ");
    if (column.value.layout == Layout::kSparse) column.value = AsRagged(column.value);
    widths.push_back(is_json ? 1 : CellsPerRow(column));
    for (int64_t i = 0; i < widths.back(); ++i)
      piece.header.push_back(widths.back() == 1 ? column.name
                                                : fmt::format("{}_{}", column.name, i));
  }

  // The first rows show how much room the rest need.
  constexpr int64_t kSampleRows = 256;
  std::string& out = piece.text;
  const char separator = format_ == RowFormat::kTsv ? '\t' : ',';
  for (int64_t row = 0; row < rows; ++row) {
    const size_t start = out.size();
    if (row == kSampleRows) out.reserve(start / kSampleRows * rows * 9 / 8);
    for (size_t i = 0; i < columns.size(); ++i) {
      if (is_json) {
        AppendJsonRow(out += keys[i], columns[i], row);
      } else if (format_ == RowFormat::kTable) {
        ForEachCell(
            columns[i], widths[i], row,
            [&](std::string_view text) { piece.cells.push_back(Printable(text)); },
            [&](const Tensor& tensor, int64_t at) {
              AppendNumber(piece.cells.emplace_back(), tensor, at);
            });
      } else {
        ForEachCell(
            columns[i], widths[i], row,
            [&](std::string_view text) {
              AppendCsvCell(out, text, separator, verbatim_);
              out += separator;
            },
            [&](const Tensor& tensor, int64_t at) {
              AppendNumber(out, tensor, at);
              out += separator;
            });
      }
    }
    if (is_json) out += format_ == RowFormat::kJson ? "}" : "}\n";
    if (is_json || format_ == RowFormat::kTable || out.size() == start) continue;
    // An empty line would not read back as a row.
    if (out.size() == start + 1) out.insert(start, "\"\"");
    out.back() = '\n';
  }
  return piece;
}

std::string RowWriter::AlignTable(const Piece& piece, bool is_first) {
  std::vector<std::string> names(header_.size());
  std::ranges::transform(header_, names.begin(), Printable);
  std::string text;
  if (is_first) {
    widths_.resize(names.size());
    std::ranges::transform(names, widths_.begin(), DisplayWidth);
    for (size_t i = 0; i < piece.cells.size(); ++i)
      widths_[i % names.size()] = std::max(widths_[i % names.size()], DisplayWidth(piece.cells[i]));
    AppendLine(text, names, widths_);
  }
  for (size_t i = 0; i < piece.cells.size(); i += names.size())
    AppendLine(text, std::span(piece.cells).subspan(i, names.size()), widths_);
  return text;
}

std::string RowWriter::Emit(Piece piece) {
  // A batch with no rows may not know how wide the outputs are, so the header waits for rows.
  if (piece.rows == 0) {
    if (!started_) header_ = std::move(piece.header);
    return "";
  }
  const bool is_first = !std::exchange(started_, true);
  if (is_first) header_ = piece.header;
  Require(piece.header == header_,
          "the outputs' widths change from batch to batch: use --format jsonl");
  return Lay(std::move(piece), is_first);
}

std::string RowWriter::Lay(Piece piece, bool is_first) {
  if (format_ == RowFormat::kTable) return AlignTable(piece, is_first);
  if (format_ == RowFormat::kJson && is_first) piece.text[0] = '[';
  if (!is_first || format_ == RowFormat::kJson || format_ == RowFormat::kJsonLines)
    return std::move(piece.text);
  const char separator = format_ == RowFormat::kTsv ? '\t' : ',';
  const auto cell = [&](const std::string& name) {
    std::string text;
    AppendCsvCell(text, name, separator, verbatim_);
    return text;
  };
  return Join(header_, {&separator, 1}, cell) + "\n" + piece.text;
}

std::string RowWriter::Finish() {
  if (format_ == RowFormat::kJson) return started_ ? "\n]\n" : "[]\n";
  return started_ ? "" : Lay({}, true);
}

}  // namespace coppice
