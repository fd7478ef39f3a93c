#include "tools/review/ranking.h"

#include <algorithm>
#include <cmath>

#include "ops/transform/analyzers/state.h"

namespace coppice::review {
namespace {

using RankPoint = Ranking::Point;

constexpr size_t kMostUnsettled = 1 << 15;
constexpr size_t kMostExactPoints = 1 << 16;
constexpr double kShareOfClass = 1.0 / 32768;
constexpr double kShareOfAbove = 1.0 / 2048;

RankPoint TotalOf(const std::vector<RankPoint>& points) {
  RankPoint total;
  for (const RankPoint& point : points) {
    total.negative += point.negative;
    total.positive += point.positive;
  }
  return total;
}

std::vector<Decile> DecilesOf(const std::vector<RankPoint>& points, const RankPoint& total) {
  std::vector<Decile> deciles(10);
  const double tenth = total.weight() / 10;
  size_t current = 0;
  double room = tenth;
  for (const RankPoint& point : points) {
    for (double left = point.weight(); left > 0;) {
      const bool is_last = current + 1 == deciles.size();
      const double taken = is_last ? left : std::min(left, room);
      deciles[current].mean_score += taken / tenth * point.score;
      deciles[current].rate += taken / tenth * (point.positive / point.weight());
      left -= taken;
      room -= taken;
      if (room > 0 || is_last) continue;
      ++current;
      room = tenth;
    }
  }
  double gain = 0;
  for (Decile& decile : deciles) {
    decile.weight = tenth;
    decile.lift = decile.rate / (total.positive / total.weight());
    decile.gain = gain += decile.lift / 10;
  }
  return deciles;
}

}  // namespace

void Ranking::Add(const Point& point) {
  if (point.weight() == 0) return;
  points_.push_back(point);
  if (points_.size() - settled_ < kMostUnsettled) return;
  Settle();
  if (points_.size() > kMostExactPoints) Thin();
}

void Ranking::Merge(const Ranking& other) {
  for (const Point& point : other.points_) Add(point);
}

void Ranking::Settle() {
  const auto is_higher = [](const Point& a, const Point& b) { return a.score > b.score; };
  std::sort(points_.begin() + settled_, points_.end(), is_higher);
  std::vector<Point> merged(points_.size());
  const auto middle = points_.begin() + settled_;
  std::merge(points_.begin(), middle, middle, points_.end(), merged.begin(), is_higher);
  std::ranges::copy(merged, points_.begin());
  settled_ = 0;
  for (const Point point : points_) {
    if (settled_ > 0 && points_[settled_ - 1].score == point.score) {
      points_[settled_ - 1].negative += point.negative;
      points_[settled_ - 1].positive += point.positive;
    } else {
      points_[settled_++] = point;
    }
  }
  points_.resize(settled_);
}

void Ranking::Thin() {
  const Point total = TotalOf(points_);
  // Starting above zero bounds the count of points, whatever the weights.
  double above = 1e-9 * total.weight();
  size_t last = 0;
  for (size_t next = 1; next < points_.size(); ++next) {
    const Point point = points_[next];
    Point both = {0, points_[last].negative + point.negative,
                  points_[last].positive + point.positive};
    if (both.negative <= kShareOfClass * total.negative &&
        both.positive <= kShareOfClass * total.positive && both.weight() <= kShareOfAbove * above) {
      both.score = std::lerp(points_[last].score, point.score, point.weight() / both.weight());
      points_[last] = both;
    } else {
      above += points_[last].weight();
      points_[++last] = point;
    }
  }
  points_.resize(settled_ = last + 1);
}

std::vector<RankPoint> Ranking::Points() const {
  Ranking copy = *this;
  copy.Settle();
  return std::move(copy.points_);
}

void Ranking::Save(StateWriter& state) const {
  const std::vector<Point> points = Points();
  state.Count(points.size());
  for (const Point& point : points) {
    for (const double number : {point.score, point.negative, point.positive}) state.Number(number);
  }
}

void Ranking::Load(StateReader& state) {
  for (int64_t left = state.Count(); left > 0; --left) {
    const Point point = {state.Number(), state.Weight(), state.Weight()};
    transform::RequireIntact(std::isfinite(point.score) && point.weight() > 0);
    points_.push_back(point);
  }
  Settle();
}

RankFigures FiguresOfRanks(const Ranking& ranking) {
  constexpr double kRocStep = 1.0 / 200;
  const std::vector<RankPoint> points = ranking.Points();
  const RankPoint total = TotalOf(points);
  RankFigures figures;
  if (!points.empty()) figures.deciles = DecilesOf(points, total);
  if (total.negative == 0 || total.positive == 0) {
    figures.auc = figures.average_precision = figures.ks = std::nan("");
    return figures;
  }
  figures.roc = {{0, 0}};
  RankPoint seen;
  for (const RankPoint& point : points) {
    figures.auc +=
        point.negative / total.negative * ((seen.positive + point.positive / 2) / total.positive);
    seen.negative += point.negative;
    seen.positive += point.positive;
    figures.average_precision += point.positive / total.positive * (seen.positive / seen.weight());
    const RocPoint here = {seen.negative / total.negative, seen.positive / total.positive};
    figures.ks = std::max(figures.ks, std::abs(here.true_positive_rate - here.false_positive_rate));
    const RocPoint drawn = figures.roc.back();
    const double way = here.false_positive_rate - drawn.false_positive_rate +
                       here.true_positive_rate - drawn.true_positive_rate;
    if (way >= kRocStep || &point == &points.back()) figures.roc.push_back(here);
  }
  return figures;
}

}  // namespace coppice::review
