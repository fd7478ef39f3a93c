#include <array>
#include <charconv>
#include <cmath>
#include <random>

#include "runtime/values/elements.h"
#include "tests/support/testing.h"
#include "tools/rows/npz.h"
#include "tools/rows/row_writer.h"

namespace coppice {
namespace {

/// A batch of no rows, and then one of two.
std::string Write(RowFormat format) {
  const Tensor ids = Tensor::Of({"é", "a,\"b\"\n"});
  const Tensor scores = Tensor::Of({0.1F, -2.F, NAN, 1e20F}, {2, 2});
  RowWriter writer(format, false);
  std::string text;
  for (const int64_t rows : {0, 2}) {
    const std::vector<OutputColumn> columns = {
        {"id", ids.Rows(0, rows)}, {"p", scores.Rows(0, rows)}, {"ok", Tensor::Scalar(true), true}};
    text += writer.Emit(writer.Format(columns, rows));
  }
  return text + writer.Finish();
}

std::string CsvCell(std::string_view text, bool verbatim = false) {
  std::string cell;
  AppendCsvCell(cell, text, ',', verbatim);
  return cell;
}

TEST(RowWriter, WritesEachFormat) {
  EXPECT_EQ(Write(RowFormat::kCsv),
            "id,p_0,p_1,ok\né,0.1,-2,true\n\"a,\"\"b\"\"\n\",NaN,1e+20,true\n");
  EXPECT_EQ(Write(RowFormat::kTsv),
            "id\tp_0\tp_1\tok\né\t0.1\t-2\ttrue\n\"a,\"\"b\"\"\n\"\tNaN\t1e+20\ttrue\n");
  const std::string first = R"({"id": "é", "p": [0.1, -2], "ok": true})";
  const std::string second = R"({"id": "a,\"b\"\n", "p": ["NaN", 1e+20], "ok": true})";
  EXPECT_EQ(Write(RowFormat::kJsonLines), first + "\n" + second + "\n");
  EXPECT_EQ(Write(RowFormat::kJson), "[\n" + first + ",\n" + second + "\n]\n");
}

TEST(RowWriter, AlignsATableAndEscapesControlCharacters) {
  const std::vector<OutputColumn> columns = {{"id", Tensor::Of({"日本", "\x1b"})},
                                             {"n", Tensor::Of({1, 2})}};
  RowWriter writer(RowFormat::kTable, false);
  EXPECT_EQ(writer.Emit(writer.Format(columns, 2)), "id    n\n日本  1\n\\x1b  2\n");
}

TEST(RowWriter, WritesSparseRowsAsLists) {
  const std::vector<OutputColumn> columns = {
      {"s", Value::Sparse(Tensor::Of<int64_t>({1, 0, 1, 4}, {2, 2}), Tensor::Of({7, 8}),
                          Tensor::Of<int64_t>({2, 5}))}};
  EXPECT_EQ(RowWriter(RowFormat::kCsv, false).Format(columns, 2).text, "[]\n\"[7, 8]\"\n");
}

TEST(RowWriter, KeepsARowOfOneEmptyCell) {
  const std::vector<OutputColumn> columns = {{"s", Tensor::Of({""})}};
  EXPECT_EQ(RowWriter(RowFormat::kCsv, false).Format(columns, 1).text, "\"\"\n");
}

TEST(RowWriter, RefusesWidthsThatChange) {
  RowWriter writer(RowFormat::kCsv, false);
  const auto write = [&](int64_t width) {
    const std::vector<OutputColumn> columns = {{"p", Tensor(DType::kInt32, {1, width})}};
    writer.Emit(writer.Format(columns, 1));
  };
  write(2);
  EXPECT_TRUE(Fails([&] { write(3); }, "--format jsonl"));
}

TEST(AppendCsvCell, GuardsFormulasButNotNumbers) {
  for (const std::string text : {"=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "-nan(1)"}) {
    EXPECT_EQ(CsvCell(text), "'" + text);
    EXPECT_EQ(CsvCell(text, true), text);
  }
  for (const std::string text : {"-5", "+1.5e3", "a=b", ""}) EXPECT_EQ(CsvCell(text), text);
  EXPECT_EQ(CsvCell("a;=1"), "\"a;=1\"");
  EXPECT_EQ(CsvCell("\n=1"), "\"'\n=1\"");
}

TEST(AppendNumber, GivesTheTextOfToChars) {
  std::mt19937 random(1);
  const auto check = [](auto number) {
    std::array<char, 32> digits{};
    std::to_chars(digits.begin(), digits.end(), number);
    EXPECT_EQ(TextAt(Tensor::Scalar(number), 0), digits.data());
  };
  for (int i = 0; i < 20000 && !HasFailure(); ++i) {
    const double number = static_cast<double>(random() >> (random() % 32)) / std::pow(10, i % 12);
    check(-number);
    check(static_cast<float>(number));
  }
}

TEST(Npz, ReadsBackEveryLayoutAndNoticesDamage) {
  const NamedValues values = {
      {"text", Tensor::Of({"ünï", "", "abcdef", "x"}, {2, 2})},
      {"flag", Tensor::Scalar(true)},
      {"none", Tensor(DType::kInt16, {0, 3})},
      {"ragged", Value::Ragged(Tensor::Of({1., 2.}), {Tensor::Of<int64_t>({0, 0, 2})})},
      {"sparse", Value::Sparse(Tensor::Of<int64_t>({1, 0}, {1, 2}), Tensor::Of({7}),
                               Tensor::Of<int64_t>({2, 5}))}};
  std::string file = WriteNpz(values);
  const NamedValues read = ReadNpz(file, 1 << 20);
  for (const auto& [name, value] : values) EXPECT_EQ(read.at(name), value) << name;
  EXPECT_TRUE(Fails([&] { ReadNpz(file, 100); }, "max_batch_bytes", ErrorCode::kLimit));
  file[file.find("abcdef")] = 'A';
  EXPECT_TRUE(Fails([&] { ReadNpz(file, 1 << 20); }, "damaged"));
}

}  // namespace
}  // namespace coppice
