#include "tools/import/catboost/catboost.h"

#include <cmath>

#include "tests/import/model_bytes.h"

namespace coppice {
namespace {

Graph CatboostGraph(const std::string& bytes) { return ImportCatboost({bytes}, {}); }

TEST(Catboost, HashesCategoriesOfEveryLength) {
  std::vector<std::string> words = {"", "a", "-1", "Oslo", "Zürich", "Chinstrap"};
  for (const int length : {20, 40, 70, 200}) words.emplace_back(length, 'x');
  const std::vector<uint32_t> hashes = {0x2f90404f, 0xd003acfa, 0x112f17a6, 0xfdf1511a, 0xcb344008,
                                        0xa0972447, 0x5b85a787, 0xc0ee3c93, 0xf7850249, 0x29486f3e};
  EXPECT_EQ(RunOp("StringToCityHash", {Tensor::Of(words)})[0],
            Tensor::Of(std::vector<int32_t>(hashes.begin(), hashes.end())));
}

TEST(Catboost, CombinesHashesInOrder) {
  const Tensor oslo = Tensor::Of({static_cast<int32_t>(0xfdf1511a)});
  const Tensor seven = Tensor::Of({static_cast<int32_t>(0xfeee34f3)});
  EXPECT_EQ(RunOp("CombineHashes", {oslo, seven, Tensor::Of({1})})[0],
            Tensor::Of({int64_t{0x419fe07593e9255a}}));
  EXPECT_TRUE(Fails([&] { RunOp("CombineHashes", {oslo, Tensor::Of({1, 2})}); }, "shape"));
}

TEST(Catboost, GivesItsClassesByTheirLabels) {
  const NamedValues rows = {{"mass", Tensor::Of({-1.F, 0.2F, 2.F, std::nanf("")})}};
  const Graph many = CatboostGraph(ModelBytes("catboost/cat_multiclass.cbm"));
  EXPECT_EQ(many.metadata.at("class_labels"), "mid\nunseen\nlow\nhigh\n");
  // This one has a threshold of its own.
  const NamedValues got =
      Session(CatboostGraph(ModelBytes("catboost/cat_logloss.cbm"))).Run("predict", rows);
  int moved = 0;
  for (int row = 0; row < 4; ++row) {
    const float probability = got.at("prediction").values<float>()[row];
    EXPECT_EQ(got.at("label").values<std::string_view>()[row], probability > 0.7 ? "ok" : "bad");
    moved += static_cast<int>(0.5 < probability && probability < 0.7);
  }
  EXPECT_GT(moved, 0);
}

TEST(Catboost, AWholeNumberInAMatrixIsTheCategoryOfItsDigits) {
  const Session session(CatboostGraph(ModelBytes("catboost/cat_unnamed.cbm")));
  const auto score = [&](const std::string& signature, const Tensor& matrix) {
    return session.Run(signature, {{"features", matrix}}).at("margin").tensor;
  };
  EXPECT_EQ(score("predict", Tensor::Of({0.5F, 7.F, NAN, -1.F}, {2, 2})),
            score("predict_text", Tensor::Of({"0.5", "7", "", "-1"}, {2, 2})));
  EXPECT_TRUE(Fails([&] { score("predict", Tensor::Of({0.F, 7.5F}, {1, 2})); }, "whole number"));
}

TEST(Catboost, RefusesWhatItCannotScoreByName) {
  const std::string cbm = ModelBytes("catboost/cat_combinations.cbm");
  const std::string json = ModelBytes("catboost/cat_combinations.json");
  const std::string text =
      R"("text_features":[{"feature_id":"review","flat_feature_index":4}],"ctrs")";
  const std::vector<std::pair<std::string, std::string>> models = {
      {ModelBytes("catboost/cat_embedding.cbm"), "embedding feature 'photo'"},
      {Replaced(json, R"("ctrs")", text), "text feature 'review'"},
      {Replaced(json, R"("ctr_type":")", R"("ctr_type":"New)"), "'New"},
      {Replaced(cbm, "Model_v1", "Model_v2"), "Model_v2"},
      {Replaced(cbm, "provider_v1", "provider_v2"), "provider_v2"}};
  for (const auto& each : models)
    EXPECT_TRUE(Fails([&] { CatboostGraph(each.first); }, each.second, ErrorCode::kUnsupported));
}

TEST(Catboost, DamageIsAnError) {
  const std::string cbm = ModelBytes("catboost/cat_lossguide.cbm");
  for (size_t size = 4; size < cbm.size(); size += 97)
    EXPECT_TRUE(Fails([&] { CatboostGraph(cbm.substr(0, size)); }, "cut short")) << size;
  const std::string json = ModelBytes("catboost/cat_lossguide.json");
  EXPECT_TRUE(
      Fails([&] { CatboostGraph(Replaced(json, R"("split_index":)", R"("split_index":99)")); },
            "there is no test"));
  EXPECT_TRUE(
      Fails([&] { CatboostGraph(Replaced(json, R"("identifier":")", R"("identifier":"x)")); },
            "table is missing"));
}

}  // namespace
}  // namespace coppice
