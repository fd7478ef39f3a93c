#pragma once

#include <cstdint>

#include "tools/review/ranking.h"

namespace coppice::review {

/// The weighted sums behind the figures of some rows.
struct Tally {
  /// Counts a row. What is known of it is then added by one or more of the others.
  void AddRow(double row_weight);
  void AddNumber(double label, double score, double row_weight);
  /// `chance` is what the model gave the row's own class.
  void AddChance(double chance, bool is_likeliest, double row_weight);

  void Merge(const Tally& other);
  void Save(StateWriter& state) const;
  void Load(StateReader& state);

  int64_t rows = 0;
  double weight = 0;

  double log_loss = 0;
  double brier = 0;
  double correct = 0;
  /// The same if the scores turn out to be margins, which choose a class by their sign.
  double correct_by_sign = 0;
  Ranking ranking;

  double squared_error = 0;
  double absolute_error = 0;
  double label_mean = 0;
  /// The sum of the labels' squared distances from their mean.
  double label_spread = 0;
};

}  // namespace coppice::review
