#include <memory>

#include "coppice/op.h"
#include "ops/common/rules.h"
#include "ops/trees/forest/column_forest.h"
#include "ops/trees/forest/contributions.h"
#include "ops/trees/forest/encoding.h"
#include "ops/trees/forest/flat_forest.h"
#include "ops/trees/forest/margins.h"
#include "ops/trees/forest/worker_scratch.h"
#include "runtime/fail.h"

namespace coppice::forests {
namespace {

constexpr std::string_view kInputs =
    "features: T, feature_count: int32, base: V, tree_splits: int32, tree_outputs: int32, "
    "split_features: int32, split_tests: uint8, split_thresholds: float64, split_children: int32, "
    "split_covers: float32, set_sizes: int32, set_members: int32, leaf_values: V, "
    "leaf_numbers: int32, leaf_covers: float32";
constexpr std::string_view kAttrs = "T: float32 | float64, V: float32 | float64";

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
  const int64_t derived = std::ssize(DerivedFeatures(AttrsOf(node)));
  Require(features == Shape::kUnknown || derived <= features, "{} of {} features cannot be derived",
          derived, features);
  outputs[0].shape.push_back(features == Shape::kUnknown ? features : features - derived + 1);
}

Features RowsOf(const Tensor& features) { return {features.data(), features.dim(1), 1}; }

Kernel MakeMargin(const NodeInfo& node) {
  return [margins = std::make_shared<const Margins>(ForestOf(node), node.input(0).dtype)](
             Context& context) {
    const FlatForest& forest = margins->forest();
    const int64_t rows = CountRows(context.input(0).shape(), forest.feature_count());
    margins->Compute(context, RowsOf(context.input(0)), rows);
  };
}

/// Finds the leaves that rows reach.
class LeafFinder {
 public:
  LeafFinder(FlatForest forest, DType dtype)
      : forest_(std::move(forest)),
        channels_(forest_, dtype),
        layout_(forest_, channels_),
        block_size_(Context::BlockSize(StepLayout::RowCost(forest_, channels_).per_row)) {}

  void Compute(Context& context) const {
    const int64_t rows = CountRows(context.input(0).shape(), forest_.feature_count());
    const int64_t trees = std::ssize(forest_.trees());
    const auto numbers = context.Allocate<int32_t>(0, {rows, trees});
    if (numbers.empty()) return;
    const Features features = RowsOf(context.input(0));
    const WorkerScratch<uint8_t> scratch(context, rows > block_size_, layout_.scratch_bytes(1));
    context.ForEachBlock(rows, block_size_, [&](Block block) {
      for (int64_t row = block.begin; row < block.end; ++row)
        layout_.NumberLeaves(features, row, scratch[block], &numbers[row * trees]);
    });
  }

 private:
  FlatForest forest_;
  Channels channels_;
  StepLayout layout_;
  int64_t block_size_;
};

Kernel MakeLeaves(const NodeInfo& node) {
  return [finder = std::make_shared<const LeafFinder>(ForestOf(node), node.input(0).dtype)](
             Context& context) { finder->Compute(context); };
}

Kernel MakeContributions(const NodeInfo& node) {
  return [contributions = std::make_shared<const Contributions>(
              ForestOf(node), node.input(0).dtype, DerivedFeatures(AttrsOf(node)),
              node.attr<double>("empty_share"))](Context& context) {
    const int64_t rows = CountRows(context.input(0).shape(), contributions->feature_count());
    contributions->Compute(context, RowsOf(context.input(0)), rows);
  };
}

/// The columns of a matrix that is joined from narrower tensors, or none.
std::vector<Column> JoinedColumns(const Rewriter& rewriter, Output matrix) {
  const NodeInfo join = rewriter.Producer(matrix);
  const ValueType& joined = rewriter.type(matrix);
  // Joining by row rules out axis 0, and parts whose rows are not their first dimension.
  const bool is_join = join.op() == "Pack" || join.op() == "ConcatV2" || join.op() == "JoinRows";
  if (!is_join || !TypedOf(join).by_row || joined.shape.rank() != 2) return {};
  std::vector<Column> columns;
  for (int i = 0; i < join.input_count() - (join.op() == "ConcatV2" ? 1 : 0); ++i) {
    constexpr int64_t kWidest = 16;
    const int64_t width = RowWidth(join.input(i).shape);
    if (width < 1 || width > kWidest || join.input(i).dtype != joined.dtype) return {};
    for (int64_t element = 0; element < width; ++element)
      columns.push_back({InputsOf(join)[i], width, element});
  }
  return columns;
}

Replacement ReadColumnsInPlace(Rewriter& rewriter, const NodeInfo& node) {
  const std::vector<Column> columns = JoinedColumns(rewriter, InputsOf(node)[0]);
  if (columns.empty() || std::ssize(columns) != PlannedFeatureCount(node)) return std::nullopt;
  return {{AddColumnForest(rewriter, {ForestOf(node), columns, node.input(0).dtype})}};
}

}  // namespace

void RegisterColumnForest(Registry& registry);
void RegisterEnsembleFusion(Registry& registry);
void RegisterIdFusion(Registry& registry);

void RegisterSavedOps(Registry& registry) {
  registry.Add({
      .name = "ForestMargin",
      .summary = "Adds to a base the leaves that each row reaches in a constant forest.",
      .inputs = kInputs,
      .outputs = "margin: V",
      .attrs = kAttrs,
      .cost = 4,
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
      .cost = 100,
      .shape = RowsByArray<kTreeSplits>,
      .rows = RowsOfFirstInput,
      .kernel = MakeLeaves,
  });
  registry.Add({
      .name = "ForestContributions",
      .summary = "Divides each row's margin in a constant forest into the features' exact SHAP "
                 "values and, last, a bias; the last features may be derived from sets of the "
                 "others, which then get their credit.",
      .inputs = kInputs,
      .outputs = "contributions: V",
      .attrs = "T: float32 | float64, V: float32 | float64, derived_sizes: ints = [], "
               "derived_from: ints = [], empty_share: float = 0.5",
      .cost = 500,
      .shape = ContributionsShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeContributions,
  });
  AddFusion(registry, "ForestMargin", ReadColumnsInPlace);
}

}  // namespace coppice::forests

namespace coppice {

void RegisterForestOps(Registry& registry) {
  forests::RegisterIdFusion(registry);
  forests::RegisterSavedOps(registry);
  forests::RegisterColumnForest(registry);
  forests::RegisterEnsembleFusion(registry);
}

}  // namespace coppice
