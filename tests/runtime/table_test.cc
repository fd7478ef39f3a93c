#include <cmath>

#include "coppice/arrow.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/table/arrow/decimal.h"
#include "runtime/table/arrow/read_column.h"
#include "tests/support/streams.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

/// A graph that gives back its input `x`.
Session Echo(const ValueType& type) {
  Graph graph;
  graph.nodes = {MakePlaceholder("x", type)};
  graph.signatures = {{"echo", {{"x", {}, type}}, {{"x", {}}}}};
  return Session(graph);
}

Value Converted(const Value& given, const ValueType& type) {
  return Echo(type).Predict({{"X", given}}).at("x");
}

TEST(Predict, ConvertsColumnsAsAFilesCellsAre) {
  const ValueType longs = {DType::kInt64, {-1}};
  EXPECT_EQ(Converted(Tensor::Of({true, false}), {DType::kFloat32, {-1, 1}}),
            Tensor::Of({1.F, 0.F}, {2, 1}));
  EXPECT_EQ(Converted(Tensor::Of({7.0, -2.0}, {2, 1}), longs), Tensor::Of<int64_t>({7, -2}));
  EXPECT_EQ(Converted(Tensor::Of({" 7", "true"}), longs), Tensor::Of<int64_t>({7, 1}));
  EXPECT_EQ(Converted(Tensor::Of({1e5, 0.5, std::nan("")}), {DType::kString, {-1}}),
            Tensor::Of({"100000", "0.5", ""}));
  EXPECT_EQ(Converted(Tensor::Of({3.0, std::nan("")}), {DType::kInt64, {-1, -1}, Layout::kRagged}),
            Value::Ragged(Tensor::Of<int64_t>({3}), {Tensor::Of<int64_t>({0, 1, 1})}));
  EXPECT_TRUE(Fails([&] { Converted(Tensor::Of({1.0, 7.5}), longs); },
                    "row 2, column 'X': '7.5' is not a whole number"));
  EXPECT_TRUE(Fails([&] { Converted(Tensor::Of({NAN}), longs); },
                    "row 1, column 'X': the value is missing"));
  EXPECT_TRUE(Fails([&] { Converted(Tensor::Of({uint64_t{1} << 63U}), longs); }, "fits int64"));
  EXPECT_TRUE(
      Fails([&] { Converted(Tensor::Of({2}), {DType::kBool, {-1}}); }, "'2' is not true or false"));
}

TEST(Predict, SpellsBooleansAsTheGraphsVocabularyDoes) {
  const Graph graph = GraphOf(R"({"inputs": {"x": {"dtype": "string", "shape": [-1]}},
    "nodes": [{"name": "id", "op": "tft.compute_and_apply_vocabulary", "inputs": ["x"]}], "outputs": {"id": "id"}})");
  const Session session(Fit(graph, {{{"x", Tensor::Of({"True", "True", "False"})}}}));
  EXPECT_EQ(session.Predict({{"x", Tensor::Of({false, true})}}).at("id"),
            Tensor::Of<int64_t>({1, 0}));
}

TEST(Batches, JoinToWhatTheyWereCutFrom) {
  const Tensor words = Tensor::Of({"a", "b", "c", "d"});
  for (const Layout layout : {Layout::kSparse, Layout::kRagged}) {
    const Value whole =
        AssembleColumn({DType::kString, {-1, -1}, layout}, words, 4, {0, 0, 3, 3, 4});
    std::vector<NamedValues> batches;
    for (const auto& [begin, end] : {std::pair(0, 0), {0, 1}, {1, 4}})
      batches.push_back({{"x", SelectRows(whole, RowRange(begin, end))}});
    EXPECT_EQ(JoinBatches(batches).at("x"), whole);
  }
  EXPECT_TRUE(Fails([&] { JoinBatches({{{"x", words}}, {{"x", Tensor::Of({1})}}}); },
                    "column 'x': one batch has"));
}

TEST(ArrowStream, IsReadABatchAtATimeAndStaysFailed) {
  const auto batch = [](const char* text) { return NamedValues{{"x", Tensor::Of({"1", text})}}; };
  int pulls = 0;
  ArrowArrayStream rows = StreamOf({batch("2"), batch("3"), batch("four"), batch("5")}, &pulls);
  ArrowArrayStream results = {};
  RunStream(Echo({DType::kInt32, {-1}}), &rows, &results);
  ArrowArray scores = {};
  for (const int taken : {1, 2}) {
    ASSERT_EQ(results.get_next(&results, &scores), 0);
    EXPECT_EQ(pulls, taken);
    EXPECT_EQ(static_cast<const int32_t*>(scores.children[0]->buffers[1])[1], taken + 1);
    scores.release(&scores);
  }
  EXPECT_EQ(results.get_next(&results, &scores), EINVAL);
  EXPECT_EQ(results.get_next(&results, &scores), EINVAL);
  EXPECT_TRUE(
      std::string_view(results.get_last_error(&results)).starts_with("row 6, column 'x': 'four'"));
  results.release(&results);
}

TEST(ArrowStream, GivesBackEachKindOfValue) {
  const Value nested = Value::Ragged(
      Tensor::Of({"a", "", "é"}), {Tensor::Of<int64_t>({0, 0, 2}), Tensor::Of<int64_t>({0, 1, 3})});
  for (const Value& value : std::vector<Value>{Tensor::Of({true, false, true}),
                                               Tensor(DType::kFloat16, {2, 3, 2}), nested}) {
    const ValueType type = value.Type();
    ArrowArrayStream rows = StreamOf({{{"x", value}}, {{"x", value}}});
    ArrowArrayStream results = {};
    RunStream(Echo({type.dtype, type.shape.With(0, -1), type.layout}), &rows, &results);
    EXPECT_EQ(Drain(results), JoinBatches({{{"x", value}}, {{"x", value}}}));
  }
}

TEST(ArrowStream, RefusesRowsThatDependOnEachOther) {
  const Session session(GraphOf(R"({"inputs": {"x": {"dtype": "float32", "shape": [-1]}}, "nodes": [
    {"name": "axis", "op": "Const", "attrs": {"value": {"dtype": "int32", "shape": [], "values": [0]}}},
    {"name": "mean", "op": "Mean", "inputs": ["x", "axis"]},
    {"name": "centred", "op": "Sub", "inputs": ["x", "mean"]}], "outputs": {"centred": "centred"}})"));
  ArrowArrayStream rows = StreamOf({{{"x", Tensor::Of({1, 2, 3, 6})}}});
  ArrowArrayStream results = {};
  RunStream(session, &rows, &results);
  EXPECT_EQ(Drain(results).at("centred"), Tensor::Of<float>({-2, -1, 0, 3}));
  rows = StreamOf({{{"x", Tensor::Of({1, 2, 3, 6})}}, {{"x", Tensor::Of({9})}}});
  RunStream(session, &rows, &results);
  EXPECT_TRUE(Fails([&] { Drain(results); }, "'centred' depends on other rows"));
}

TEST(ArrowBatch, IsBorrowedWhereItsTypeSuitsAndHasItsNullsRead) {
  const ArrowColumn batch = RecordBatchOf({{"x", Tensor::Of<float>({1, 2, 3, 4, 5, 6}, {3, 2})}});
  ArrowSchema schema = {};
  ArrowArray rows = {};
  batch.Export(&schema);
  batch.Export(&rows);
  rows.offset = 1;
  rows.length = 2;
  const InputColumn input = {"x", {DType::kFloat32, {-1, 2}}};
  const auto* numbers = static_cast<const float*>(rows.children[0]->children[0]->buffers[1]);
  EXPECT_EQ(
      FillInput({ReadArrowColumn(schema, rows, 0, nullptr)}, input, true).values<float>().data(),
      numbers + 2);

  const uint8_t all_but_the_third = 0b011;
  rows.children[0]->buffers[0] = &all_but_the_third;
  rows.children[0]->null_count = -1;
  ArrowSchema result_schema = {};
  ArrowArray results = {};
  EXPECT_TRUE(Fails([&] { RunBatch(Echo(input.type), schema, rows, &result_schema, &results); },
                    "row 2, column 'x': expected 2 values, got none"));
  RunBatch(Echo({DType::kInt8, {-1, -1}, Layout::kRagged}), schema, rows, &result_schema, &results);
  EXPECT_EQ(ReadArrowColumn(result_schema, results, 0, nullptr).value,
            Value::Ragged(Tensor::Of<int8_t>({3, 4}), {Tensor::Of<int64_t>({0, 2, 2})}));
  for (ArrowSchema* each : {&schema, &result_schema}) each->release(each);
  for (ArrowArray* each : {&rows, &results}) each->release(each);
}

TEST(ArrowDataset, RefusesAStreamThatChangesBetweenPasses) {
  const Session session(GraphOf(R"({"inputs": {"x": {"dtype": "float32", "shape": [-1]}},
    "nodes": [{"name": "z", "op": "tft.scale_to_z_score", "inputs": ["x"]},
              {"name": "most", "op": "tft.max", "inputs": ["z"]}], "outputs": {"most": "most"}})"));
  int64_t rows = 5;
  const auto shrinking = ArrowDataset(session, [&](ArrowArrayStream* out) {
    *out = StreamOf({{{"x", Tensor(DType::kFloat32, {rows--})}}});
  });
  EXPECT_TRUE(Fails([&] { Fit(session.graph(), *shrinking); }, "found 5 rows, and a later one 4"));
}

TEST(DecimalText, PlacesThePoint) {
  const auto text = [](auto number, int scale) {
    return DecimalText(std::as_bytes(std::span(&number, 1)), scale);
  };
  EXPECT_EQ(text(-1250, 2), "-12.50");
  EXPECT_EQ(text(int64_t{5}, 3), "0.005");
  EXPECT_EQ(text(0, 0), "0");
  EXPECT_EQ(text(7, -2), "700");
  EXPECT_EQ(text(-(__int128{1} << 100), 1), "-126765060022822940149670320537.6");
}

}  // namespace

}  // namespace coppice
