#include <gmock/gmock.h>

#include "coppice/scope.h"
#include "tests/ops/sparse/longs.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

/// Builds the graphs of an Estimator's feature columns.
class FeatureColumn : public testing::Test {
 protected:
  Output Op(const std::string& op, const InputList& inputs, const Attributes& attrs = {}) {
    return {scope_.AddNode(op, {inputs}, attrs), 0};
  }
  Output Feed(const std::string& name, DType dtype, const Shape& shape) {
    return {scope_.WithName(name).AddNode("Placeholder", {}, {{"dtype", dtype}, {"shape", shape}}),
            0};
  }
  Output ShapeOf(Output x) { return Op("Shape", {x}, {{"out_type", DType::kInt64}}); }
  Output Find(Output keys, std::initializer_list<const char*> vocabulary) {
    const Output table =
        Op("HashTableV2", {}, {{"key_dtype", DType::kString}, {"value_dtype", DType::kInt64}});
    scope_.AddInitializer(Op("LookupTableImportV2", {table, vocabulary, Longs({0, 1})}).node);
    return Op("LookupTableFindV2", {table, keys, int64_t{-1}});
  }
  Output ToDense(const Input& values) {
    return Op("SparseToDense", {present_, ShapeOf(words_), values, int64_t{-1}});
  }

  /// tf.nn.safe_embedding_lookup_sparse.
  Output Embed(const std::string& combine, Output indices, Output ids, Output shape) {
    const Output kept =
        Op("Reshape", {Op("Where", {Op("GreaterEqual", {ids, int64_t{0}})}), Tensor::Of({-1})});
    const int fill = Op("SparseFillEmptyRows", {Op("GatherV2", {indices, kept, 0}),
                                                Op("GatherV2", {ids, kept, 0}), shape, int64_t{0}})
                         .node;
    const Output distinct = Op("Unique", {Output{fill, 1}});
    const Output vectors = Op("GatherV2", {Tensor::Of<float>({1, 2, 30, 40}, {2, 2}), distinct, 0});
    const Output rows = Op("StridedSlice", {Output{fill, 0}, {0, 0}, {0, 1}, {1, 1}},
                           {{"begin_mask", 1}, {"end_mask", 1}, {"shrink_axis_mask", 2}});
    const Output combined = Op(combine, {vectors, Output{distinct.node, 1}, rows});
    const Output width = Op("GatherV2", {Op("Shape", {combined}), 1, 0});
    const Output is_empty =
        Op("Tile", {Op("Reshape", {Output{fill, 2}, {-1, 1}}), Op("Pack", {1, width})});
    return Op("Select", {is_empty, Op("ZerosLike", {combined}), combined});
  }

  /// Ends the graph, and returns its plan.
  std::vector<std::string> Plan(Output result) {
    scope_.AddSignature("test", {{"y", result}});
    return PlannedOps(graph_);
  }
  Tensor Result(const NamedValues& inputs = {
                    {"words", Tensor::Of({"b", "a", "", "z", "", "b"}, {3, 2})}}) {
    return RunBothWays(graph_, inputs).at("y").tensor;
  }

  Graph graph_;
  Scope scope_{graph_};
  Output words_ = Feed("words", DType::kString, {-1, 2});
  Output present_ = Op("Where", {Op("NotEqual", {words_, ""})});
  Output stored_ = Op("GatherNd", {words_, present_});
};

TEST_F(FeatureColumn, WithAVocabularyIsOneLookup) {
  EXPECT_THAT(Plan(ToDense(Find(stored_, {"a", "b"}))), ElementsAre("LookupTableFindV2"));
  EXPECT_EQ(Result(), Longs({1, 0, -1, -1, -1, 1}).Reshaped({3, 2}));
}

TEST_F(FeatureColumn, KeepsItsMaskIfTheMissingWordIsInTheVocabulary) {
  EXPECT_THAT(Plan(ToDense(Find(stored_, {"", "b"}))),
              testing::UnorderedElementsAre("NotEqual", "LookupTableFindV2", "SelectV2"));
  EXPECT_EQ(Result(), Longs({1, -1, -1, -1, -1, 1}).Reshaped({3, 2}));
}

TEST_F(FeatureColumn, WithBucketsForOtherWordsStaysDense) {
  const Output id = Find(stored_, {"a", "b"});
  const Output bucket = Op("StringToHashBucketFast", {stored_}, {{"num_buckets", 1}});
  EXPECT_THAT(Plan(ToDense(Op("SelectV2", {Op("NotEqual", {id, int64_t{-1}}), id,
                                           Op("AddV2", {bucket, int64_t{2}})}))),
              Not(Contains("Where")));
  EXPECT_EQ(Result(), Longs({1, 0, -1, 2, -1, 1}).Reshaped({3, 2}));
}

TEST_F(FeatureColumn, NeverGivesMissingValuesToAnOpThatMayFail) {
  Plan(ToDense(Op("StringToNumber", {stored_}, {{"out_type", DType::kInt64}})));
  EXPECT_EQ(Result({{"words", Tensor::Of({"", "7"}, {1, 2})}}), Longs({-1, 7}).Reshaped({1, 2}));
}

TEST_F(FeatureColumn, StaysSparseIfAnOperandLinesUpWithTheStoredValues) {
  Plan(ToDense(Op("AddV2", {Find(stored_, {"a", "b"}), Longs({10, 20})})));
  EXPECT_EQ(Result({{"words", Tensor::Of({"", "a", "b", ""}, {2, 2})}}),
            Longs({-1, 10, 21, -1}).Reshaped({2, 2}));
}

TEST_F(FeatureColumn, StaysSparseIfItIsPadded) {
  Plan(Op("SparseToDense", {present_, Longs({1, 3}), Find(stored_, {"a", "b"}), int64_t{-1}}));
  EXPECT_EQ(Result({{"words", Tensor::Of({"a", "b"}, {1, 2})}}),
            Longs({0, 1, -1}).Reshaped({1, 3}));
}

TEST_F(FeatureColumn, EmbedsDenseWordsInTwoSteps) {
  const Output shape = ShapeOf(words_);
  const Output flat = Op("Pack", {Op("Prod", {Op("Slice", {shape, Longs({0}), Longs({1})}), 0}),
                                  Op("GatherV2", {shape, 1, 0})});
  const Output indices = Op("SparseReshape", {present_, shape, flat});
  EXPECT_THAT(
      Plan(Embed("SparseSegmentMean", indices, Find(stored_, {"a", "b"}), {indices.node, 1})),
      ElementsAre("LookupTableFindV2", "EmbeddingBag"));
  EXPECT_EQ(Result(), Tensor::Of<float>({15.5, 21, 0, 0, 30, 40}, {3, 2}));
}

TEST_F(FeatureColumn, EmbedsSparseIdsInAnyOrderInOneStep) {
  EXPECT_THAT(Plan(Embed("SparseSegmentSum", Feed("indices", DType::kInt64, {-1, 2}),
                         Feed("ids", DType::kInt64, {-1}), Feed("shape", DType::kInt64, {2}))),
              ElementsAre("SparseEmbeddingBag"));
  const auto result = [&](int64_t last_id, int64_t rows) {
    return Result({{"indices", Longs({2, 0, 0, 0, 9, 0, 2, 1}).Reshaped({4, 2})},
                   {"ids", Longs({0, 1, -1, last_id})},
                   {"shape", Longs({rows, 2})}});
  };
  EXPECT_EQ(result(1, 4), Tensor::Of<float>({30, 40, 0, 0, 31, 42, 0, 0}, {4, 2}));
  EXPECT_TRUE(Fails([&] { result(2, 4); }, "the index 2"));
  EXPECT_TRUE(Fails([&] { result(1, 2); }, "the row 2"));
}

}  // namespace
}  // namespace coppice
