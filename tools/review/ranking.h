#pragma once

#include <vector>

#include "tools/review/state.h"

namespace coppice::review {

/// The weight of each of two classes at each score, in bounded memory.
///
/// It is exact up to 65,536 distinct scores. Past that, neighbours join at their mean, as long as
/// the two hold no more than 1/32,768 of either class, nor 1/2,048 of the weight above them.
/// Only the order of the scores counts, so it is the same however they crowd.
///
/// The sketch of `tft.quantiles` would not do: its float32 cannot tell probabilities near 1 apart,
/// and its error is a share of all rows, where the precision of a rare class turns on the top few.
class Ranking {
 public:
  struct Point {
    double score = 0;
    double negative = 0;
    double positive = 0;

    double weight() const { return negative + positive; }
  };

  void Add(const Point& point);
  void Merge(const Ranking& other);

  /// From the highest score down, with no score twice.
  std::vector<Point> Points() const;

  void Save(StateWriter& state) const;
  void Load(StateReader& state);

 private:
  void Settle();
  void Thin();

  /// The first `settled_` are in order, and the others as they came.
  std::vector<Point> points_;
  size_t settled_ = 0;
};

/// A tenth of the weight. Rows with one score are shared out evenly.
struct Decile {
  double weight = 0;
  double mean_score = 0;
  /// The share of it that is positive, and that as a multiple of the whole's.
  double rate = 0;
  double lift = 0;
  /// The share of all positives that are in it or above it.
  double gain = 0;
};

struct RocPoint {
  double false_positive_rate = 0;
  double true_positive_rate = 0;
};

/// What follows from the order of the scores. With one class only, a figure is NaN.
struct RankFigures {
  double auc = 0;
  double average_precision = 0;
  double ks = 0;
  /// From the highest scores down.
  std::vector<Decile> deciles = {};
  /// Enough points to draw.
  std::vector<RocPoint> roc = {};
};

RankFigures FiguresOfRanks(const Ranking& ranking);

}  // namespace coppice::review
