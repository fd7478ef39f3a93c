#include "tools/rows/csv/tokenizer.h"

#include <csv.h>
#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "tests/support/testing.h"
#include "tools/rows/csv/columns.h"

namespace coppice {
namespace {

using Records = std::vector<std::vector<std::string>>;

/// Nothing if libcsv refuses the text.
std::optional<Records> ReadWithLibcsv(std::string_view text, unsigned char options) {
  const auto on_cell = [](void* cell, size_t size, void* records) {
    static_cast<Records*>(records)->back().emplace_back(size == 0 ? "" : static_cast<char*>(cell),
                                                        size);
  };
  const auto on_record = [](int /*end*/, void* records) {
    static_cast<Records*>(records)->emplace_back();
  };
  Records records(1);
  csv_parser parser{};
  csv_init(&parser, options);
  const bool is_good =
      csv_parse(&parser, text.data(), text.size(), on_cell, on_record, &records) == text.size() &&
      csv_fini(&parser, on_cell, on_record, &records) == 0;
  csv_free(&parser);
  records.pop_back();
  return is_good ? std::optional(records) : std::nullopt;
}

/// Nothing if a record has a problem.
std::optional<Records> ReadWithScanner(std::string_view text) {
  Records records;
  for (RecordScanner record(text, ','); record.Next();) {
    if (!record.problem().empty()) return std::nullopt;
    if (record.size() > 0) records.emplace_back();
    for (size_t i = 0; i < record.size(); ++i) records.back().emplace_back(record[i]);
  }
  return records;
}

std::string RandomText(std::mt19937& random, std::string_view alphabet, size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& byte : text) byte = alphabet[random() % alphabet.size()];
  return text;
}

/// The padding is full of marks, which are not to be counted.
Chunk ChunkOf(const std::string& text) {
  const std::string padding(Chunk::kPadding, ',');
  const auto padded = std::make_shared<const std::string>(padding + text + padding);
  return {padded, std::string_view(*padded).substr(Chunk::kPadding, text.size())};
}

TEST(RecordScanner, AgreesWithLibcsv) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < 20000; ++i) {
    const std::string text = RandomText(random, "aab\xC3,,\"\"\n\r", 24);
    const std::optional<Records> records = ReadWithScanner(text);
    accepted += records ? 1 : 0;
    ASSERT_EQ(records, ReadWithLibcsv(text, records ? 0 : CSV_STRICT | CSV_STRICT_FINI))
        << testing::PrintToString(text);
  }
  EXPECT_GT(accepted, 5000);
}

TEST(RecordScanner, AgreesWithHowChunksAreCutAndCounted) {
  std::mt19937 random(2);
  for (int i = 0; i < 20000; ++i) {
    const std::string text = RandomText(random, "aa ,,\"\"\n\r", 30);
    const size_t end = EndOfLastRecord(std::string_view(text).substr(0, random() % 31), ',');
    RecordScanner record(text, ',');
    while (record.position() < end) record.Next();
    ASSERT_EQ(record.position(), end) << testing::PrintToString(text);
    ASSERT_EQ(record.next_line(), 1 + CountLineEnds(text.substr(0, end)))
        << testing::PrintToString(text);
  }
  EXPECT_EQ(EndOfLastRecord("a\n\"b\",\"c\nd", ','), 2U);
  EXPECT_EQ(EndOfLastRecord("a\n\"b\nc\"\r\n\"d\n", ','), 9U);
}

TEST(TokenizePlain, AgreesWithLibcsvOrDeclinesOnEverySimdTarget) {
  ForEachSimdTarget([] {
    std::mt19937 random(3);
    for (int i = 0; i < 1000; ++i) {
      const size_t columns = 1 + random() % 40;
      std::string text;
      for (size_t cell = 0, cells = columns * (1 + random() % 6); cell < cells; ++cell) {
        const bool is_quoted = random() % 4 < i % 5U;
        const std::string content =
            (cell % columns == 0 ? "x" : "") +
            RandomText(random, is_quoted ? "ab1\xC3," : "ab1\xC3", i % 3 * 4);
        text += is_quoted ? '"' + content + '"' : content;
        text += (cell + 1) % columns != 0 ? "," : i % 2 == 0 ? "\n" : "\r\n";
      }
      const bool is_damaged = random() % 2 == 0;
      if (is_damaged) text[random() % text.size()] = "a,\"\r\n"[random() % 5];
      CellGrid grid;
      if (!TokenizePlain(ChunkOf(text), ',', columns, grid)) {
        ASSERT_TRUE(is_damaged) << text;
        continue;
      }
      Records records(grid.rows);
      for (int64_t row = 0; row < grid.rows; ++row) {
        for (size_t column = 0; column < columns; ++column)
          records[row].emplace_back(grid.cell(row, column));
      }
      ASSERT_EQ(records, ReadWithLibcsv(text, CSV_STRICT)) << text;
    }
  });
}

template <typename T, typename Bits>
void CompareWithFastFloat(char mark, const std::string& quote) {
  std::mt19937 random(4);
  std::vector<std::string> cells;
  std::string text;
  while (cells.size() < 30000) {
    // The last two are next to the digits in ASCII.
    std::string cell =
        (random() % 3 == 0 ? "-" : "") + RandomText(random, "00112233445566778899.....-/:", 10);
    cells.push_back(cell);
    std::ranges::replace(cell, '.', mark);
    text += cells.size() % 3 == 0 ? fmt::format("9;{0}{1}{0}\n", quote, cell)
                                  : fmt::format("9;{}\n", cell);
  }
  CellGrid grid;
  ASSERT_TRUE(TokenizePlain(ChunkOf(text), ';', 2, grid));
  std::vector<bool> refused(cells.size());
  const size_t place = 1;
  const Value column =
      ParseColumn(grid, {"", {kDTypeOf<T>, {Shape::kUnknown}}}, {&place, 1}, {.decimal = mark},
                  [&](int64_t row, size_t /*column*/) { refused[row] = true; });
  for (size_t row = 0; row < cells.size(); ++row) {
    const std::string& cell = cells[row];
    if (cell.empty()) {
      ASSERT_TRUE(std::isnan(column.values<T>()[row]) && !refused[row]);
      continue;
    }
    T wanted = 0;
    const auto parsed = fast_float::from_chars(cell.data(), cell.data() + cell.size(), wanted);
    ASSERT_EQ(refused[row], parsed.ec != std::errc() || parsed.ptr != cell.data() + cell.size())
        << cell;
    if (refused[row]) continue;
    ASSERT_EQ(std::bit_cast<Bits>(column.values<T>()[row]), std::bit_cast<Bits>(wanted)) << cell;
  }
}

TEST(ParseColumn, GivesTheBitsOfFastFloatOnEverySimdTarget) {
  ForEachSimdTarget([] {
    for (const auto& [mark, quote] : {std::pair('.', ""), std::pair(',', "\"")}) {
      CompareWithFastFloat<float, uint32_t>(mark, quote);
      CompareWithFastFloat<double, uint64_t>(mark, quote);
    }
  });
}

TEST(ParseColumn, TakesAMatrixFromAnyPlacesAndNamesItsBadCell) {
  std::string text;
  for (int row = 0; row < 50; ++row) {
    const std::string whole = std::to_string(row);
    text += fmt::format("{0}.5,x,\"-{0}\",{1}\n", whole, row == 43 ? "?" : whole + "e1");
  }
  CellGrid grid;
  ASSERT_TRUE(TokenizePlain(ChunkOf(text), ',', 4, grid));
  const std::vector<size_t> places = {3, 0, 2};
  std::vector<std::pair<int64_t, size_t>> bad;
  const Value matrix =
      ParseColumn(grid, {"", {DType::kFloat32, {Shape::kUnknown, 3}}}, places, {},
                  [&](int64_t row, size_t place) { bad.emplace_back(row, place); });
  EXPECT_EQ(bad, (decltype(bad){{43, 3}}));
  for (size_t row = 0; row < 50; ++row) {
    const auto cells = matrix.values<float>().subspan(3 * row);
    const auto whole = static_cast<float>(row);
    EXPECT_TRUE((row == 43 || cells[0] == 10 * whole) && cells[1] == whole + 0.5F &&
                cells[2] == -whole)
        << row;
  }
}

}  // namespace
}  // namespace coppice
