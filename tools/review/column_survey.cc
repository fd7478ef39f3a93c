#include "tools/review/column_survey.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/transform/analyzers/state.h"
#include "tools/review/kept_column.h"

namespace coppice::review {
namespace {

using WeightedLabels = std::vector<std::pair<std::string, double>>;

/// The sketch's bound at 2^53 values. It is exact up to 2,000 distinct ones.
constexpr double kSketchEpsilon = 0.01;
constexpr size_t kMostLabels = 10'000;
constexpr size_t kMostLabelBytes = 256;

void KeepHeaviest(WeightedLabels& labels, size_t most) {
  std::sort(labels.begin(), labels.end(), [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  labels.resize(std::min(most, labels.size()));
}

double WeightOfNumbers(const ColumnSurvey& column) {
  double total = 0;
  for (const WeightedNumber& number : column.numbers) total += number.weight;
  return total;
}

/// How many whole percent `part` is of `total`. A sum that falls short by rounding counts.
double WholePercent(double part, double total) { return std::floor(100 * (part / total) + 1e-9); }

}  // namespace

void SaveColumn(const ColumnSurvey& column, StateWriter& state) {
  state.Text(column.name);
  state.Count(column.is_score ? 1 : 0);
  state.Count(column.count);
  for (const double sum : {column.weight, column.missing, column.labelled}) state.Number(sum);
  state.Count(column.numbers.size());
  for (const WeightedNumber& number : column.numbers) {
    state.Number(number.value);
    state.Number(number.weight);
  }
  state.Count(column.has_every_label ? 1 : 0);
  state.Count(column.labels.size());
  for (const auto& [label, weight] : column.labels) {
    state.Text(label);
    state.Number(weight);
  }
}

ColumnSurvey LoadColumn(StateReader& state) {
  ColumnSurvey column = {state.Text(),   state.Flag(),   state.Count(),
                         state.Weight(), state.Weight(), state.Weight()};
  for (int64_t left = state.Count(); left > 0; --left) {
    const double value = state.Number();
    transform::RequireIntact(std::abs(value) <= std::numeric_limits<float>::max());
    const WeightedNumber number = {static_cast<float>(value), state.Weight()};
    transform::RequireIntact(number.weight > 0 && (column.numbers.empty() ||
                                                   column.numbers.back().value < number.value));
    column.numbers.push_back(number);
  }
  column.has_every_label = state.Flag();
  double labelled = 0;
  for (int64_t left = state.Count(kMostLabels); left > 0; --left) {
    const std::string label = state.Text();
    labelled += column.labels[label] = state.Weight();
  }
  const double rounding = 1e-6 * column.weight;
  const double parts = column.missing + column.labelled + WeightOfNumbers(column);
  transform::RequireIntact(std::abs(parts - column.weight) <= rounding &&
                           labelled <= column.labelled + rounding);
  return column;
}

float Percentile(const ColumnSurvey& column, int percent) {
  const double total = WeightOfNumbers(column);
  double below = 0;
  for (const WeightedNumber& number : column.numbers) {
    below += number.weight;
    if (WholePercent(below, total) >= percent) return number.value;
  }
  return std::nanf("");
}

WeightedLabels CommonestLabels(const ColumnSurvey& column, size_t most) {
  WeightedLabels labels(column.labels.begin(), column.labels.end());
  KeepHeaviest(labels, most);
  return labels;
}

bool IsRare(const ColumnSurvey& column, double label_weight) {
  constexpr double kFewestRows = 10;
  return label_weight * static_cast<double>(column.count) < kFewestRows * column.weight;
}

void Condense(ColumnSurvey& column) {
  const double total = WeightOfNumbers(column);
  std::vector<WeightedNumber> kept;
  double below = 0;
  double gathered = 0;
  for (size_t i = 0; i < column.numbers.size(); ++i) {
    const WeightedNumber& number = column.numbers[i];
    const double before = WholePercent(below, total);
    below += number.weight;
    gathered += number.weight;
    // A common value keeps its own weight.
    const bool ends_run =
        i + 1 == column.numbers.size() || column.numbers[i + 1].weight >= total / 100;
    if (ends_run || WholePercent(below, total) > before)
      kept.push_back({number.value, std::exchange(gathered, 0)});
  }
  column.numbers = std::move(kept);
  if (column.has_every_label) return;
  std::erase_if(column.labels, [&](const auto& label) { return IsRare(column, label.second); });
}

ColumnCounter::ColumnCounter(std::string name, bool is_score)
    : totals_{std::move(name), is_score},
      workshop_(kSketchEpsilon, std::pmr::new_delete_resource()),
      numbers_(workshop_) {}

void ColumnCounter::AddNumber(double number, double weight) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  if (weight == 0) return;
  ++totals_.count;
  totals_.weight += weight;
  if (std::isnan(number)) {
    totals_.missing += weight;
    return;
  }
  const auto value = static_cast<float>(std::clamp(number, -kLargest, kLargest));
  // The sketch has a quicker way for values of weight 1.
  if (weight == 1) return numbers_.Add(std::span(&value, 1));
  numbers_.Add(value, weight);
}

void ColumnCounter::AddLabel(std::string_view label, double weight) {
  if (IsGap(label) || weight == 0) return AddNumber(std::nan(""), weight);
  ++totals_.count;
  totals_.weight += weight;
  totals_.labelled += weight;
  Weigh(label.substr(0, kMostLabelBytes), weight);
}

void ColumnCounter::Weigh(std::string_view label, double weight) {
  labels_[std::string(label)] += weight;
  if (labels_.size() <= kMostLabels) return;
  // The lighter half makes room. None of those has more than 1/5,000 of the weight so far.
  WeightedLabels labels(labels_.begin(), labels_.end());
  KeepHeaviest(labels, kMostLabels / 2);
  labels_ = {labels.begin(), labels.end()};
  totals_.has_every_label = false;
}

void ColumnCounter::Merge(const ColumnSurvey& shard) {
  AddCount(totals_.count, shard.count);
  totals_.weight += shard.weight;
  totals_.missing += shard.missing;
  totals_.labelled += shard.labelled;
  totals_.has_every_label = totals_.has_every_label && shard.has_every_label;
  for (const WeightedNumber& number : shard.numbers) numbers_.Add(number.value, number.weight);
  for (const auto& [label, weight] : shard.labels) Weigh(label, weight);
}

ColumnSurvey ColumnCounter::Finish() const {
  ColumnSurvey column = totals_;
  column.labels = {labels_.begin(), labels_.end()};
  transform::Sketch::Saved saved;
  numbers_.AppendTo(saved);
  std::map<float, double> weights;
  for (size_t i = 0; i < saved.values.size(); ++i) weights[saved.values[i]] += saved.weights[i];
  for (const auto& [value, weight] : weights) column.numbers.push_back({value, weight});
  return column;
}

}  // namespace coppice::review
