#include "tools/import/forests/forests.h"

#include <gmock/gmock.h>

#include <cmath>

#include "tests/import/model_bytes.h"
#include "tests/support/temporary_folder.h"
#include "tests/support/testing.h"
#include "tools/import/forests/document.h"
#include "tools/import/forests/label_columns.h"

namespace coppice {
namespace {

Graph ImportForest(const std::string& bytes) {
  return (IsLightgbm({bytes}) ? ImportLightgbm : ImportXgboost)({bytes}, {});
}

TEST(ForestFiles, WhatIsUnknownIsRefusedByName) {
  const std::string xgboost = ModelBytes("forests/xgb_reg_gamma.json");
  const std::string lightgbm = ModelBytes("forests/lgb_binary.txt");
  const std::vector<std::pair<std::string, std::string>> changed = {
      {Replaced(xgboost, R"("version":[3)", R"("version":[4)"), "XGBoost 4"},
      {Replaced(xgboost, R"("id")", R"("leaf_slopes":[],"id")"), "'leaf_slopes'"},
      {Replaced(xgboost, R"("num_class")", R"("scale":"2","num_class")"), "'scale'"},
      {Replaced(xgboost, R"("trees")", R"("tree_scales":[],"trees")"), "'tree_scales'"},
      {Replaced(xgboost, R"("split_type":[0)", R"("split_type":[2)"), "split_type 2"},
      {Replaced(xgboost, R"("name":"gbtree")", R"("name":"gbnet")"), "'gbnet'"},
      {Replaced(xgboost, "reg:gamma", "reg:normal"), "'reg:normal'"},
      {Replaced(lightgbm, "version=v4", "version=v5"), "'v5'"},
      {Replaced(lightgbm, "num_class", "init_score=2\nnum_class"), "'init_score'"},
      {Replaced(lightgbm, "shrinkage", "default_value=0\nshrinkage"), "'default_value'"},
      {Replaced(lightgbm, "sigmoid:", "offset:"), "'offset:0.7'"},
      {Replaced(lightgbm, "decision_type=", "decision_type=10"), "decision_type 10"}};
  for (const auto& each : changed)
    EXPECT_TRUE(Fails([&] { ImportForest(each.first); }, each.second, ErrorCode::kUnsupported));
}

TEST(ForestFiles, ACutFileIsRefused) {
  for (const char* name : {"forests/xgb_awkward.json", "forests/xgb_awkward.ubj",
                           "releases/xgb_0.90_dart.bin", "releases/xgb_1.7.6_linear.bin"}) {
    const std::string bytes = ModelBytes(name);
    for (size_t size = 200; size < bytes.size(); size += 41)
      EXPECT_TRUE(Fails([&] { ImportForest(bytes.substr(0, size)); }, "cut short")) << name << size;
  }
  // Its labels would be lost, and its columns taken for codes.
  const std::string text = ModelBytes("forests/lgb_categories.txt");
  EXPECT_TRUE(Fails([&] { ImportForest(text.substr(0, text.find("end of parameters"))); }, "cut"));
}

TEST(ForestFiles, RunningOutOfMemoryIsAnError) {
  for (const char* name : {"forests/xgb_awkward.json", "forests/xgb_awkward.ubj"}) {
    const std::string path = SourcePath("tests/import/data/") + name;
    Import(path);
    const int64_t count = CountAllocations([&] { Import(path); });
    for (int64_t number = count / 10; number < count - 1; number += count / 10) {
      EXPECT_TRUE(Fails([&] { FailAllocation(number, [&] { Import(path); }); }, "memory",
                        ErrorCode::kLimit));
    }
  }
}

TEST(Document, LeavesListsOfNumbersWhereTheyLie) {
  std::string text = R"({"list": [NaN, -Infinity, true)";
  for (int i = 0; i < 1000; ++i) text += ", 1E-1";
  text += "]}";
  EXPECT_EQ(CountAllocations([&] { Document::Parse(text); }), 1);
  const std::vector<float> numbers = Document::Parse(text).Numbers<float>("list");
  ASSERT_EQ(numbers.size(), 1003);
  EXPECT_TRUE(std::isnan(numbers[0]));
  EXPECT_THAT(std::span(numbers).subspan(1, 3), testing::ElementsAre(-INFINITY, 1, 0.1F));
  EXPECT_TRUE(Fails([] { Document::Parse("[1 2]").Numbers<float>(); }, "expected ','"));
  EXPECT_TRUE(Fails([] { Document::Parse(std::string(1000, '[')); }, "nests"));
}

TEST(Document, KnowsWhoseEscapesItReads) {
  const std::string text = R"("\u00e9\ud842\udfb7\u0001\user\\\n")";
  EXPECT_EQ(Document::Parse(text).String(), "é𠮷\1\\user\\\n");
  EXPECT_EQ(Document::Parse(text, Document::Dialect::kXgboostJson).String(),
            "\\u00e9\\ud842\\udfb7\1\\user\\\n");
}

TEST(Xgboost, LabelsThatItCutShortAreNeverMatched) {
  const std::string saved = ModelBytes("releases/xgb_cut_labels.json");
  for (const std::string& bytes : {saved, Replaced(saved, "[3,2,0]", "[3,4,0]")}) {
    const Session session(ImportForest(bytes));
    EXPECT_TRUE(Fails([&] { session.Run("predict", {{"town", Tensor::Of({"Zürich"})}}); },
                      "labels beyond ASCII"));
    const Tensor codes = Tensor::Of({0.F, 2.F}, {2, 1});
    const Value margins = session.Run("predict", {{"features", codes}}).at("margin");
    EXPECT_LT(margins.values<float>()[0], margins.values<float>()[1]);
  }
}

TEST(Lightgbm, TheSameModelInOtherLayouts) {
  const std::string text = ModelBytes("forests/lgb_binary.txt");
  const Graph graph = ImportForest(text);
  const std::string early =
      Replaced(Replaced(text, "end of trees", ""), "feature_importances:", "feature importances:");
  EXPECT_EQ(ImportForest(early), graph);
  const TemporaryFolder folder;
  const size_t middle = text.find("Tree=1");
  folder.Write("spark/_SUCCESS", "");
  folder.Write("spark/part-00001.txt", text.substr(middle));
  EXPECT_EQ(Import(folder.Write("spark/part-00000.txt", text.substr(0, middle)).parent_path()),
            graph);
}

TEST(ForestFiles, ListTheirFeaturesAndLabels) {
  EXPECT_EQ(ImportForest(ModelBytes("forests/xgb_awkward.ubj")).metadata.at("features"),
            "dom\\\\user\ntown\tZürich\t東京\t𠮷田\ta\"b\nport\t80\t60000\n");
}

TEST(ForestFiles, AnUnknownBinaryFileIsNotCalledAGraphDef) {
  const TemporaryFolder folder;
  EXPECT_TRUE(
      Fails([&] { Import(folder.Write("model.bin", "\x01\xff\x03")); }, "no kind of model"));
}

TEST(LabelColumns, HaveEveryChoiceThatFits) {
  using testing::ElementsAre;
  const ColumnClues amount;
  const ColumnClues three{.least_labels = 3};
  const ColumnClues category{.is_categorical = true, .least_labels = 4};
  const ColumnClues postcode{.is_categorical = true, .least_labels = 9000};
  const auto find = [](const std::vector<ColumnClues>& columns, const std::vector<int64_t>& sizes) {
    return FindLabelColumns(columns, sizes);
  };
  const LabelChoices none = {{}, true};
  const LabelChoices first = {{0}, false};
  const LabelChoices second = {{1}, false};
  const LabelChoices perhaps_second = {{1}, true};
  EXPECT_THAT(find({three, category, amount}, {4}), ElementsAre(none, first, none));
  EXPECT_THAT(find({three, category, three}, {4, 3}), ElementsAre(none, first, second));
  EXPECT_THAT(find({postcode, three}, {3}), ElementsAre(none, first));
  EXPECT_THAT(find({category, three, three}, {4, 3}),
              ElementsAre(first, perhaps_second, perhaps_second));
  EXPECT_THAT(find({amount}, {3}), ElementsAre());
}

}  // namespace
}  // namespace coppice
