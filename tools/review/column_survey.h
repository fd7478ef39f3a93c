#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ops/transform/analyzers/sketch.h"
#include "tools/review/state.h"

namespace coppice::review {

struct WeightedNumber {
  float value = 0;
  double weight = 0;
};

/// How one column's values are spread. Each is a number, a label or missing.
struct ColumnSurvey {
  std::string name;
  bool is_score = false;
  int64_t count = 0;
  /// The weight of all values, of the missing ones, and of the labels.
  double weight = 0;
  double missing = 0;
  double labelled = 0;
  /// In ascending order, with no value twice.
  std::vector<WeightedNumber> numbers = {};
  std::map<std::string, double, std::less<>> labels = {};
  /// Otherwise only the commonest are there.
  bool has_every_label = true;
};

void SaveColumn(const ColumnSurvey& column, StateWriter& state);
ColumnSurvey LoadColumn(StateReader& state);

/// The least number with at least that percentage of the numbers' weight at or below it.
float Percentile(const ColumnSurvey& column, int percent);

/// Labels with their weights, the heaviest first.
std::vector<std::pair<std::string, double>> CommonestLabels(const ColumnSurvey& column,
                                                            size_t most);

/// Keeps what a baseline needs: the percentiles, with the weight up to each, and the labels that
/// can be told again.
void Condense(ColumnSurvey& column);

/// Whether a label was seen too seldom for its share to say anything.
bool IsRare(const ColumnSurvey& column, double label_weight);

/// Makes a column's survey in bounded memory, from values or from the surveys of shards.
class ColumnCounter {
 public:
  ColumnCounter(std::string name, bool is_score);
  ColumnCounter(const ColumnCounter&) = delete;
  ColumnCounter& operator=(const ColumnCounter&) = delete;

  /// NaN and the empty label are missing.
  void AddNumber(double number, double weight);
  void AddLabel(std::string_view label, double weight);
  void Merge(const ColumnSurvey& shard);

  ColumnSurvey Finish() const;

 private:
  void Weigh(std::string_view label, double weight);

  ColumnSurvey totals_;
  transform::Sketch::Workshop workshop_;
  transform::Sketch numbers_;
  std::unordered_map<std::string, double> labels_;
};

}  // namespace coppice::review
