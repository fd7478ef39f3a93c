#include "tools/import/import.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "coppice/compose.h"
#include "runtime/values/elements.h"
#include "tests/support/testing.h"
#include "tools/rows/input_file.h"
#include "tools/text/json.h"

namespace coppice {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

std::string Data(const std::string& path) { return SourcePath("tests/import/data/" + path); }

std::string TextOf(const fs::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> SignatureNames(const Graph& graph) {
  std::vector<std::string> names(graph.signatures.size());
  std::ranges::transform(graph.signatures, names.begin(), &Signature::name);
  return names;
}

NamedValues Score(const Graph& graph, const std::string& rows,
                  const std::vector<std::string>& outputs, const std::string& name = {}) {
  const Session session(LoadBytes(SaveBytes(graph)));
  InputFile file(Data(rows), {.whole = true});
  const Signature& signature = file.ChooseSignature(graph, graph.FindSignature(name));
  file.Start(session, signature, signature.inputs);
  return session.Run(signature.name, file.Next()().values, outputs);
}

void ExpectRecordedAnswers(const std::string& folder, int least_cases) {
  std::ifstream lines(Data(folder + "answers.jsonl"));
  int cases = 0;
  for (std::string line; std::getline(lines, line); ++cases) {
    const Json recorded = ParseJson(line);
    const std::string model = ReadString(Member(recorded, "model"));
    SCOPED_TRACE(model);
    ImportOptions options;
    if (const Json* trees = FindMember(recorded, "trees")) options.trees = ReadInt(*trees);
    if (const Json* missing = FindMember(recorded, "missing"))
      options.missing = ReadFloat(*missing);
    if (const Json* name = FindMember(recorded, "signature"))
      options.signatures = {ReadString(*name)};
    const Graph graph = Import(Data(folder + model), options);
    for (const auto& answer : Member(recorded, "answers").items()) {
      const std::string rows = folder + ReadString(Member(recorded, "rows"));
      const Tensor got = Score(graph, rows, {answer.key()}).at(answer.key()).tensor;
      std::vector<double> numbers(got.size());
      for (int64_t i = 0; i < got.size(); ++i) numbers[i] = NumberAt(got, i);
      EXPECT_TRUE(
          Near(Tensor::Of(numbers), Tensor::Of(ReadList(answer.value(), ReadFloat)), 1e-5, 1e-5))
          << answer.key();
    }
  }
  EXPECT_GE(cases, least_cases);
}

class ImportTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "/coppice_import_XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }
  void TearDown() override { fs::remove_all(folder_); }

  fs::path Write(const fs::path& name, const std::string& text) const {
    fs::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
    return folder_ / name;
  }
  fs::path CopyModel(const std::string& model, const std::string& name) const {
    fs::copy(Data("saved_models/" + model), folder_ / name, fs::copy_options::recursive);
    return folder_ / name;
  }
  static std::string NotesOf(const std::string& path, ImportOptions options = {}) {
    std::string notes;
    options.note = [&](const std::string& note) { notes += note; };
    Import(path, options);
    return notes;
  }
  const fs::path& folder() const { return folder_; }

 private:
  fs::path folder_;
};

TEST_F(ImportTest, ForestsGiveTheirLibrariesAnswers) { ExpectRecordedAnswers("forests/", 50); }

TEST_F(ImportTest, OlderReleasesGiveTheirOwnAnswers) { ExpectRecordedAnswers("releases/", 20); }

TEST_F(ImportTest, CatboostModelsGiveItsAnswers) { ExpectRecordedAnswers("catboost/", 15); }

TEST_F(ImportTest, SavedModelsGiveTensorFlowsAnswers) { ExpectRecordedAnswers("saved_models/", 5); }

TEST_F(ImportTest, SaysWhichRoundsItUses) {
  EXPECT_THAT(NotesOf(Data("forests/xgb_stopped.json")), HasSubstr("first 1 of 2 rounds"));
  EXPECT_EQ(NotesOf(Data("forests/xgb_stopped.json"), {.trees = 2}), "");
  EXPECT_THAT(NotesOf(Data("saved_models/boosted_trees"), {.trees = 1}), HasSubstr("as it is"));
  EXPECT_TRUE(Fails([] { Import(Data("forests/lgb_binary.txt"), {.trees = 3}); }, "has 2 rounds"));
}

TEST_F(ImportTest, RefusesRowsThatCouldBeReadInTwoWays) {
  const Graph doubtful = Import(Data("forests/lgb_doubtful.txt"));
  EXPECT_TRUE(Fails([&] { Score(doubtful, "forests/named.csv", {"margin"}); },
                    "does not say which features", ErrorCode::kUnsupported));
}

TEST_F(ImportTest, SaysWhatToDoWithOtherForms) {
  const std::vector<std::array<std::string, 3>> forms = {
      {"model.h5", "\x89HDF", "export a SavedModel"},
      {"model.keras", "PK", "export a SavedModel"},
      {"run/model.index", "x", "part of a checkpoint"},
      {"model.joblib", "x", "save_model"},
      {"dump.txt", "booster[0]:\n0:leaf=1\n", "XGBoost's dump_model"},
      {"dump.json", R"([{ "nodeid": 0 }])", "XGBoost's dump_model"},
      {"light.json", R"({"max_feature_idx": 1})", "LightGBM's dump_model"}};
  for (const auto& form : forms) {
    EXPECT_TRUE(Fails([&] { Import(Write(form[0], form[1])); }, form[2], ErrorCode::kUnsupported));
  }
  EXPECT_TRUE(Fails([&] { Import(folder() / "run"); }, "is a checkpoint", ErrorCode::kUnsupported));
}

TEST_F(ImportTest, TakesTheNewestExport) {
  CopyModel("unsupported", "999");
  const fs::path newest = CopyModel("conditionals", "1000");
  EXPECT_THAT(NotesOf(folder()), HasSubstr(newest.string()));
}

TEST_F(ImportTest, ListsEveryUnsupportedOpAndWhatStillConverts) {
  for (const char* part : {"RandomStandardNormal, in the node 'noise/", "TensorFlow 1 while loop",
                           "converts with --signature 'plain'"}) {
    EXPECT_TRUE(
        Fails([] { Import(Data("saved_models/unsupported")); }, part, ErrorCode::kUnsupported));
  }
}

TEST_F(ImportTest, ReadsNoAssetOutsideTheModel) {
  const fs::path model = CopyModel("transform", "model");
  const fs::path outside = Write("secr", "Oslo\n");
  fs::remove(model / "assets/cities.txt");
  fs::create_symlink(outside, model / "assets/cities.txt");
  EXPECT_TRUE(Fails([&] { Import(model); }, "outside the model's folder"));

  std::string bytes = TextOf(model / "saved_model.pb");
  for (size_t at = 0; (at = bytes.find("cities.txt")) != std::string::npos;)
    bytes.replace(at, 10, "../../secr");
  Write("model/saved_model.pb", bytes);
  EXPECT_TRUE(Fails([&] { Import(model); }, "outside the model's folder"));
}

TEST_F(ImportTest, NodesKeepTheirNames) {
  const Graph graph = Import(Data("saved_models/conditionals"));
  EXPECT_EQ(Score(graph, "saved_models/rows.csv", {"total"}).at("total").tensor,
            Tensor::Scalar(14.5F));
}

TEST_F(ImportTest, BoostedTreesGainTheOutputsOfEveryForest) {
  const std::string path = Data("saved_models/boosted_trees");
  const std::string rows = "saved_models/rows.csv";
  const Graph graph = Import(path);
  EXPECT_THAT(SignatureNames(graph), ElementsAre("predict", "forest"));
  EXPECT_THAT(PlannedOps(graph), testing::Not(testing::Contains(HasSubstr("Leaves"))));
  const NamedValues own = Score(graph, rows, {"logits", "logistic"});
  const auto expect_outputs = [&](const Graph& each, const std::string& signature) {
    const NamedValues got = Score(each, rows, {"prediction", "margin", "leaves"}, signature);
    EXPECT_TRUE(Near(got.at("prediction"), own.at("logistic")));
    EXPECT_TRUE(Near(got.at("margin"), own.at("logits")));
    EXPECT_EQ(got.at("leaves").tensor, Tensor::Of({3, 2, 4, 1, 2, 2, 2, 2}).Reshaped({4, 2}));
  };
  const std::string converted = Write("model.cpg", SaveBytes(graph));
  for (const std::string name : {"predict", "forest"}) {
    expect_outputs(graph, name);
    for (const std::string& source : {path, converted}) {
      const Graph one = Import(source, {.signatures = {name}});
      EXPECT_THAT(SignatureNames(one), ElementsAre(name));
      expect_outputs(one, "");
    }
  }
  expect_outputs(Import(Data("saved_models/lone_signature")), "");
  expect_outputs(Import(Data("saved_models/lone_signature"), {.signatures = {"forest"}}), "");
}

TEST_F(ImportTest, ComposedGraphAnswersAsItsPartsInTurn) {
  const Graph first = Import(Data("saved_models/transform"));
  const Graph second = Import(Data("forests/xgb_binary_logistic.json"));
  const NamedValues middle = Score(first, "saved_models/rows.csv", {"body mass", "seen_at"});
  std::vector<float> features;
  for (int row = 0; row < 4; ++row) {
    for (const auto& [name, column] : middle)
      features.push_back(static_cast<float>(NumberAt(column.tensor, row)));
  }
  const NamedValues in_turn =
      Session(second).Run("", {{"features", Tensor::Of(features).Reshaped({4, 2})}});
  EXPECT_TRUE(Near(Score(Compose(first, second), "saved_models/rows.csv", {"margin"}).at("margin"),
                   in_turn.at("margin")));
  const Graph with_more = Compose(first, Import(Data("forests/xgb_categories.ubj")));
  EXPECT_EQ(std::ranges::count(with_more.FindSignature().inputs, "zip", &SignatureInput::name), 1);
}

}  // namespace
}  // namespace coppice
