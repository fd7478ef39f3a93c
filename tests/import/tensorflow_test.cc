// What differs among TensorFlow's releases, in SavedModels that are small enough to write by hand.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/temporary_folder.h"
#include "tests/support/testing.h"
#include "tools/import/import.h"

namespace coppice {
namespace {

constexpr std::string_view kFloatInput =
    R"(node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } })";
constexpr std::string_view kNegated = R"(node { name: "y" op: "Neg" input: "x" })";
constexpr std::string_view kSquared = R"(node { name: "y" op: "Square" input: "x" })";
constexpr std::string_view kStringInput =
    R"(node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_STRING } } })";
constexpr std::string_view kInitOp =
    R"(collection_def { key: "legacy_init_op" value { node_list { value: "init" } } })";

/// A graph whose signature takes "x" and gives "y". `declared` is what it says of "x".
std::string MetaGraphOf(std::string_view input, std::string_view nodes, std::string_view rest = "",
                        std::string_view declared = "dtype: DT_FLOAT") {
  return fmt::format(R"(meta_graphs {{ graph_def {{ {} {} }} {}
      signature_def {{ key: "serving_default" value {{
        inputs {{ key: "x" value {{ name: "x:0" {} }} }}
        outputs {{ key: "y" value {{ name: "y:0" }} }} }} }} }})",
                     input, nodes, rest, declared);
}

std::string Tagged(std::string_view tags, std::string_view nodes) {
  return MetaGraphOf(kFloatInput, nodes, fmt::format("meta_info_def {{ tags: [{}] }}", tags));
}

Tensor AnswerOf(const std::string& model, const Tensor& x, std::string_view asset = "") {
  const TemporaryFolder folder;
  folder.Write("saved_model.pbtxt", model);
  folder.Write("assets/table.txt", asset);
  return RunBothWays(Import(folder.path()), {{"x", x}}).at("y").tensor;
}

Tensor AnswerForThree(const std::string& model) { return AnswerOf(model, Tensor::Scalar(3.F)); }

testing::AssertionResult IsRefused(const std::string& model, std::string_view cause) {
  return Fails([&] { AnswerForThree(model); }, cause, ErrorCode::kUnsupported);
}

TEST(SavedModel, TakesTheGraphThatIsForServing) {
  const std::string training = Tagged(R"("train")", kNegated);
  for (const char* tags : {R"("serve")", R"("gpu", "serve")", R"("transform")"})
    EXPECT_EQ(AnswerForThree(training + Tagged(tags, kSquared)), Tensor::Scalar(9.F)) << tags;
  EXPECT_EQ(
      AnswerForThree(Tagged(R"("serve", "tpu")", kNegated) + Tagged(R"("serve", "gpu")", kSquared)),
      Tensor::Scalar(9.F));
  EXPECT_EQ(AnswerForThree(training), Tensor::Scalar(-3.F));
  EXPECT_TRUE(IsRefused(training + Tagged(R"("eval")", kSquared), "['train'] ['eval']"));
}

TEST(SavedModel, TakesTheGraphWhoseTagsAreNamed) {
  const TemporaryFolder folder;
  folder.Write("saved_model.pbtxt",
               Tagged(R"("serve")", kSquared) + Tagged(R"("serve", "gpu")", kNegated));
  const Session session(Import(folder.path(), {.tags = {"gpu", "serve"}}));
  EXPECT_EQ(session.Run("", {{"x", Tensor::Scalar(3.F)}}).at("y"), Tensor::Scalar(-3.F));
  EXPECT_TRUE(
      Fails([&] { Import(folder.path(), {.tags = {"gpu"}}); }, "no graph has the tags ['gpu']"));
}

TEST(SavedModel, GoesByTheGraphWhereTheSignatureIsWrong) {
  const std::string length = R"(node { name: "y" op: "StringLength" input: "x" })";
  EXPECT_EQ(AnswerOf(MetaGraphOf(kStringInput, length), Tensor::Of({"four"})), Tensor::Of({4}));
  const std::string vector = R"(node { name: "x" op: "Placeholder"
      attr { key: "dtype" value { type: DT_FLOAT } }
      attr { key: "shape" value { shape { dim { size: -1 } } } } })";
  EXPECT_EQ(AnswerOf(MetaGraphOf(vector, kNegated, "", "tensor_shape {}"), Tensor::Of({1.F, 2.F})),
            Tensor::Of({-1.F, -2.F}));
}

TEST(SavedModel, RefusesWhatNeedsANewerReader) {
  EXPECT_TRUE(IsRefused("saved_model_schema_version: 2 " + MetaGraphOf(kFloatInput, kNegated),
                        "saved_model_schema_version is 2"));
  EXPECT_TRUE(
      IsRefused(MetaGraphOf(kFloatInput, std::string(kNegated) + "versions { min_consumer: 9000 }"),
                "min_consumer is 9000"));
  EXPECT_TRUE(IsRefused(MetaGraphOf(kFloatInput, R"(node { name: "y" op: "Squeeze" input: "x"
                            attr { key: "squeeze_dims" value { placeholder: "axes" } } })"),
                        "left to its function's caller, 'axes'"));
}

TEST(SavedModel, ReadsPackedStrings) {
  const std::string constant = R"(node { name: "y" op: "Const" attr { key: "value" value { tensor {
      dtype: DT_STRING tensor_shape { dim { size: 2 } } tensor_content: "\002\003nowet" } } } })";
  EXPECT_EQ(AnswerForThree(MetaGraphOf(kFloatInput, constant)), Tensor::Of({"no", "wet"}));
}

TEST(SavedModel, KeepsAnonymousVariablesApart) {
  std::string nodes = R"(
      node { name: "init" op: "NoOp" input: ["^1/set", "^2/set"] }
      node { name: "y" op: "Pack" input: ["1/get", "2/get"] })";
  for (const int value : {1, 2}) {
    nodes += fmt::format(R"(
        node {{ name: "{0}" op: "VarHandleOp" {1}
          attr {{ key: "shared_name" value {{ s: "cd2c89b7-88b7-44c8-ad83-06c2a9158347" }} }} }}
        node {{ name: "{0}/value" op: "Const"
          attr {{ key: "value" value {{ tensor {{ dtype: DT_INT32 int_val: {0} }} }} }} }}
        node {{ name: "{0}/set" op: "AssignVariableOp" input: ["{0}", "{0}/value"] }}
        node {{ name: "{0}/get" op: "ReadVariableOp" input: "{0}" {1} }})",
                         value, R"(attr { key: "dtype" value { type: DT_INT32 } })");
  }
  EXPECT_EQ(AnswerForThree(MetaGraphOf(kFloatInput, nodes, kInitOp)), Tensor::Of({1, 2}));
}

TEST(SavedModel, RunsOrRefusesEveryWriteOfItsInitOp) {
  const auto model = [](std::string_view write) {
    const std::string variable = R"(
        node { name: "v" op: "VariableV2" attr { key: "dtype" value { type: DT_FLOAT } } }
        node { name: "two" op: "Const"
          attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: 2 } } } }
        node { name: "set" op: "Assign" input: ["v", "two"] }
        node { name: "y" op: "Mul" input: ["x", "v"] })";
    return MetaGraphOf(
        kFloatInput,
        variable +
            fmt::format(R"(node {{ name: "init" op: "{}" input: ["v", "two", "^set"] }})", write),
        kInitOp);
  };
  EXPECT_EQ(AnswerForThree(model("AssignAdd")), Tensor::Scalar(12.F));
  EXPECT_TRUE(IsRefused(model("ScatterAdd"), "ScatterAdd, in the node 'init'"));
}

/// A table of TensorFlow 1.1, from a file of words and values.
std::string TableFromAsset(std::string_view type, std::string_view attribute = "") {
  const std::string nodes = fmt::format(R"(
      node {{ name: "table" op: "HashTable" attr {{ key: "key_dtype" value {{ type: DT_STRING }} }}
        attr {{ key: "value_dtype" value {{ type: {0} }} }} }}
      node {{ name: "path" op: "Const"
        attr {{ key: "value" value {{ tensor {{ dtype: DT_STRING }} }} }} }}
      node {{ name: "init" op: "InitializeTableFromTextFile" input: ["table", "path"] {1}
        attr {{ key: "key_index" value {{ i: 0 }} }} attr {{ key: "value_index" value {{ i: 1 }} }} }}
      node {{ name: "zero" op: "Const" attr {{ key: "value" value {{ tensor {{ dtype: {0} }} }} }} }}
      node {{ name: "y" op: "LookupTableFind" input: ["table", "x", "zero"] }})",
                                        type, attribute);
  const std::string asset =
      R"(asset_file_def { tensor_info { name: "path:0" } filename: "table.txt" })";
  return MetaGraphOf(kStringInput, nodes, asset + std::string(kInitOp));
}

TEST(SavedModel, ReadsTablesFromAssetsAsTensorFlowDoes) {
  const Tensor words = Tensor::Of({"b", "c"});
  EXPECT_EQ(AnswerOf(TableFromAsset("DT_FLOAT"), words, "a\t1\r\nb\t2.5\r\n"),
            Tensor::Of({2.5F, 0.F}));
  EXPECT_TRUE(Fails([&] { AnswerOf(TableFromAsset("DT_FLOAT"), words, "b\tNA\n"); }, "line 1"));
  EXPECT_EQ(AnswerOf(TableFromAsset("DT_INT32", R"(attr { key: "offset" value { i: 10 } })"), words,
                     "b\t2\n"),
            Tensor::Of({12, 0}));
  EXPECT_TRUE(IsRefused(TableFromAsset("DT_INT64", R"(attr { key: "header" value { b: true } })"),
                        "the attribute 'header'"));
}

TEST(SavedModel, WithOneSignatureKeepsItAsTheDefaultBesideTheForest) {
  const Graph graph = Import(SourcePath("tests/import/data/saved_models/lone_signature"));
  EXPECT_EQ(graph.FindSignature().name, "score");
  EXPECT_EQ(graph.FindSignature("forest").outputs.at(0).name, "prediction");
}

TEST(GraphDef, BeforeVersion22TakesAScalarPlaceholderAsAnyShape) {
  const TemporaryFolder folder;
  const auto shape_in = [&](int version) {
    const std::string text = R"(node { name: "x" op: "Placeholder"
        attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape {} } } })";
    const auto path =
        folder.Write("graph.pbtxt", text + fmt::format("versions {{ producer: {} }}", version));
    return Import(path, {.fetch = {"x"}}).signatures[0].inputs[0].type.shape;
  };
  EXPECT_EQ(shape_in(21), Shape::Unknown());
  EXPECT_EQ(shape_in(22), Shape());
}

}  // namespace
}  // namespace coppice
