#include "tools/inspect/explanation.h"

#include <gmock/gmock.h>

#include <cmath>

#include "coppice/compose.h"
#include "ops/trees/model/model_graph.h"
#include "runtime/graph/signatures.h"
#include "tests/support/testing.h"
#include "tools/import/import.h"
#include "tools/inspect/column_rates.h"
#include "tools/inspect/inspect.h"

namespace coppice {
namespace {

using testing::HasSubstr;

Graph Model(const std::string& path) { return Import(SourcePath("tests/import/data/" + path)); }

Tensor Word(const std::string& word) { return Tensor::Of(std::vector{word}); }

/// The report on one row, with each run of spaces as one.
std::string Explain(const Graph& graph, const std::string& name, const NamedValues& row) {
  const Session session(graph);
  const Signature& signature = session.graph().FindSignature(name);
  const Lineage lineage(session, signature, Lineage::Columns::kWithStages);
  const Explanation explanation(session, signature, lineage);
  std::string text = explanation.Report(session.Run(name, row, explanation.fetches()), true);
  text.erase(std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
             text.end());
  return text;
}

std::string ExplainBoostedTrees(float x, const std::string& city) {
  return Explain(Model("saved_models/boosted_trees"), "predict",
                 {{"x", Tensor::Of({x})}, {"city", Word(city)}});
}

TEST(Explanation, ShowsBucketsAsThresholds) {
  EXPECT_THAT(ExplainBoostedTrees(2.5F, "Oslo"), HasSubstr("x <= 2.5 2.5 yes\n"));
  EXPECT_THAT(ExplainBoostedTrees(3, "Oslo"), HasSubstr("x <= 2.5 3 no\n"));
  EXPECT_THAT(ExplainBoostedTrees(0.5F, "Oslo"), HasSubstr("x < 1 0.5, as 1 no\n"));
}

TEST(Explanation, SaysWhichBucketTakesAMissingValue) {
  const std::string report = ExplainBoostedTrees(std::nanf(""), "Oslo");
  EXPECT_THAT(report, HasSubstr("x <= 2.5 missing yes, as a missing value falls in bucket 0"));
  EXPECT_THAT(report, HasSubstr("x < 1 missing no, as a missing value falls in bucket 2"));
}

TEST(Explanation, NamesTheLabelOfAOneHotColumn) {
  EXPECT_THAT(ExplainBoostedTrees(0, "Rome"), HasSubstr("city is not Rome Rome no\n"));
  EXPECT_THAT(ExplainBoostedTrees(0, "Oslo"), HasSubstr("city is not Rome Oslo yes\n"));
}

TEST(Explanation, ShowsCategoriesByTheirLabels) {
  const std::string report = Explain(Model("forests/lgb_ordered.txt"), "predict_columns",
                                     {{"body_mass", Tensor::Of({0.0})},
                                      {"seen_at", Tensor::Of({1.7e9})},
                                      {"city", Word("Paris")},
                                      {"zip", Tensor::Of({7.0})},
                                      {"owner", Word("1")},
                                      {"size", Word("L")}});
  EXPECT_THAT(report, HasSubstr("city in {New York} Paris no, by the rule for missing values"));
  EXPECT_THAT(report, HasSubstr("size in {S, M} L no\n"));
}

TEST(Explanation, ShowsWhatPreprocessingMadeOfAValue) {
  Graph composed =
      Compose(Model("saved_models/transform"), Model("forests/xgb_binary_logistic.json"));
  const NamedValues row = {{"x", Tensor::Of({3.F})}, {"city", Word("Rome")}};
  EXPECT_THAT(Explain(composed, "predict", row), HasSubstr(" body mass < 1.1 0.75 yes"));
  // Without the stages' names, all that is known is the column that it came from.
  std::erase_if(composed.signatures, IsOfStages);
  EXPECT_THAT(Explain(composed, "predict", row), HasSubstr(" 3, as 0.75 "));
}

TEST(Explanation, ShowsAFloat32WithItsOwnDigits) {
  EXPECT_THAT(Explain(Model("forests/xgb_unnamed.json"), "predict",
                      {{"features", Tensor::Of({0.3F, 0.F}).Reshaped({1, 2})}}),
              HasSubstr("feature 0 0.3 "));
}

TEST(Explanation, FollowsAColumnThroughAPipeline) {
  Graph graph;
  const Scope scope(graph);
  const auto input = [&](const std::string& name, DType dtype) {
    return AddOp(scope.WithName(name), "Placeholder", {}, {{"dtype", dtype}, {"shape", Shape{-1}}});
  };
  const Output numbers =
      AddOp(scope, "Pack", {input("age", DType::kFloat64), input("mass", DType::kFloat64)},
            {{"axis", 1}});
  const Output filled = AddOp(scope, "SelectV2", {AddOp(scope, "IsNan", {numbers}), 7.0, numbers});
  const Output scaled = AddOp(scope, "RealDiv", {filled, {10.0, 2.0}});
  const Output codes =
      AddOp(scope, "StaticLookup", {input("city", DType::kString), {"Oslo", "Rome"}, {0, 1}, -1});
  const Output joined =
      AddOp(scope, "ConcatV2", {AddOp(scope, "OneHot", {codes, 2, 1.0, 0.0}), scaled, 1});
  const Output chosen = AddOp(scope, "GatherV2", {joined, {3, 1}, 1});
  ForestBuilder builder(2, Tensor::Of({0.0}), /*has_cover=*/false);
  for (const int feature : {0, 1})
    builder.AddTree(
        {{{.left = 1, .right = 2, .feature = feature, .threshold = 0.5}, {}, {}}, {0, 1, 2}});
  scope.AddSignature("test", {{"margin", builder.Build(scope).Margin(scope, chosen)}});
  const std::string report =
      Explain(graph, "test",
              {{"age", Tensor::Of({1.0})}, {"mass", Tensor::Of({3.0})}, {"city", Word("Rome")}});
  EXPECT_THAT(report, HasSubstr("mass <= 0.5 3, as 1.5 no\n"));
  EXPECT_THAT(report, HasSubstr("city is not Rome Rome no\n"));
}

NamedValues CatboostRow(const std::string& city) {
  return {{"mass", Tensor::Of({0.5F})},
          {"city", Word(city)},
          {"paid", Word("no")},
          {"floor", Word("7")}};
}

TEST(Explanation, SpeaksOfTheColumnsBehindACounter) {
  const std::string report =
      Explain(Model("catboost/cat_combinations.cbm"), "predict", CatboostRow("Oslo"));
  EXPECT_THAT(report, HasSubstr("the counter of city & floor is low Oslo, 7 "));
  EXPECT_THAT(report, testing::ContainsRegex("paid in \\{#[0-9a-f]{8}\\} no "));
  const std::string effects = report.substr(0, report.find("tree 0"));
  EXPECT_THAT(effects, testing::AllOf(HasSubstr("\n city Oslo "), testing::Not(HasSubstr("&"))));
}

TEST(Explanation, NeedsAForest) {
  EXPECT_TRUE(Fails([] { Explain(Model("saved_models/transform"), "", {}); }, "only a forest",
                    ErrorCode::kUnsupported));
}

std::string Rates(const Graph& graph, const NamedValues& rows) {
  const Session session(graph);
  const Lineage lineage(session, session.graph().FindSignature(), Lineage::Columns::kInputs);
  ColumnRates rates(session, lineage);
  const NamedValues fetched = session.Run("", rows, rates.fetches());
  std::vector<Value> values(rates.fetches().size());
  std::ranges::transform(rates.fetches(), values.begin(),
                         [&](const std::string& name) { return fetched.at(name); });
  rates.Add(values);
  return rates.Report();
}

TEST(ColumnRates, CountsMissingAndUnknownValues) {
  const std::string report =
      Rates(Model("saved_models/boosted_trees"),
            {{"x", Tensor::Of({1.F, 2.F, 3.F, std::nanf("")})},
             {"city", Tensor::Of(std::vector<std::string>{"Oslo", "Paris", "", ""})}});
  EXPECT_THAT(report, testing::ContainsRegex(R"(x +25.0% \(1\))"));
  EXPECT_THAT(report, testing::ContainsRegex(R"(city +50.0% \(2\) +25.0% \(1\), such as 'Paris')"));
}

TEST(ColumnRates, KnowsACategoryByItsHash) {
  const Graph counted = Model("catboost/cat_counter.cbm");
  EXPECT_THAT(Rates(counted, CatboostRow("Paris")), HasSubstr("such as 'Paris'"));
  for (const Graph& graph : {counted, Model("catboost/cat_one_hot.cbm")})
    EXPECT_THAT(Rates(graph, CatboostRow("Lima")), testing::Not(HasSubstr("such as")));
}

TEST(ColumnRates, AsksOnlyForTheColumnsThatARunNeeds) {
  EXPECT_THAT(Rates(Model("saved_models/conditionals"), {{"x", Tensor::Of({1.F})}}),
              testing::Not(HasSubstr("city")));
}

TEST(Description, ListsAForestOnceForAllSignatures) {
  const std::string text = DescribeGraph(Session(Model("saved_models/boosted_trees")));
  EXPECT_THAT(text, HasSubstr("2 trees, 5 leaves"));
  EXPECT_EQ(text.find("2 trees"), text.rfind("2 trees"));
}

}  // namespace
}  // namespace coppice
