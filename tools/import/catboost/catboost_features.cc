#include "tools/import/catboost/catboost_features.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include "ops/trees/model/model_graph.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

/// A counter's value for one row of its table. CatBoost takes each step in float32.
float CounterValue(const CatboostModel::Counter& counter, const CatboostModel::Table& table,
                   std::span<const double> row) {
  using enum CatboostModel::CounterKind;
  const auto sum_from = [&](size_t first) {
    return std::accumulate(row.begin() + first, row.end(), 0.0);
  };
  const double top = table.kind == kBorders   ? sum_from(counter.target_class + 1)
                     : table.kind == kBuckets ? row[counter.target_class]
                                              : row[0];
  const double bottom = table.kind == kFrequency ? table.denominator
                        : table.kind == kMean    ? row[1]
                                                 : sum_from(0);
  const float ratio = (static_cast<float>(top) + counter.prior_top) /
                      (static_cast<float>(bottom) + counter.prior_bottom);
  return (ratio + counter.shift) * counter.scale;
}

}  // namespace

CatboostFeatures::CatboostFeatures(const CatboostModel& model,
                                   std::vector<CatboostModel::Column> columns)
    : model_(model),
      columns_(std::move(columns)),
      one_hots_(columns_.size()),
      counter_features_(model.counters.size()) {
  for (int32_t i = 0; i < std::ssize(columns_); ++i)
    column_of_[{columns_[i].is_category, columns_[i].index}] = i;
  for (const CatboostModel::Test& test : model.tests) {
    if (test.kind != CatboostModel::Test::kOneHot) continue;
    auto& hashes = one_hots_[ColumnOf(true, test.subject)];
    hashes.emplace(static_cast<int32_t>(test.operand), hashes.size());
  }
  for (size_t i = 0; i < model.counters.size(); ++i) {
    const CatboostModel::Counter& counter = model.counters[i];
    const CatboostModel::Table& table = model.tables[counter.table];
    const bool has_classes = table.kind <= CatboostModel::CounterKind::kBuckets;
    Require(!has_classes || (0 <= counter.target_class && counter.target_class < table.width),
            "a counter's table has no class {}", counter.target_class);
    Require(!counter.combination.categories.empty(), "a counter has no category");
    groups_[counter.combination].counters.push_back(i);
  }
  auto feature = static_cast<int32_t>(columns_.size());
  for (const auto& [combination, group] : groups_) {
    for (const size_t counter : group.counters) counter_features_[counter] = feature++;
  }
}

int32_t CatboostFeatures::ColumnOf(bool is_category, int32_t index) const {
  const auto found = column_of_.find({is_category, index});
  Require(found != column_of_.end(), "there is no {} feature {}",
          is_category ? "categorical" : "numeric", index);
  return found->second;
}

void CatboostFeatures::Restate(TreeNode& split) const {
  using Test = CatboostModel::Test;
  Require(0 <= split.feature && split.feature < std::ssize(model_.tests), "there is no test {}",
          split.feature);
  const Test& test = model_.tests[split.feature];
  split.feature = test.kind == Test::kCounter ? counter_features_[test.subject]
                                              : ColumnOf(test.kind == Test::kOneHot, test.subject);
  if (test.kind == Test::kOneHot) {
    split.test = TreeNode::Test::kInSet;
    split.categories = {one_hots_[split.feature].at(static_cast<int32_t>(test.operand))};
    std::swap(split.left, split.right);
    return;
  }
  split.threshold = test.operand;
  split.missing_goes_left =
      test.kind == Test::kCounter || !columns_[split.feature].nan_is_above_borders;
}

Attributes CatboostFeatures::Credits() const {
  std::vector<int64_t> sizes;
  std::vector<int64_t> sources;
  for (const auto& [combination, group] : groups_) {
    std::set<int64_t> categories;
    for (const int32_t index : combination.categories) categories.insert(ColumnOf(true, index));
    for (size_t i = 0; i < group.counters.size(); ++i) {
      sizes.push_back(std::ssize(categories));
      sources.insert(sources.end(), categories.begin(), categories.end());
    }
  }
  return {{"derived_sizes", sizes}, {"derived_from", sources}, {"empty_share", 0.0}};
}

void CatboostFeatures::AddTables(const Scope& scope) {
  for (auto& [combination, group] : groups_) AddTable(scope.Within("counters"), group);
}

void CatboostFeatures::AddTable(const Scope& scope, Group& group) const {
  constexpr int64_t kMostValues = int64_t{1} << 28;
  std::vector<int64_t> keys;
  std::unordered_map<uint64_t, int32_t> row_of;
  for (const size_t counter : group.counters) {
    for (const uint64_t key : model_.tables[model_.counters[counter].table].keys) {
      if (row_of.try_emplace(key, keys.size()).second) keys.push_back(static_cast<int64_t>(key));
    }
  }
  // The last row is for what training did not see.
  group.absent_row = static_cast<int32_t>(keys.size());
  const Shape shape = {group.absent_row + 1, std::ssize(group.counters)};
  Require(shape.elements() <= kMostValues, "counters of the shape {} are too large", shape);
  Tensor values(DType::kFloat32, shape);
  const std::span<float> out = values.mutable_values<float>();
  for (int64_t place = 0; place < shape[1]; ++place) {
    const CatboostModel::Counter& counter = model_.counters[group.counters[place]];
    const CatboostModel::Table& table = model_.tables[counter.table];
    const float unseen = CounterValue(counter, table, std::vector<double>(table.width));
    for (int64_t row = 0; row < shape[0]; ++row) out[row * shape[1] + place] = unseen;
    for (size_t i = 0; i < table.keys.size(); ++i) {
      out[row_of[table.keys[i]] * shape[1] + place] = CounterValue(
          counter, table, std::span(table.cells).subspan(i * table.width, table.width));
    }
  }
  std::vector<int32_t> rows(keys.size());
  std::iota(rows.begin(), rows.end(), 0);
  group.keys = AddConstant(scope.WithName("keys"), Tensor::Of(keys));
  group.rows = AddConstant(scope.WithName("rows"), Tensor::Of(rows));
  group.values = AddConstant(scope.WithName("values"), values);
}

/// `values` are the numbers and the categories' hashes.
Output CatboostFeatures::HashOf(const Scope& scope, const CatboostModel::Combination& combination,
                                std::span<const Output> values) const {
  InputList parts;
  const auto add_outcome = [&](Output holds) {
    parts.emplace_back(AddOp(scope, "Cast", {holds}, {{"DstT", DType::kInt32}}));
  };
  for (const int32_t index : combination.categories)
    parts.emplace_back(values[ColumnOf(true, index)]);
  for (const auto& [index, border] : combination.number_tests) {
    const int32_t column = ColumnOf(false, index);
    add_outcome(
        columns_[column].nan_is_above_borders
            ? AddOp(scope, "LogicalNot", {AddOp(scope, "LessEqual", {values[column], border})})
            : AddOp(scope, "Greater", {values[column], border}));
  }
  for (const auto& [index, hash] : combination.category_tests)
    add_outcome(AddOp(scope, "Equal", {values[ColumnOf(true, index)], hash}));
  return AddOp(scope, "CombineHashes", parts);
}

Output CatboostFeatures::Compute(const Scope& scope, std::span<const Output> columns) const {
  std::vector<Output> values(columns.begin(), columns.end());
  InputList parts;
  for (size_t i = 0; i < columns_.size(); ++i) {
    Output feature = columns[i];
    if (columns_[i].is_category) {
      std::vector<int32_t> hashes;
      std::vector<float> positions;
      for (const auto& [hash, position] : one_hots_[i]) {
        hashes.push_back(hash);
        positions.push_back(static_cast<float>(position));
      }
      values[i] = AddOp(scope, "StringToCityHash", {columns[i]});
      feature = AddOp(scope, "StaticLookup",
                      {values[i], Tensor::Of(hashes), Tensor::Of(positions), -1.F});
    }
    parts.emplace_back(AddOp(scope, "ExpandDims", {feature, 1}));
  }
  for (const auto& [combination, group] : groups_) {
    const Output row =
        AddOp(scope, "StaticLookup",
              {HashOf(scope, combination, values), group.keys, group.rows, group.absent_row});
    parts.emplace_back(AddOp(scope, "GatherV2", {group.values, row, 0}));
  }
  parts.emplace_back(1);
  return AddOp(scope.WithName("features"), "ConcatV2", parts);
}

}  // namespace coppice
