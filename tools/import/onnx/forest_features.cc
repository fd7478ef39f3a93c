#include "tools/import/onnx/forest_features.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "tools/import/onnx/lookup.h"

namespace coppice::onnx {
namespace {

constexpr int64_t kMostFeatures = int64_t{1} << 26;

/// A set takes a bit for each number up to its last.
bool IsCategoryCode(double value) {
  return 0 <= value && value < 4096 && value == std::floor(value);
}

/// The input, with its width known.
Output WithKnownWidth(TypedScope& scope, const StatedForest& stated, Output input) {
  int64_t needed = 1;
  for (const StatedNode& node : stated.nodes) needed = std::max(needed, int64_t{node.feature} + 1);
  if (scope.shape(input)[1] == Shape::kUnknown)
    input = scope.WithWidth(scope.LastSlice(input, 0, needed), needed);
  const int64_t width = scope.shape(input)[1];
  Require(needed <= width, "a tree reads feature {}, and the input has {}", needed - 1, width);
  Require(width <= kMostFeatures, "a forest may have {} features, got {}", kMostFeatures, width);
  return input;
}

/// The features that some test does not take as category codes.
std::set<int32_t> OtherThanCodes(const StatedForest& stated) {
  std::set<int32_t> features;
  for (const StatedNode& node : stated.nodes) {
    const bool tests_codes = node.tests_equality() && !node.truncates &&
                             std::ranges::all_of(node.members, IsCategoryCode);
    if (node.mode != StatedNode::kLeaf && !tests_codes) features.insert(node.feature);
  }
  return features;
}

/// In the marked columns, a number with a fraction becomes one that is in no set.
Output WithoutFractions(TypedScope& scope, Output x, const Tensor& marked) {
  const Output has_fraction = scope.Add("Greater", {x, scope.Add("Floor", {x})});
  const Output is_no_code = scope.Add("LogicalAnd", {has_fraction, marked});
  return scope.Add("SelectV2", {is_no_code, scope.Number(-1, x), x});
}

}  // namespace

ForestFeatures::ForestFeatures(TypedScope& scope, const StatedForest& stated, Output input)
    : matrix_(WithKnownWidth(scope, stated, input)),
      width_(static_cast<int32_t>(scope.shape(matrix_)[1])) {
  for (const StatedNode& node : stated.nodes) {
    for (const double member : node.members)
      codings_[{node.feature, node.truncates}].codes.emplace(member, 0);
  }
  if (codings_.empty()) return;
  const std::set<int32_t> others = OtherThanCodes(stated);
  Tensor holds_codes(DType::kBool, {width_});
  InputList added;
  for (auto& [tested, coding] : codings_) {
    const auto [feature, truncates] = tested;
    if (others.contains(feature)) {
      added.emplace_back(Encode(scope, feature, truncates, coding));
      continue;
    }
    holds_codes.mutable_values<bool>()[feature] = true;
    coding.column = feature;
    for (auto& [value, code] : coding.codes) code = static_cast<int32_t>(value);
  }
  if (added.size() < codings_.size()) matrix_ = WithoutFractions(scope, matrix_, holds_codes);
  if (added.empty()) return;
  added.insert(added.begin(), matrix_);
  added.emplace_back(1);
  matrix_ = scope.Add("ConcatV2", added);
}

Output ForestFeatures::Encode(TypedScope& scope, int32_t feature, bool truncates, Coding& coding) {
  coding.column = width_++;
  std::vector<double> values;
  for (auto& [value, code] : coding.codes) {
    code = static_cast<int32_t>(values.size());
    values.push_back(value);
  }
  Output column = scope.Add("GatherV2", {matrix_, Tensor::Of({feature}), 1});
  if (truncates) column = scope.Add("TruncateDiv", {column, scope.Number(1, column)});
  const Output code =
      scope.Cast(PositionAmong(scope, column, Tensor::Of(values)), scope.dtype(column));
  return scope.Add("SelectV2", {scope.Add("IsNan", {column}), column, code});
}

}  // namespace coppice::onnx
