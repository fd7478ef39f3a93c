#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/value.h"

namespace coppice {

enum class RowFormat : uint8_t { kTable, kCsv, kTsv, kJsonLines, kJson };

/// A named value whose first dimension is the rows, unless it is the same for all of them.
struct OutputColumn {
  std::string name;
  Value value;
  bool is_repeated = false;
};

/// Turns batches of rows into text, in two steps so that threads can share the costly one.
class RowWriter {
 public:
  struct Piece {
    std::vector<std::string> header;
    std::string text;
    /// For a table, in place of `text`.
    std::vector<std::string> cells;
    int64_t rows = 0;
  };

  /// With `verbatim`, CSV text is not kept from turning into a spreadsheet's formula.
  RowWriter(RowFormat format, bool verbatim) : format_(format), verbatim_(verbatim) {}

  /// Any thread may call it. An output with several values in a row has a column for each in a
  /// table or CSV (NAME_0 onwards), and a list in JSON.
  Piece Format(std::span<const OutputColumn> columns, int64_t rows) const;

  /// The next text of the file, for each piece in order, and then its last.
  std::string Emit(Piece piece);
  std::string Finish();

 private:
  std::string Lay(Piece piece, bool is_first);
  std::string AlignTable(const Piece& piece, bool is_first);

  RowFormat format_;
  bool verbatim_;
  bool started_ = false;
  std::vector<std::string> header_;
  std::vector<size_t> widths_;
};

void AppendCsvCell(std::string& out, std::string_view text, char separator = ',',
                   bool verbatim = false);

/// A user's text for a terminal, with control characters and bytes that are not UTF-8 escaped.
std::string Printable(std::string_view text);

/// Lines with their cells padded to line up.
std::string AlignColumns(const std::vector<std::vector<std::string>>& lines,
                         std::string_view indent = "");

}  // namespace coppice
