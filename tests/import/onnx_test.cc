#include "tools/import/onnx/onnx.h"

#include <gmock/gmock.h>

#include <random>

#include "coppice/compose.h"
#include "runtime/file/files.h"
#include "runtime/values/text.h"
#include "tests/support/temporary_folder.h"
#include "tests/support/testing.h"
#include "tools/text/json.h"

namespace coppice {
namespace {

std::string OnnxFile(const std::string& name) {
  return SourcePath("tests/import/data/onnx/" + name);
}

std::string OnnxBytes(const std::string& name) {
  return std::string(ReadFile(OnnxFile(name), Limits().max_file_bytes).view());
}

TEST(Onnx, GivesOnnxRuntimesAnswers) {
  const std::string lines = OnnxBytes("answers.jsonl");
  size_t compared = 0;
  for (const std::string_view line : SplitLines(lines)) {
    const Json recorded = ParseJson(line);
    const std::string model = ReadString(Member(recorded, "path"));
    SCOPED_TRACE(model);
    const double tolerance = ReadFloat(Member(recorded, "rtol"));
    const NamedValues got = RunBothWays(LoadBytes(SaveBytes(Import(OnnxFile(model)))),
                                        ReadNamedValues(Member(recorded, "inputs")));
    for (const auto& [name, want] : ReadNamedValues(Member(recorded, "expect"))) {
      EXPECT_TRUE(Near(got.at(name), want, tolerance, tolerance)) << name;
      ++compared;
    }
  }
  EXPECT_GT(compared, 400);
}

// Its nodes are out of order, too.
TEST(Onnx, KeepsTheModelsNamesAndClasses) {
  const TemporaryFolder folder;
  const Graph graph = Import(folder.Write("no_extension", OnnxBytes("classifier.onnx")));
  EXPECT_THAT(ClassLabels(graph), testing::ElementsAre("oak", "ash", "elm"));
  EXPECT_THAT(PlannedOps(graph), testing::Contains(testing::HasSubstr("Forest")));
  const NamedValues got = Session(graph).Run("", {{"x:0", Tensor::Of({1.F, -2.F}, {1, 2})}},
                                             {"Neg_0", "ZipMap_2", "TreeEnsembleClassifier_1'"});
  EXPECT_EQ(got.at("Neg_0").tensor, Tensor::Of({-1.F, 2.F}, {1, 2}));
  EXPECT_EQ(got.at("ZipMap_2"), got.at("TreeEnsembleClassifier_1'"));
}

TEST(Onnx, ListsAllThatIsUnsupportedAtOnce) {
  for (const char* part :
       {"'Det', in the node 'Det_0'", "'FastGelu' of the domain 'com.microsoft', in the node",
        "'Normalizer' of opset 6", "'Dropout' of an opset before 7",
        "'Relu' with the attribute 'leak', in the node 'Relu_5'"}) {
    EXPECT_TRUE(Fails([] { Import(OnnxFile("unsupported.onnx")); }, part, ErrorCode::kUnsupported));
  }
  EXPECT_TRUE(Fails([] { Import(OnnxFile("bfloat16.onnx")); },
                    "node 'Cast_0' (Cast): Coppice has no type bfloat16", ErrorCode::kUnsupported));
  EXPECT_TRUE(Fails([] { Import(OnnxFile("endless_skips.onnx")); }, "max_skip_count may be 255",
                    ErrorCode::kUnsupported));
}

TEST(Onnx, NamesAnUnknownCategoryWhereThatIsAnError) {
  const Session session(Import(OnnxFile("strict_encoder.onnx")));
  EXPECT_TRUE(Fails([&] { session.Run("", {{"x", Tensor::Of({1.F, 7.F}, {1, 2})}}); },
                    "'7' is not one of the model's categories"));
}

TEST(Onnx, RefusesCycles) {
  EXPECT_TRUE(Fails([] { Import(OnnxFile("node_cycle.onnx")); }, "a cycle of nodes"));
  EXPECT_TRUE(Fails([] { Import(OnnxFile("tree_cycle.onnx")); }, "a tree has a cycle"));
}

TEST(Onnx, RefusesAFileThatIsCutShort) {
  const std::string whole = OnnxBytes("classifier.onnx");
  // What comes last is an opset that the model does not use.
  for (size_t size = 0; size < whole.rfind("com.microsoft") - 4; ++size)
    EXPECT_TRUE(Fails([&] { ImportOnnx({std::string_view(whole).substr(0, size)}, {}); }, ""))
        << size;
}

TEST(Onnx, NamesADamagedSparseTensor) {
  EXPECT_TRUE(Fails([] { Import(SourcePath("tests/fuzz/findings/onnx-sparse-tensor")); },
                    "a sparse tensor is damaged"));
}

TEST(Onnx, ImportsOrRefusesAFileWithChangedBytes) {
  std::mt19937 random(1);
  int refused = 0;
  for (const char* name : {"classifier.onnx", "indexing.onnx", "ml_opset_5.onnx", "text.onnx"}) {
    for (int i = 0; i < 40; ++i) {
      std::string bytes = OnnxBytes(name);
      bytes[random() % bytes.size()] = static_cast<char>(random());
      try {
        ImportOnnx({bytes}, {});
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 40);
}

TEST(Onnx, ReadsWeightsOnlyFromTheModelsFolder) {
  const TemporaryFolder folder;
  const std::string weights = OnnxBytes("weights.data");
  const auto outside = folder.Write("secret.db", weights);
  const auto import_with = [&](std::string_view location) {
    std::string bytes = OnnxBytes("external.onnx");
    for (size_t at = 0; (at = bytes.find("weights.data", at + 1)) != std::string::npos;)
      bytes.replace(at, location.size(), location);
    return Import(folder.Write("model/model.onnx", bytes));
  };
  const std::filesystem::path model = folder.path() / "model";
  folder.Write("model/within/a.bin", weights);
  EXPECT_EQ(import_with("within/a.bin"), Import(OnnxFile("external.onnx")));
  EXPECT_TRUE(Fails([&] { import_with("weights.data"); }, "cannot be found"));
  folder.Write("model/too_few.data", weights.substr(1));
  EXPECT_TRUE(Fails([&] { import_with("too_few.data"); }, "is cut short"));

  std::filesystem::create_symlink(outside, model / "linked.bytes");
  std::filesystem::create_directory_symlink(folder.path(), model / "up");
  for (const char* location : {"../secret.db", "linked.bytes", "up/secret.db"})
    EXPECT_TRUE(Fails([&] { import_with(location); }, "outside the model's folder")) << location;
}

}  // namespace
}  // namespace coppice
