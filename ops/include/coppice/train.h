#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coppice/arrow.h"

namespace coppice {

enum class Objective : uint8_t {
  /// Labels that are strings, or all 0 and 1, are classes; other numbers are to be regressed.
  kAuto,
  kBinary,
  kMulticlass,
  kRegression,
  /// For counts and rates, whose predictions are never negative.
  kPoisson,
  /// The quantile that `TrainOptions::quantile` names.
  kQuantile,
};

struct Metrics {
  /// Log loss, the root mean squared error, the mean Poisson deviance or the pinball loss.
  double loss = 0;
  /// For a classifier, the share of rows whose likeliest class is right.
  std::optional<double> accuracy = {};
  /// For validation rows, if `TrainOptions::stops_by_auc`.
  std::optional<double> auc = {};
};

struct TrainProgress {
  int rounds = 0;
  /// It is worked out every tenth round.
  std::optional<Metrics> training = {};
  std::optional<Metrics> validation = {};
};

struct TrainOptions {
  /// The column to predict. Rows in which it is missing are left out.
  std::string label = {};
  /// A column of weights, if the rows have them.
  std::string weight = {};
  Objective objective = Objective::kAuto;

  /// Boosting rounds. Each adds a tree, or with more than two classes one for each.
  int trees = 100;
  int depth = 6;
  double learning_rate = 0.1;
  double l2 = 1;
  /// The least sum of hessians that a leaf may have.
  double min_child_weight = 1;
  /// The share of the rows that each round draws.
  double subsample = 1;

  /// Other rows to measure the model on, with the same columns.
  NamedValues validation = {};
  /// Or the share of the rows to hold out for that.
  double validation_split = 0;
  /// If not 0, stops after so many rounds without a better validation loss, and keeps the best.
  int early_stopping = 0;
  /// Decides which rows are drawn and held out.
  uint64_t seed = 0;

  /// For its threads and limits, and for a deadline.
  SessionOptions session = {};
  RunOptions run = {};
  /// Called after each round.
  std::function<void(const TrainProgress&)> progress = nullptr;

  /// Numeric features with which the prediction never falls (1) or never rises (-1).
  std::map<std::string, int> monotone = {};
  /// Weighs each row by the inverse of its class's share of the training rows.
  bool balances_classes = false;
  /// The share of the features that each tree draws.
  double colsample = 1;
  double quantile = 0.5;
  /// For two classes, early stopping keeps the best AUC, not the best loss.
  bool stops_by_auc = false;

  /// Columns that are categories, though they hold numbers or dates.
  std::vector<std::string> categorical = {};
  /// Columns not to learn from.
  std::vector<std::string> ignore = {};
};

struct Importance {
  std::string feature;
  /// Its share of what all splits gained.
  double share = 0;
};

struct TrainedModel {
  /// Its signature `predict` takes the feature columns and gives `prediction`, `margin`, `leaves`,
  /// `contributions` and, for a classifier, `label`. With two classes, `prediction` is the
  /// probability of the one that sorts last.
  Graph graph;
  Objective objective = Objective::kAuto;
  /// The rounds that were kept, and how the model does after them.
  TrainProgress result;
  /// The most important first.
  std::vector<Importance> importances;
  int64_t rows_without_label = 0;
};

/// Trains gradient-boosted trees on a table of vectors. Numbers are read as float32, with NaN for a
/// missing one. Strings are dates if most of them read as such, and otherwise categories, of which
/// the 255 commonest count and the rest are taken as missing, as is the empty string. The model is
/// the same for any number of threads.
COPPICE_API TrainedModel Train(const NamedValues& table, const TrainOptions& options);

/// The same on an Arrow stream, which it takes over.
COPPICE_API TrainedModel TrainOnStream(ArrowArrayStream* rows, const TrainOptions& options);

}  // namespace coppice
