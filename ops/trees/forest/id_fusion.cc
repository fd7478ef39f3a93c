// A forest reads the ids that decide its features, and the matrix of them all is never made.
//
// A split on a one-hot column asks whether an id is one number. Restated like that, all of a
// category's columns are one feature. CatBoost's counters are written straight into their columns.

#include <algorithm>

#include "ops/array/row_parts.h"
#include "ops/trees/forest/column_forest.h"
#include "ops/trees/forest/encoding.h"
#include "ops/trees/forest/restate.h"
#include "runtime/values/elements.h"

namespace coppice::forests {
namespace {

Column ColumnOf(const RowPart& part, int64_t element) {
  return part.is_one_hot() ? Column{part.ids, 1, 0} : Column{part.values, part.width, element};
}

/// The forest's arrays, or none unless all are constant.
std::vector<Tensor> ConstantArrays(const NodeInfo& node) {
  std::vector<Tensor> arrays;
  for (int i = 1; i < node.input_count(); ++i) {
    if (node.constant(i) == nullptr) return {};
    arrays.push_back(*node.constant(i));
  }
  return arrays;
}

Replacement ReadIdsInPlace(Rewriter& rewriter, const NodeInfo& node) {
  std::vector<RowPart> parts = PartsOfRows(rewriter, InputsOf(node)[0]);
  const std::vector<Tensor> arrays = ConstantArrays(node);
  auto combined = std::make_shared<CombinationColumns>();
  std::vector<int64_t> starts = {0};
  // Where each part starts among the combined columns, if it is there.
  std::vector<std::optional<int64_t>> combined_at(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    RowPart& part = parts[i];
    starts.push_back(starts.back() + part.width);
    if (part.kind != RowPart::Kind::kTableRows) continue;
    if (combined->Add(rewriter.program(), part.ids, part.table)) {
      combined_at[i] = combined->count() - part.width;
    } else {
      part.values = JoinParts(rewriter, {&part, 1});
    }
  }
  if (arrays.empty() ||
      (combined->count() == 0 && std::ranges::none_of(parts, &RowPart::is_one_hot)))
    return std::nullopt;
  combined->LayOut();

  Forest forest = DecodeForest(arrays);
  Numbering<Column> columns;
  const auto first_column = static_cast<int32_t>(combined->count());
  ForEachSplit(forest, [&](TreeNode& split) {
    const size_t i = std::ranges::upper_bound(starts, split.feature) - starts.begin() - 1;
    const RowPart& part = parts[i];
    const int64_t element = split.feature - starts[i];
    split.feature = combined_at[i] ? static_cast<int32_t>(*combined_at[i] + element)
                                   : first_column + columns.Of(ColumnOf(part, element));
    if (!part.is_one_hot()) return;
    RestateOnId(split, static_cast<int32_t>(part.marks[element]), NumberAt(part.table, element),
                NumberAt(part.table, part.width + element));
  });
  forest.feature_count = first_column + static_cast<int32_t>(columns.items().size());
  // Parts that no split reads follow the features, so that their rows are still counted.
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!combined_at[i]) columns.Of(ColumnOf(parts[i], 0));
  }
  if (first_column == 0) combined = nullptr;
  return {{AddColumnForest(rewriter, {FlatForest(EncodeForest(forest)), columns.items(),
                                      node.input(0).dtype, std::move(combined)})}};
}

}  // namespace

void RegisterIdFusion(Registry& registry) { AddFusion(registry, "ForestMargin", ReadIdsInPlace); }

}  // namespace coppice::forests
