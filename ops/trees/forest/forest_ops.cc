#include <memory>

#include "coppice/op.h"
#include "ops/common/dispatch.h"
#include "ops/common/rules.h"
#include "ops/trees/forest/contributions.h"
#include "ops/trees/forest/encoding.h"
#include "ops/trees/forest/flat_forest.h"
#include "ops/trees/forest/walk.h"

namespace coppice {
namespace {

constexpr std::string_view kInputs =
    "features: T, feature_count: int32, base: float32, tree_splits: int32, tree_outputs: int32, "
    "split_features: int32, split_tests: uint8, split_thresholds: float64, split_children: int32, "
    "split_covers: float32, set_sizes: int32, set_members: int32, leaf_values: float32, "
    "leaf_numbers: int32, leaf_covers: float32";
constexpr std::string_view kAttrs = "T: float32 | float64";

FlatForest ForestOf(const NodeInfo& node) {
  std::vector<Tensor> arrays;
  for (const std::string_view name : ForestInputNames()) {
    const Tensor* array = node.constant(1 + static_cast<int>(arrays.size()));
    Require(array != nullptr, "the forest must be constant, and {} is not", name);
    arrays.push_back(*array);
  }
  return FlatForest(arrays);
}

int64_t CountRows(const Shape& features, int64_t feature_count) {
  const Shape expected = {Shape::kUnknown, feature_count};
  Require(features.IsCompatibleWith(expected), "features must have the shape {}, got {}", expected,
          features);
  return features[0];
}

int64_t PlannedFeatureCount(const NodeInfo& node) {
  const Tensor* count = node.constant(1 + kFeatureCount);
  return count != nullptr ? std::max<int64_t>(count->item<int32_t>(), Shape::kUnknown)
                          : Shape::kUnknown;
}

/// A row for each row of features, with an element for each element of an array.
template <ForestArray Array>
void RowsByArray(const NodeInfo& node, std::span<ValueType> outputs) {
  outputs[0].shape = {CountRows(node.input(0).shape, PlannedFeatureCount(node)),
                      node.input(1 + Array).shape.elements()};
}

void ContributionsShape(const NodeInfo& node, std::span<ValueType> outputs) {
  RowsByArray<kBase>(node, outputs);
  const int64_t features = PlannedFeatureCount(node);
  outputs[0].shape.push_back(features == Shape::kUnknown ? features : features + 1);
}

template <typename T>
int32_t FindLeaf(const FlatForest& forest, const FlatTree& tree, const T* row) {
  int32_t node = tree.root();
  while (node >= 0) {
    const Split split = forest.split(tree.first_split + node);
    node = forest.child(tree, node, !GoesLeft(split, row[split.feature]));
  }
  return node;
}

Kernel MakeMargin(const NodeInfo& node) {
  return Dispatch(Floats(), node.input(0).dtype, [&]<typename T>() -> Kernel {
    return [forest = ForestOf(node)](Context& context) {
      const int64_t rows = CountRows(context.input(0).shape(), forest.feature_count());
      float* out = context.Allocate<float>(0, {rows, forest.output_count()}).data();
      const T* row = context.input(0).values<T>().data();
      for (int64_t i = 0; i < rows;
           ++i, row += forest.feature_count(), out += forest.output_count()) {
        std::ranges::copy(forest.base(), out);
        for (const FlatTree& tree : forest.trees()) {
          float* sum = out + tree.first_output;
          for (const float value : forest.values(tree, FindLeaf(forest, tree, row)))
            *sum++ += value;
        }
      }
    };
  });
}

template <typename T>
void FindLeaves(const FlatForest& forest, Context& context) {
  const int64_t rows = CountRows(context.input(0).shape(), forest.feature_count());
  const int64_t trees = std::ssize(forest.trees());
  const auto leaves = context.Allocate<int32_t>(0, {rows, trees});
  if (leaves.empty()) return;
  const T* features = context.input(0).values<T>().data();
  context.ForEachBlock(rows, Context::BlockSize(40.0 * trees), [&](Block block) {
    context.CheckInterrupt();
    int32_t* out = &leaves[block.begin * trees];
    for (int64_t i = block.begin; i < block.end; ++i) {
      const T* row = features + i * forest.feature_count();
      for (const FlatTree& tree : forest.trees())
        *out++ = forest.leaf_number(tree, FindLeaf(forest, tree, row));
    }
  });
}

Kernel MakeLeaves(const NodeInfo& node) {
  const auto find = node.input(0).dtype == DType::kFloat32 ? FindLeaves<float> : FindLeaves<double>;
  return [find, forest = ForestOf(node)](Context& context) { find(forest, context); };
}

Kernel MakeContributions(const NodeInfo& node) {
  return [contributions = Contributions(ForestOf(node))](Context& context) {
    const FlatForest& forest = contributions.forest();
    const Shape shape = {CountRows(context.input(0).shape(), forest.feature_count()),
                         forest.output_count(), forest.feature_count() + int64_t{1}};
    contributions.Compute(context, context.input(0), context.Allocate<float>(0, shape));
  };
}

}  // namespace

void RegisterForestOps(Registry& registry) {
  registry.Add({
      .name = "ForestMargin",
      .summary = "Adds to a base the leaves that each row reaches in a constant forest.",
      .inputs = kInputs,
      .outputs = "margin: float32",
      .attrs = kAttrs,
      .shape = RowsByArray<kBase>,
      .rows = RowsOfFirstInput,
      .kernel = MakeMargin,
  });
  registry.Add({
      .name = "ForestLeaves",
      .summary =
          "Gives the number of the leaf that each row reaches in each tree of a constant forest.",
      .inputs = kInputs,
      .outputs = "leaves: int32",
      .attrs = kAttrs,
      .shape = RowsByArray<kTreeSplits>,
      .rows = RowsOfFirstInput,
      .kernel = MakeLeaves,
  });
  registry.Add({
      .name = "ForestContributions",
      .summary = "Divides each row's margin in a constant forest into the features' exact SHAP "
                 "values and, last, a bias.",
      .inputs = kInputs,
      .outputs = "contributions: float32",
      .attrs = kAttrs,
      .shape = ContributionsShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeContributions,
  });
}

}  // namespace coppice
