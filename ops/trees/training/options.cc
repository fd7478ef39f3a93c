#include "ops/trees/training/options.h"

#include <algorithm>
#include <initializer_list>

#include "runtime/fail.h"
#include "runtime/run/settings.h"
#include "runtime/table/cell.h"

namespace coppice {
namespace {

template <typename T>
T ParseOption(std::string_view text) {
  Tensor number(kDTypeOf<T>, {});
  if (!ParseCell(text, {}, number, 0))
    Fail("{} is not a number of type {}", Quote(text), number.dtype());
  return number.item<T>();
}

size_t ParseChoice(std::string_view text, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, text);
  if (found == choices.end()) Fail("{} is not one of {}", Quote(text), QuoteNames(choices));
  return found - choices.begin();
}

void SetObjective(std::string_view text, TrainOptions& options) {
  constexpr std::string_view kQuantile = "quantile:";
  if (text.starts_with(kQuantile)) {
    options.quantile = ParseOption<double>(text.substr(kQuantile.size()));
    text = "quantile:Q";
  }
  options.objective = static_cast<Objective>(
      ParseChoice(text, {"auto", "binary", "multiclass", "regression", "poisson", "quantile:Q"}));
}

void AddMonotone(std::string_view text, TrainOptions& options) {
  const size_t equals = text.rfind('=');
  if (equals == std::string_view::npos) Fail("expected COLUMN=+ or COLUMN=-, got {}", Quote(text));
  const int direction = ParseChoice(text.substr(equals + 1), {"+", "-"}) == 0 ? 1 : -1;
  const auto [entry, is_new] = options.monotone.emplace(text.substr(0, equals), direction);
  if (entry->second != direction) Fail("{} cannot go both ways", Quote(entry->first));
}

}  // namespace

void ApplyTrainOption(std::string_view name, std::string_view text, TrainOptions& options) {
  At(Quote(name), [&] {
    // clang-format off
    if (name == "label") options.label = text;
    else if (name == "weight") options.weight = text;
    else if (name == "categorical") options.categorical.emplace_back(text);
    else if (name == "ignore") options.ignore.emplace_back(text);
    else if (name == "objective") SetObjective(text, options);
    else if (name == "monotone") AddMonotone(text, options);
    else if (name == "class_weight") options.balances_classes = ParseChoice(text, {"none", "balanced"}) == 1;
    else if (name == "metric") options.stops_by_auc = ParseChoice(text, {"loss", "auc"}) == 1;
    else if (name == "trees") options.trees = ParseOption<int32_t>(text);
    else if (name == "depth") options.depth = ParseOption<int32_t>(text);
    else if (name == "learning_rate") options.learning_rate = ParseOption<double>(text);
    else if (name == "l2") options.l2 = ParseOption<double>(text);
    else if (name == "min_child_weight") options.min_child_weight = ParseOption<double>(text);
    else if (name == "subsample") options.subsample = ParseOption<double>(text);
    else if (name == "colsample") options.colsample = ParseOption<double>(text);
    else if (name == "validation_split") options.validation_split = ParseOption<double>(text);
    else if (name == "early_stopping") options.early_stopping = ParseOption<int32_t>(text);
    else if (name == "seed") options.seed = ParseOption<uint64_t>(text);
    else if (name == "threads" || name.starts_with("max_")) ApplySetting(name, ParseOption<int64_t>(text), options.session);
    else Fail("there is no such option");
    // clang-format on
  });
}

void CheckTrainOptions(const TrainOptions& options) {
  constexpr int kMostDepth = 30;
  Require(options.trees >= 1, "trees must be at least 1");
  Require(1 <= options.depth && options.depth <= kMostDepth, "depth must be from 1 to {}",
          kMostDepth);
  Require(0 < options.learning_rate && options.learning_rate <= 1,
          "the learning rate must be above 0 and at most 1");
  Require(options.l2 >= 0 && options.min_child_weight >= 0,
          "l2 and min_child_weight cannot be negative");
  Require(0 < options.subsample && options.subsample <= 1,
          "subsample must be above 0 and at most 1");
  Require(0 < options.colsample && options.colsample <= 1,
          "colsample must be above 0 and at most 1");
  Require(0 < options.quantile && options.quantile < 1, "the quantile must be above 0 and below 1");
  Require(!options.stops_by_auc || !options.validation.empty() || options.validation_split > 0,
          "the metric auc needs validation rows or a validation split");
  Require(0 <= options.validation_split && options.validation_split < 1,
          "the validation split must be from 0 to below 1");
  Require(options.early_stopping >= 0, "early stopping cannot be negative");
  Require(options.weight.empty() || options.weight != options.label,
          "the label cannot also be the weight");
  Require(options.validation.empty() || options.validation_split == 0,
          "give validation rows or a validation split, not both");
  Require(
      options.early_stopping <= 0 || !options.validation.empty() || options.validation_split > 0,
      "early stopping needs validation rows or a validation split");
}

}  // namespace coppice
