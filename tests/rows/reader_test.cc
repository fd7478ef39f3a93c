#include <unistd.h>
#include <zlib.h>

#include <cmath>
#include <cstdio>

#include "runtime/table/batches.h"
#include "runtime/table/row_dependence.h"
#include "tests/support/testing.h"
#include "tools/rows/crc.h"
#include "tools/rows/input_file.h"
#include "tools/rows/npz.h"

namespace coppice {
namespace {

using namespace std::string_literals;

const InputColumn kMass = {"body_mass", {DType::kFloat32, {-1}}};
const InputColumn kIsland = {"island", {DType::kString, {-1}}};
const InputColumn kYear = {"year", {DType::kInt64, {-1}}};
const InputColumn kMatrix = {"features", {DType::kFloat32, {-1, 3}}};

/// It has no extension, so its format has to be found from its bytes.
struct ScratchFile {
  explicit ScratchFile(std::string_view bytes, bool gzipped = false) {
    gzFile file = gzopen(path.c_str(), gzipped ? "wb" : "wbT");
    gzfwrite(bytes.data(), 1, bytes.size(), file);
    gzclose(file);
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { std::remove(path.c_str()); }

  std::string path = testing::TempDir() + "coppice-rows-" + std::to_string(getpid());
};

std::vector<Batch> ReadBatches(const ScratchFile& scratch, const std::vector<InputColumn>& columns,
                               const ReadOptions& options = {}) {
  InputFile file(scratch.path, options);
  file.Start(columns);
  std::vector<Batch> batches;
  while (const RowReader::Loader load = file.Next()) batches.push_back(load());
  return batches;
}

Batch Read(std::string_view bytes, const std::vector<InputColumn>& columns,
           const ReadOptions& options = {}) {
  return ReadBatches(ScratchFile(bytes), columns, options).at(0);
}

Value ReadOne(std::string_view bytes, const InputColumn& column, const ReadOptions& options = {}) {
  return Read(bytes, {column}, options).values.at(column.name);
}

testing::AssertionResult Refuses(std::string_view bytes, const std::vector<InputColumn>& columns,
                                 std::string_view fragment, ErrorCode code = ErrorCode::kInvalid) {
  return Fails([&] { Read(bytes, columns); }, fragment, code);
}

TEST(Rows, AreTheSameHoweverTheyAreSaved) {
  const NamedValues wanted = {{"body_mass", Tensor::Of({1234.5F, NAN})},
                              {"island", Tensor::Of({"Dream", "NA"})}};
  for (
      const std::string& text : std::vector<std::string>{
          "island,body_mass\nDream,1234.5\nNA,NA\n",
          "\xEF\xBB\xBFisland,body_mass\r\nDream,1234.5\r\nNA,",
          "island,body_mass\rDream,1234.5\rNA,\r",
          "island\tbody_mass\nDream\t1.2345e3\nNA\t\n",
          "sep=;\nisland;body_mass\nDream;1.234,5\nNA;\n",
          "\"island\",\"body_mass\"\n\"Dream\",\"1,234.5\"\n\"NA\",\"\"\n",
          "\"island\"\t\"body_mass\"\n\"1\"\t\"Dream\"\t1234.5\n\"2\"\t\"NA\"\tNA\n",
          "\"island\" \"body_mass\"\n\"a b\" \"Dream\" 1234.5\n\"c\" \"NA\" NA\n",
          "island,body_mass\n1,Dream,1234.5\n2,NA,NA\n",
          "island,body_mass\nDream,1234.5,\nNA,,\n",
          R"({"instances": [{"island": "Dream", "body_mass": 1234.5}, {"island": "NA", "body_mass": NaN}]})",
          R"({"signature_name": "", "instances": [
{"island": {"b64": "RHJlYW0="},
"body_mass": 1234.5},
{"island": "NA"}
]})",
          R"({"instances": [2], "island": "Dream", "body_mass": 1234.5}
{"island": "NA"})",
          "island, body_mass\nDream, 1234.5\nNA, NA\n",
          "body_mass | island\n1234.5 | Dream\n | NA\n",
          "island,body_mass\nDream,1234.5\n , \nNA,\n",
          "Penguins,,\n\n Island ,Body Mass,\nDream,+1234.5,\n,,\n\nNA,\n",
          "{\"island\": \"Dream\", \"body_mass\": 1234.5}\r\n\r\n{\"island\": \"NA\"}",
          R"([{"Island": "Dream", "body_mass": "1234.5"}, {"island": "NA", "body_mass": NaN}])",
          R"({"inputs": {"island": {"dtype": "string", "shape": [2], "values": ["Dream", "NA"]},
               "body_mass": {"dtype": "float32", "shape": [2], "values": [1234.5, "NaN"]}}})",
          WriteNpz({{"body_mass", Tensor::Of({1234.5, std::nan("")})},
                    {"island", wanted.at("island")}})}) {
    for (const bool gzipped : {false, true}) {
      const Batch batch = ReadBatches(ScratchFile(text, gzipped), {kMass, kIsland}).at(0);
      for (const auto& [name, value] : wanted)
        EXPECT_TRUE(Near(batch.values.at(name), value)) << text;
    }
  }
}

TEST(Rows, NeedTheirEncodingNamed) {
  EXPECT_TRUE(Refuses("island\na\n\xCEle\n", {kIsland}, "line 3: the text is not UTF-8"));
  EXPECT_TRUE(Refuses("{\"inputs\": {\"\xCE\": 1}}", {kIsland}, "--encoding"));
  EXPECT_EQ(ReadOne("island\n\xCEle\n", kIsland, {.encoding = "windows-1252"}),
            Tensor::Of({"Île"}));
  EXPECT_EQ(ReadOne("\xFF\xFEx\0\n\0007\0"s, {"x", kYear.type}, {.encoding = "utf-16"}),
            Tensor::Of<int64_t>({7}));
}

TEST(Rows, InOtherFormatsAreRefusedByName) {
  EXPECT_TRUE(Refuses("PK\3\4", {kMass}, "spreadsheets", ErrorCode::kUnsupported));
  EXPECT_TRUE(Refuses("\x28\xB5\x2F\xFD", {kMass}, "only gzip", ErrorCode::kUnsupported));
  EXPECT_EQ(Read("PAR1,year\n1,2\n", {kYear}).rows, 1);
}

TEST(Rows, MayBeNone) {
  EXPECT_TRUE(Refuses("", {kMass}, "the file is empty"));
  EXPECT_EQ(ReadOne("body_mass,island\n", kMass), Tensor(DType::kFloat32, {0}));
}

TEST(Rows, AreNotLostWhenGzipIsCutShort) {
  const ScratchFile file("year\n1\n2\n3\n", true);
  ASSERT_EQ(truncate(file.path.c_str(), 18), 0);
  EXPECT_TRUE(Fails([&] { ReadBatches(file, {kYear}); }, "cut short"));
}

TEST(Csv, ErrorsNameTheLineAndTheCause) {
  EXPECT_TRUE(Refuses("a,body_mass\n\"x\ny\",1\nz,heavy\n", {kMass},
                      "line 4, column 'body_mass': 'heavy' is not a number"));
  EXPECT_TRUE(Refuses("a,b\n1,2\n", {kMass}, "line 1: there is no column 'body_mass'"));
  EXPECT_TRUE(
      Refuses("a,body_mass\n1,2\n1,2,5\n3,4\n", {kMass}, "line 3: expected 2 cells, got 3"));
  EXPECT_TRUE(Refuses("a,body_mass\n\"1,2\n", {kMass}, "line 2: a quote is never closed"));
  EXPECT_TRUE(Refuses("year,year\n1,2\n", {kYear}, "columns 1 and 2 both match"));
  EXPECT_TRUE(Refuses("a,year\nx,\n", {kYear}, "the value is missing"));
  EXPECT_TRUE(Refuses("year\n1.23457e+11\n", {kYear}, "line 2"));
}

TEST(Csv, DoesNotGuessAnAmbiguousMark) {
  EXPECT_TRUE(Refuses("a;body_mass\nx;3.750\n", {kMass}, "--decimal"));
  EXPECT_TRUE(Refuses("a,body_mass\nx,\"3,750\"\n", {kMass}, "--decimal"));
  EXPECT_EQ(ReadOne("a;body_mass\nx;3.750\n", kMass, {.decimal = ','}), Tensor::Of({3750.F}));
}

TEST(Csv, ReadsWholeNumbersAsPandasAndRWriteThem) {
  EXPECT_EQ(ReadOne("year\n-7\n2007.0\n1e+05\nTrue\n9007199254740993\n", kYear),
            Tensor::Of<int64_t>({-7, 2007, 100000, 1, 9007199254740993}));
}

TEST(Csv, TakesOtherSpellingsOfMissingButKeepsCellsAsWritten) {
  const Batch batch = Read("body_mass,island\n-999,?\n-999.0, b\n?,c\n5,d\n", {kMass, kIsland},
                           {.missing = {"-999", "?"}, .keep = {"island"}});
  EXPECT_TRUE(Near(batch.values.at("body_mass"), Tensor::Of({NAN, NAN, NAN, 5.F})));
  EXPECT_EQ(batch.values.at("island"), Tensor::Of({"", " b", "c", "d"}));
  EXPECT_EQ(batch.kept.at(0), Tensor::Of({"?", " b", "c", "d"}));
}

TEST(Csv, FillsAMatrixByNameOrByPosition) {
  for (const char* text : {"1,2,3\n4,5,6\n", "0,1,2\n1,2,3\n4,5,6\n", "a,b,c,\n1,2,3,\n4,5,6,\n",
                           "features_2,id,features_0,features_1\n3,x,1,2\n6,y,4,5\n"}) {
    EXPECT_EQ(ReadOne(text, kMatrix), Tensor::Of<float>({1, 2, 3, 4, 5, 6}, {2, 3})) << text;
  }
  EXPECT_TRUE(Refuses("id,a,b,c\nx,1,2,3\n", {kMatrix}, "--keep"));
}

TEST(Csv, TellsRowNamesFromRowsThatAreTooLong) {
  const Tensor matrix = Tensor::Of<float>({1, 2, 3, 4, 5, 6}, {2, 3});
  EXPECT_EQ(ReadOne("\"a\" \"b\" \"c\"\n\"1\" 1 2 3\n\"2\" 4 5 6\n", kMatrix), matrix);
  EXPECT_EQ(ReadOne(",a,b,c\n0,1,2,3\n1,4,5,6\n", kMatrix), matrix);
  EXPECT_EQ(ReadOne("\"year\"\n\"1\" 7\n\"2\" 8\n", kYear), Tensor::Of<int64_t>({7, 8}));
  EXPECT_TRUE(
      Refuses("a,body_mass\n63.7,48.41,1\n26.9,188.2,0\n", {kMass}, "expected 2 cells, got 3"));
  EXPECT_TRUE(Refuses("a,body_mass\n63,48.41,1\n26,188.2,0\n", {kMass}, "expected 2 cells, got 3"));
  EXPECT_TRUE(Refuses("id,body_mass\n1,3,5\n2,4,2\n", {kMass}, "expected 2 cells, got 3"));
  EXPECT_TRUE(Refuses("id\tbody_mass\na\t3\t5\na\t4\t2\n", {kMass}, "expected 2 cells, got 3"));
}

TEST(Rows, GiveEachOfTwoLikeNamesItsOwnColumn) {
  const std::vector<InputColumn> twins = {{"T_max", kMass.type}, {"t_max", kMass.type}};
  for (const char* text : {"t max,T max\n1,2\n", R"({"t max": 1, "T max": 2})"}) {
    EXPECT_EQ(Read(text, twins).values,
              (NamedValues{{"t_max", Tensor::Of({1.F})}, {"T_max", Tensor::Of({2.F})}}));
  }
  EXPECT_TRUE(Refuses("T max,b\n1,2\n", twins, "there is no column 't_max'"));
  EXPECT_TRUE(Refuses("T MAX,b\n1,2\n", twins, "could be the input 'T_max' or 't_max'"));
}

TEST(Instances, MayBeTheValuesOfALoneInput) {
  EXPECT_EQ(ReadOne(R"({"instances": [[1, 2, 3], [4, 5, 6]]})", kMatrix),
            Tensor::Of<float>({1, 2, 3, 4, 5, 6}, {2, 3}));
  EXPECT_EQ(ReadOne(R"({"instances": [{"b64": "/wA="}, "b"]})", kIsland),
            Tensor::Of({"\xFF\0"s, "b"s}));
  EXPECT_EQ(Read(R"({"instances": []})", {kMass, kIsland}).rows, 0);
  EXPECT_TRUE(Refuses(R"({"instances": [[1, 2, 3], null]})", {kMatrix},
                      "instance 2, column 'features': expected 3 values, got none"));
  EXPECT_TRUE(Refuses(R"({"instances": [1]})", {kMass, kIsland}, "need a graph with one input"));
}

TEST(Csv, DoesNotTakeAnOddFirstRowForAHeader) {
  EXPECT_EQ(Read("?,?,3\n4,5,6\n", {kMatrix}, {.missing = {"?"}}).rows, 2);
  EXPECT_TRUE(Refuses("1,oops,3\n4,5,6\n", {kMatrix}, "line 1, column 2"));
  EXPECT_TRUE(Refuses("1,2\n4,5,6\n7,8,9\n", {kMatrix}, "line 1: expected 3 cells"));
}

TEST(Rejects, HaveTheirLinesAndNoRowIsLostAcrossChunks) {
  constexpr int64_t kRows = 40000;
  for (const std::string_view end : {"\n", "\r\n", "\r"}) {
    std::string text = "year,island"s.append(end);
    for (int64_t row = 0; row < kRows; ++row)
      text.append(row % 10000 == 9999 ? "bad" : std::to_string(row))
          .append(",\"a\r\n\"\"b\"\",\nc\"")
          .append(end);
    const std::vector<Batch> batches =
        ReadBatches(ScratchFile(text), {kYear, kIsland}, {.reject_bad_rows = true});
    EXPECT_GT(batches.size(), 1U);
    int64_t next = 0;
    std::vector<int64_t> lines;
    for (const Batch& batch : batches) {
      for (const int64_t year : batch.values.at("year").values<int64_t>()) {
        ASSERT_EQ(year, next);
        next += next % 10000 == 9998 ? 2 : 1;
      }
      for (const std::string_view island : batch.values.at("island").values<std::string_view>())
        ASSERT_EQ(island, "a\r\n\"b\",\nc");
      for (const RejectedRow& row : batch.rejected) lines.push_back(row.line);
    }
    EXPECT_EQ(next, kRows);
    EXPECT_EQ(lines, (std::vector<int64_t>{29999, 59999, 89999, 119999}));
  }
}

TEST(Rejects, LeaveKeptColumnsInStep) {
  for (const char* text : {"id,year\na,1\nb,x\nc,1,2\nd,4\n", R"(
{"id": "a", "year": 1}
{"id": "b", "year": "x"}
{"id": "c", "year":
{"id": "d", "year": 4})"}) {
    const Batch batch = Read(text, {kYear}, {.keep = {"id"}, .reject_bad_rows = true});
    EXPECT_EQ(batch.values.at("year"), Tensor::Of<int64_t>({1, 4}));
    EXPECT_EQ(batch.kept.at(0), Tensor::Of({"a", "d"}));
    ASSERT_EQ(batch.rejected.size(), 2U);
    EXPECT_EQ(batch.rejected[0].line, 3);
    EXPECT_EQ(batch.rejected[1].line, 4);
  }
}

TEST(JsonRows, TakeListsAndRefuseTheWrongLength) {
  const InputColumn tags = {"tags", {DType::kString, {-1, -1}, Layout::kRagged}};
  EXPECT_EQ(ReadOne(R"({"tags": ["a", ""]} {} {"tags": ["?", "b"]})", tags, {.missing = {"?"}}),
            Value::Ragged(Tensor::Of({"a", "", "b"}), {Tensor::Of<int64_t>({0, 2, 2, 3})}));
  EXPECT_TRUE(Refuses("{\"features\": [1, 2, 3]}\n{\"features\": [1]}", {kMatrix},
                      "line 2, column 'features': expected 3 values, got 1"));
  EXPECT_TRUE(Refuses(R"({"mass": 1})", {kMass}, "there is no column 'body_mass'"));
}

std::string Record(const std::string& bytes) {
  const auto raw = [](auto number) {
    return std::string(reinterpret_cast<const char*>(&number), sizeof(number));
  };
  const std::string size = raw(uint64_t{bytes.size()});
  return size + raw(MaskedCrc32c(size)) + bytes + raw(MaskedCrc32c(bytes));
}

TEST(TfRecord, IsCheckedRecordByRecord) {
  std::string file = Record("one") + Record("") + Record("three");
  EXPECT_EQ(ReadOne(file, kIsland), Tensor::Of({"one", "", "three"}));
  EXPECT_TRUE(Refuses(file.substr(0, file.size() - 1), {kIsland}, "record 3 is cut short"));
  file[file.find("three")] = 'T';
  EXPECT_TRUE(Refuses(file, {kIsland}, "record 3 is damaged"));
}

std::string Zlib(const std::string& bytes) {
  std::string packed(compressBound(bytes.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return packed.substr(0, size);
}

TEST(TfRecord, MayBePackedOrOnlyLookSo) {
  const std::string packed = Zlib(Record("one") + Record("two"));
  EXPECT_EQ(ReadOne(packed, kIsland), Tensor::Of({"one", "two"}));
  EXPECT_TRUE(
      Refuses(packed.substr(0, packed.size() - 1), {kIsland}, "the zlib data is cut short"));
  // These lengths are the first two bytes of gzip and of zlib.
  for (const size_t length : {0x8B1F, 0x9C78}) {
    const std::string bytes(length, 'x');
    EXPECT_EQ(ReadOne(Record(bytes), kIsland), Tensor::Of({bytes}));
  }
  EXPECT_EQ(ReadOne("x^2,year\n1,2\n", kYear), Tensor::Of<int64_t>({2}));
}

TEST(Examples, AreMadeFromRowsByFeatureName) {
  const Session session(
      GraphOf(R"({"inputs": {"examples": {"dtype": "string", "shape": [-1]}}, "nodes": [
    {"name": "none", "op": "Const", "attrs": {"value": {"dtype": "string", "shape": [0], "values": []}}},
    {"name": "keys", "op": "Const", "attrs": {"value": {"dtype": "string", "shape": [2], "values": ["year", "mass"]}}},
    {"name": "required", "op": "Const", "attrs": {"value": {"dtype": "int64", "shape": [0], "values": []}}},
    {"name": "usual", "op": "Const", "attrs": {"value": {"dtype": "float32", "shape": [], "values": [9]}}},
    {"name": "parse", "op": "ParseExampleV2",
     "inputs": ["examples", "none", "none", "keys", "none", "required", "usual"],
     "attrs": {"Tdense": ["int64", "float32"], "dense_shapes": [[], []], "num_sparse": 0,
               "sparse_types": [], "ragged_value_types": [], "ragged_split_types": []}}],
    "outputs": {"year": "parse:0", "mass": "parse:1"}})"));
  const Signature& signature = session.graph().FindSignature("");
  for (const char* text : {"mass,year\n1.5,2007\n,2008\n3,\n",
                           R"({"mass": 1.5, "year": 2007} {"year": 2008} {"mass": 3})"}) {
    InputFile file(ScratchFile(text).path, {.reject_bad_rows = true});
    file.Start(session, signature, signature.inputs);
    const Batch batch = file.Next()();
    EXPECT_EQ(batch.rejected.size(), 1U);
    const NamedValues outputs = session.Run("", batch.values);
    EXPECT_EQ(outputs.at("year"), Tensor::Of<int64_t>({2007, 2008}));
    EXPECT_EQ(outputs.at("mass"), Tensor::Of({1.5F, 9.F}));
  }
}

TEST(FindDependentOutput, FindsTheOutputThatLooksAtOtherRows) {
  const Session session(GraphOf(R"({"inputs": {"x": {"dtype": "float32", "shape": [-1]}}, "nodes": [
    {"name": "axis", "op": "Const", "attrs": {"value": {"dtype": "int32", "shape": [], "values": [0]}}},
    {"name": "mean", "op": "Mean", "inputs": ["x", "axis"]},
    {"name": "centred", "op": "Sub", "inputs": ["x", "mean"]}],
    "outputs": {"x": "x", "mean": "mean", "centred": "centred"}})"));
  Runner runner(session, "", {"x", "mean", "centred"});
  const std::vector<Value> inputs = {Tensor::Of<float>({1, 2, 3, 4, 5})};
  EXPECT_EQ(
      FindDependentOutput(inputs, 5, [&](std::span<const Value> part) { return runner.Run(part); }),
      2U);
}

TEST(FindDependentOutput, CutsSparseAndRaggedRowsInStep) {
  const Tensor flat = Tensor::Of({1.F, NAN, 3.F, 4.F});
  std::vector<Value> inputs;
  for (const Layout layout : {Layout::kSparse, Layout::kRagged})
    inputs.push_back(AssembleColumn({DType::kFloat32, {-1, -1}, layout}, flat, 4, {0, 0, 3, 3, 4}));
  std::vector<int64_t> sizes;
  EXPECT_FALSE(FindDependentOutput(inputs, 4, [&](std::span<const Value> part) {
    for (const Value& value : part)
      sizes.insert(sizes.end(), {value.Type().shape[0], value.tensor.size()});
    return part;
  }));
  EXPECT_EQ(sizes, (std::vector<int64_t>{4, 4, 4, 4, 2, 3, 2, 3, 2, 1, 2, 1}));
}

}  // namespace
}  // namespace coppice
