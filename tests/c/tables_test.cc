#include <unistd.h>

#include "coppice/compose.h"
#include "coppice/train.h"
#include "tests/c/handles.h"
#include "tests/support/streams.h"
#include "tests/support/testing.h"
#include "tools/import/import.h"

namespace coppice {
namespace {

std::string_view TextOf(coppice_string text) { return {text.data, text.size}; }

NamedValues Parcels(int first, int count) {
  std::vector<double> weights;
  std::vector<std::string> sizes;
  std::vector<std::string> late;
  for (int row = first; row < first + count; ++row) {
    weights.push_back(row % 17);
    sizes.emplace_back(row % 3 == 0 ? "small" : "very\tlarge");
    late.emplace_back(row % 17 > 8 || row % 3 == 0 ? "yes" : "no");
  }
  return {{"weight", Tensor::Of(weights)}, {"size", Tensor::Of(sizes)}, {"late", Tensor::Of(late)}};
}

SessionHandle TrainedOnParcels() {
  ArrowArrayStream rows = StreamOf({Parcels(0, 100), Parcels(100, 100)});
  const std::array<coppice_option, 3> options = {
      {{"label", "late"}, {"trees", "5"}, {"learning_rate", "0.5"}}};
  coppice_session* trained = nullptr;
  coppice_error error = {};
  EXPECT_EQ(coppice_train(&rows, options.data(), options.size(), &trained, &error), COPPICE_OK)
      << error.message;
  return {trained, coppice_session_free};
}

TEST(CTables, TrainOnAStreamAsOnTheWholeTable) {
  const TrainOptions options{.label = "late", .trees = 5, .learning_rate = 0.5};
  const std::string wanted = Fingerprint(Train(Parcels(0, 200), options).graph);
  EXPECT_EQ(coppice_session_fingerprint(TrainedOnParcels().get()), wanted);
  ArrowArrayStream rows = StreamOf({Parcels(0, 7), Parcels(7, 193)});
  EXPECT_EQ(Fingerprint(TrainOnStream(&rows, options).graph), wanted);

  rows = StreamOf({Parcels(0, 7)});
  const coppice_option bad = {"trees", "many"};
  coppice_session* trained = nullptr;
  coppice_error error = {};
  EXPECT_EQ(coppice_train(&rows, &bad, 1, &trained, &error), COPPICE_INVALID);
  EXPECT_TRUE(std::string_view(error.message).starts_with("'trees': 'many' is not a number"));
  EXPECT_EQ(rows.release, nullptr);
}

TEST(CTables, AreScoredAfterTheirSessionIsFreed) {
  ArrowArrayStream rows = StreamOf({Parcels(0, 5), Parcels(5, 20)});
  ArrowArrayStream results = {};
  ASSERT_EQ(coppice_session_run_stream(TrainedOnParcels().get(), nullptr, nullptr, 0, &rows,
                                       &results, nullptr),
            COPPICE_OK);
  const NamedValues scores = Drain(results);
  EXPECT_EQ(scores.size(), 2U);
  EXPECT_EQ(scores.at("label"), Parcels(0, 25).at("late"));
  EXPECT_EQ(scores.at("prediction").tensor.shape(), Shape{25});
}

TEST(CTables, OneBatchIsScoredAndOnlyBorrowed) {
  ArrowSchema schema = {};
  ArrowArray rows = {};
  RecordBatchOf(Parcels(0, 25)).Export(&schema);
  RecordBatchOf(Parcels(0, 25)).Export(&rows);
  const char* wanted = "label";
  ArrowSchema result_schema = {};
  ArrowArray results = {};
  ASSERT_EQ(coppice_session_run_batch(TrainedOnParcels().get(), nullptr, &wanted, 1, &schema, &rows,
                                      0, &result_schema, &results, nullptr),
            COPPICE_OK);
  ASSERT_EQ(result_schema.n_children, 1);
  EXPECT_STREQ(result_schema.children[0]->name, "label");
  EXPECT_EQ(results.length, 25);
  const auto* text = static_cast<const char*>(results.children[0]->buffers[2]);
  EXPECT_EQ(std::string_view(text, 10), "yesnonoyes");
  for (ArrowSchema* each : {&schema, &result_schema}) each->release(each);
  for (ArrowArray* each : {&rows, &results}) each->release(each);
}

TEST(CTables, AreFittedInAsManyPassesAsItTakesAndSaved) {
  const SessionHandle session =
      SessionOf(GraphOf(R"({"inputs": {"weight": {"dtype": "float32", "shape": [-1]}},
    "nodes": [{"name": "least", "op": "tft.min", "inputs": ["weight"]},
              {"name": "above", "op": "Sub", "inputs": ["weight", "least"]},
              {"name": "most", "op": "tft.max", "inputs": ["above"]}], "outputs": {"range": "most"}})"));
  int passes = 0;
  const auto open = [](void* count, ArrowArrayStream* rows) {
    ++*static_cast<int*>(count);
    *rows = StreamOf({Parcels(2, 3), Parcels(5, 4)});
    return 0;
  };
  coppice_session* made = nullptr;
  ASSERT_EQ(coppice_session_fit(session.get(), nullptr, open, &passes, &made, nullptr), COPPICE_OK);
  const SessionHandle fitted(made, coppice_session_free);
  EXPECT_EQ(passes, 2);
  const std::string path =
      testing::TempDir() + coppice_session_fingerprint(made) + std::to_string(getpid());
  ASSERT_EQ(coppice_session_save(made, path.c_str(), nullptr), COPPICE_OK);
  EXPECT_EQ(Session(Load(path)).Predict({}).at("range"), Tensor::Scalar(6.F));
  std::remove(path.c_str());

  const auto refuse = [](void* /*context*/, ArrowArrayStream* /*rows*/) { return 5; };
  EXPECT_EQ(coppice_session_fit(session.get(), nullptr, refuse, nullptr, &made, nullptr),
            COPPICE_INVALID);
}

TEST(CSession, SaysWhatItLoaded) {
  const SessionHandle session = TrainedOnParcels();
  size_t count = 0;
  const coppice_feature* features = coppice_session_features(session.get(), &count);
  ASSERT_EQ(count, 2U);
  EXPECT_STREQ(features[0].name, "size");
  ASSERT_EQ(features[0].label_count, 2U);
  EXPECT_EQ(std::max(TextOf(features[0].labels[0]), TextOf(features[0].labels[1])), "very\tlarge");
  EXPECT_EQ(features[1].label_count, 0U);
  EXPECT_EQ(TextOf(coppice_session_class_labels(session.get(), &count)[1]), "yes");
  EXPECT_STREQ(coppice_session_metadata_keys(session.get(), &count)[0], "class_labels");
  const coppice_signature* signatures = coppice_session_signatures(session.get(), &count);
  EXPECT_STREQ(signatures[0].name, "predict");
  EXPECT_EQ(signatures[0].variant_of, nullptr);
  EXPECT_EQ(signatures[0].inputs[0].dtype, COPPICE_STRING);
  EXPECT_STREQ(signatures[0].outputs[0], "prediction");
  EXPECT_EQ(std::ranges::count(std::string_view(coppice_version()), '.'), 2);
}

TEST(CSession, KnowsTheFeaturesOfAFileThatDoesNotListThem) {
  Graph graph = Import(SourcePath("tests/import/data/forests/lgb_categories.txt"));
  const std::vector<FeatureInfo> listed = FeaturesOf(graph);
  ASSERT_EQ(graph.metadata.erase("features"), 1U);
  const std::vector<FeatureInfo> found = FeaturesOf(graph);
  EXPECT_TRUE(std::ranges::equal(found, listed, {}, &FeatureInfo::name, &FeatureInfo::name));
  EXPECT_TRUE(std::ranges::equal(found, listed, {}, &FeatureInfo::labels, &FeatureInfo::labels));
  EXPECT_TRUE(
      std::ranges::any_of(found, [](const FeatureInfo& each) { return !each.labels.empty(); }));
}

TEST(CRunner, PredictsWithTheVariantThatSuitsItsInputs) {
  const SessionHandle session =
      SessionOf(Import(SourcePath("tests/import/data/forests/lgb_binary.txt")));
  const coppice_port doubles = {"features", COPPICE_FLOAT64, 0, nullptr, COPPICE_DENSE};
  for (const size_t given : {0, 1}) {
    coppice_runner* runner = nullptr;
    ASSERT_EQ(
        coppice_runner_create_predicting(session.get(), nullptr, &doubles, given, &runner, nullptr),
        COPPICE_OK);
    size_t count = 0;
    EXPECT_EQ(coppice_runner_inputs(runner, &count)[0].dtype,
              given == 0 ? COPPICE_FLOAT32 : COPPICE_FLOAT64);
    EXPECT_STREQ(coppice_runner_outputs(runner, &count)[0].name, "prediction");
    EXPECT_EQ(count, 1U);
    coppice_runner_free(runner);
  }
}

}  // namespace

}  // namespace coppice
