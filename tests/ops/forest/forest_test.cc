#include <bit>

#include "tests/ops/forest/one_method.h"
#include "tests/ops/forest/random_forest.h"

namespace coppice::forests {
namespace {

/// The position of the leaf that a row reaches.
template <typename T>
int32_t FindLeaf(const Tree& tree, const T* row) {
  int32_t position = 0;
  while (!tree.nodes[position].is_leaf()) {
    const TreeNode& node = tree.nodes[position];
    position = GoesLeft(node, row[node.feature]) ? node.left : node.right;
  }
  return position;
}

Tensor RunForest(const Session& session, const Tensor& rows) {
  return session.Run("", {{"features", rows}}).at("out").tensor;
}

/// Each method must be right even where the op would not choose it.
void ExpectEveryMethod(const FlatForest& forest, const Tensor& rows, const Tensor& want) {
  ForEachSimdTarget([&] {
    const Margins margins(forest, rows.dtype());
    for (const Method method : kMethods) {
      if (std::isinf(margins.cost(method)(1))) continue;
      Runner runner = RunnerOf(margins, method, rows.dtype());
      for (const int64_t count : {1, 37, 530}) {
        const std::vector<Value> inputs = {rows.Rows(0, count)};
        ASSERT_TRUE(Near(runner.Run(inputs)[0].tensor, want.Rows(0, count), 0, 0))
            << count << " rows by method " << static_cast<int>(method);
      }
    }
  });
}

template <typename T, typename V = float>
void ExpectPlainWalk(const ForestKind& kind) {
  constexpr int64_t kRows = 1100;
  RandomForest random(kind);
  Forest& forest = random.forest;
  if constexpr (std::is_same_v<V, double>) {
    // Float32 would lose this part of each leaf, and float64 adds it exactly.
    forest.value_type = DType::kFloat64;
    for (Tree& tree : forest.trees) {
      for (double& value : tree.values) value += 0x1p-30;
    }
  }
  const Tensor rows = random.Rows<T>(kRows);
  std::vector<V> margins;
  std::vector<int32_t> numbers;
  for (int64_t row = 0; row < kRows; ++row) {
    margins.insert(margins.end(), forest.base.begin(), forest.base.end());
    for (const Tree& tree : forest.trees) {
      const int32_t leaf = FindLeaf(tree, rows.values<T>().data() + row * kind.features);
      numbers.push_back(tree.nodes[leaf].leaf_number);
      for (int i = 0; i < kind.leaf_width; ++i)
        margins[row * kind.outputs + tree.first_output + i] +=
            tree.values[leaf * kind.leaf_width + i];
    }
  }
  const Tensor want = Tensor::Of(margins, {kRows, kind.outputs});
  const std::vector<Tensor> arrays = EncodeForest(forest);
  ExpectEveryMethod(FlatForest(arrays), rows, want);
  const Session margin(ForestGraph("ForestMargin", arrays, kDTypeOf<T>));
  const Session leaves(ForestGraph("ForestLeaves", arrays, kDTypeOf<T>));
  for (const int64_t count : {0, 2, 63, 64, 129, 255, 256, 511, 512, 513, 900, 1100}) {
    const int64_t first = kRows - count;
    ASSERT_TRUE(Near(RunForest(margin, rows.Rows(first, kRows)), want.Rows(first, kRows), 0, 0))
        << count << " rows";
  }
  EXPECT_EQ(RunForest(leaves, rows), Tensor::Of(numbers, {kRows, kind.trees}));
}

class EveryKind : public testing::TestWithParam<ForestKind> {};

TEST_P(EveryKind, AgreesWithThePlainWalkOnFloats) { ExpectPlainWalk<float>(GetParam()); }
TEST_P(EveryKind, AgreesWithThePlainWalkOnDoubles) { ExpectPlainWalk<double>(GetParam()); }
TEST_P(EveryKind, AddsFloat64LeavesExactly) { ExpectPlainWalk<float, double>(GetParam()); }

TEST_P(EveryKind, DecodesToWhatWasEncoded) {
  const std::vector<Tensor> arrays = EncodeForest(RandomForest(GetParam()).forest);
  EXPECT_EQ(EncodeForest(DecodeForest(arrays)), arrays);
}

INSTANTIATE_TEST_SUITE_P(
    Forest, EveryKind,
    testing::Values(
        ForestKind{.name = "NoTrees", .trees = 0},
        ForestKind{.name = "NoSplits", .trees = 8, .leaves = 1, .features = 0},
        ForestKind{.name = "Stumps", .leaves = 2, .depth = 1, .features = 3},
        ForestKind{.name = "Depth4", .leaves = 16, .depth = 4},
        ForestKind{.name = "Depth6", .trees = 130},
        ForestKind{.name = "Depth8", .leaves = 220, .depth = 8},
        ForestKind{.name = "Features50", .features = 50},
        ForestKind{.name = "Features170", .features = 170},
        ForestKind{.name = "Features3000", .trees = 150, .features = 3000},
        ForestKind{.name = "ManyThresholds", .features = 2, .thresholds = 3000},
        ForestKind{.name = "ZeroIsMissing", .zeros = 50},
        ForestKind{.name = "FewSets", .sets = 4, .zeros = 10},
        ForestKind{.name = "ManySets", .trees = 130, .features = 3, .sets = 90, .zeros = 30},
        ForestKind{.name = "HugeCategories",
                   .features = 3,
                   .sets = 50,
                   .zeros = 30,
                   .huge_categories = true},
        ForestKind{
            .name = "RareCategories", .trees = 200, .features = 1, .sets = 95, .categories = 3000},
        ForestKind{.name = "Symmetric", .leaves = 64, .sets = 20, .symmetric = true},
        ForestKind{
            .name = "DeepSymmetric", .trees = 9, .leaves = 1024, .depth = 10, .symmetric = true},
        ForestKind{
            .name = "VeryWideLeaves", .trees = 40, .leaves = 6, .outputs = 104, .leaf_width = 103},
        ForestKind{.name = "ClassPerTree", .trees = 100, .outputs = 5},
        ForestKind{.name = "VectorLeaves", .outputs = 4, .leaf_width = 3},
        ForestKind{
            .name = "WideLeaves", .leaves = 20, .depth = 12, .outputs = 11, .leaf_width = 10},
        ForestKind{.name = "Uneven",
                   .trees = 30,
                   .leaves = 256,
                   .depth = 40,
                   .thresholds = 300,
                   .sets = 5},
        ForestKind{.name = "SeveralTables",
                   .trees = 20,
                   .leaves = 511,
                   .depth = 40,
                   .outputs = 2,
                   .leaf_width = 2},
        ForestKind{.name = "LargeTrees", .trees = 2, .leaves = 3000, .depth = 60},
        ForestKind{.name = "HugeTree", .trees = 1, .leaves = 34000, .depth = 100}),
    [](const auto& test) { return test.param.name; });

TEST(Forest, AllocatesNothingWhenWarm) {
  RandomForest random({.trees = 20, .sets = 10});
  for (const char* op : {"ForestMargin", "ForestLeaves", "ForestContributions"}) {
    Runner runner(Session(ForestGraph(op, EncodeForest(random.forest)), {.threads = 1}));
    for (const int64_t count : {1, 600}) {
      const std::vector<Value> inputs = {random.Rows<float>(count)};
      runner.Run(inputs);
      EXPECT_EQ(CountAllocations([&] { runner.Run(inputs); }), 0) << op << " on " << count;
    }
  }
}

/// The mean of a leaf's value when only the features in the mask `known` steer the row.
double Expected(const Tree& tree, int32_t position, const double* row, unsigned known, int width,
                int index) {
  const TreeNode& node = tree.nodes[position];
  if (node.is_leaf()) return tree.values[position * width + index];
  double left = node.cover > 0 ? tree.nodes[node.left].cover / node.cover : 0.5;
  if ((known >> node.feature & 1U) != 0) left = GoesLeft(node, row[node.feature]) ? 1 : 0;
  return left * Expected(tree, node.left, row, known, width, index) +
         (1 - left) * Expected(tree, node.right, row, known, width, index);
}

/// Float32 leaves are of up to 500 here, so their last bit is worth 3e-5.
template <typename V>
void ExpectShapleyValues(double tolerance) {
  constexpr int kFeatures = 5;
  constexpr int64_t kRows = 21;
  // Of a coalition of that many other features: k! (n - k - 1)! / n!.
  constexpr std::array<double, kFeatures> kWeights = {1. / 5, 1. / 20, 1. / 30, 1. / 20, 1. / 5};
  RandomForest random({.trees = 9,
                       .leaves = 30,
                       .depth = 12,
                       .features = kFeatures,
                       .outputs = 3,
                       .leaf_width = 2,
                       .sets = 20,
                       .zeros = 20});
  const Tensor rows = random.Rows<double>(kRows);
  std::vector<double> want(kRows * 3 * (kFeatures + 1));
  for (int64_t i = 0; i < kRows * 3; ++i) {
    std::array<double, 1U << kFeatures> worth{};
    for (unsigned known = 0; known < worth.size(); ++known) {
      worth[known] = random.forest.base[i % 3];
      for (const Tree& tree : random.forest.trees) {
        const int index = static_cast<int>(i % 3) - tree.first_output;
        if (index == 0 || index == 1)
          worth[known] +=
              Expected(tree, 0, &rows.values<double>()[i / 3 * kFeatures], known, 2, index);
      }
    }
    double* out = &want[i * (kFeatures + 1)];
    out[kFeatures] = worth[0];
    for (unsigned known = 0; known + 1 < worth.size(); ++known) {
      for (int f = 0; f < kFeatures; ++f)
        out[f] += kWeights[std::popcount(known)] * (worth[known | 1U << f] - worth[known]);
    }
  }
  random.forest.value_type = kDTypeOf<V>;
  const Session session(
      ForestGraph("ForestContributions", EncodeForest(random.forest), DType::kFloat64));
  const Tensor all =
      Tensor::Of(std::vector<V>(want.begin(), want.end()), {kRows, 3, kFeatures + 1});
  ForEachSimdTarget([&] {
    EXPECT_TRUE(Near(RunForest(session, rows), all, 0, tolerance));
    for (int64_t row = 0; row < kRows; ++row)
      EXPECT_TRUE(
          Near(RunForest(session, rows.Rows(row, row + 1)), all.Rows(row, row + 1), 0, tolerance));
  });
}

TEST(Forest, ContributionsAreShapleyValues) { ExpectShapleyValues<float>(3e-4); }
TEST(Forest, ContributionsKeepFloat64Leaves) { ExpectShapleyValues<double>(1e-11); }

/// One tree that asks about feature i at depth i, and goes on to the right.
Forest Chain(int32_t depth) {
  Tree tree;
  for (int32_t i = 0; i < depth; ++i) {
    tree.nodes.push_back(
        {.left = 2 * i + 1, .right = 2 * i + 2, .feature = i, .cover = depth + 1. - i});
    tree.nodes.push_back({.cover = 1});
  }
  tree.nodes.push_back({.cover = 1});
  for (size_t i = 0; i < tree.nodes.size(); ++i) tree.values.push_back(static_cast<float>(i % 7));
  return {depth, 1, {0}, {tree}, true};
}

TEST(Forest, ContributionsAddUpInTheDeepestTree) {
  const Forest forest = Chain(FlatForest::kMaxDepth);
  const Tensor row =
      Tensor::Of(std::vector<float>(forest.feature_count, 1), {1, forest.feature_count});
  const Tensor parts =
      RunForest(Session(ForestGraph("ForestContributions", EncodeForest(forest))), row);
  double sum = 0;
  for (const float part : parts.values<float>()) sum += part;
  EXPECT_NEAR(sum, forest.trees[0].values.back(), 1e-5);
}

TEST(Forest, RefusesUnsoundArrays) {
  Forest forest = Chain(2);
  forest.trees[0].nodes[2].test = TreeNode::Test::kInSet;
  forest.trees[0].nodes[2].categories = {1, 2};
  const auto refuses = [&](ForestArray array, const Tensor& wrong, std::string_view message) {
    std::vector<Tensor> arrays = EncodeForest(forest);
    arrays[array] = wrong;
    EXPECT_TRUE(Fails([&] { DecodeForest(arrays); }, message));
    EXPECT_TRUE(Fails([&] { Runner(Session(ForestGraph("ForestMargin", arrays))); }, message));
  };
  refuses(kSplitChildren, Tensor::Of({-1, 1, -2, 0}, {2, 2}), "neither a later split nor a leaf");
  refuses(kSplitChildren, Tensor::Of({-1, 1, -2, -4}, {2, 2}), "neither a later split nor a leaf");
  refuses(kSplitChildren, Tensor::Of({-1, 2, -2, -3}, {2, 2}), "neither a later split nor a leaf");
  refuses(kSplitChildren, Tensor::Of({1, 1, -2, -3}, {2, 2}), "the child 1 twice");
  refuses(kSplitChildren, Tensor::Of({-1, 1, -2, -3}), "split_children must have the shape [2, 2]");
  refuses(kTreeSplits, Tensor::Of({3}), "where 2 are left");
  refuses(kTreeOutputs, Tensor::Of({1}), "there are 1 outputs");
  refuses(kSplitFeatures, Tensor::Of({0, 2}), "reads feature 2");
  refuses(kSplitTests, Tensor::Of<uint8_t>({64, 2}), "unknown test");
  refuses(kSplitThresholds, Tensor::Of<double>({NAN, 0}), "NaN for a threshold");
  refuses(kSplitCovers, Tensor::Of({1.F, -1.F}), "cover must be finite");
  refuses(kSetSizes, Tensor::Of({3}), "where 2 are left");
  refuses(kSetSizes, Tensor::Of({1, 1}), "set_sizes has 2");
  refuses(kSetMembers, Tensor::Of({2, 2}), "must rise");
  refuses(kLeafValues, Tensor(DType::kFloat32, {3, 2}), "from 1 to 1 values");
  EXPECT_TRUE(Fails([] { DecodeForest(EncodeForest(Chain(FlatForest::kMaxDepth + 1))); }, "deep"));
}

TEST(Forest, RefusesWhatItCannotCompute) {
  Forest forest = Chain(2);
  const Session session(ForestGraph("ForestMargin", EncodeForest(forest)));
  EXPECT_TRUE(Fails([&] { RunForest(session, Tensor(DType::kFloat32, {1, 3})); },
                    "features must have the shape [-1, 2]"));
  std::vector<Tensor> fed = EncodeForest(forest);
  fed.insert(fed.begin(), Tensor(DType::kFloat32, {1, 2}));
  EXPECT_TRUE(Fails([&] { RunOp("ForestMargin", fed); }, "must be constant"));
  forest.has_cover = false;
  EXPECT_TRUE(
      Fails([&] { Runner(Session(ForestGraph("ForestContributions", EncodeForest(forest)))); },
            "covers"));
}

}  // namespace
}  // namespace coppice::forests
