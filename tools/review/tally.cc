#include "tools/review/tally.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace coppice::review {
namespace {

constexpr std::array kPlainSums = {&Tally::log_loss,      &Tally::brier,
                                   &Tally::correct,       &Tally::correct_by_sign,
                                   &Tally::squared_error, &Tally::absolute_error};

/// Takes in labels with that mean, whose weight `tally` has counted already. Sums of squares would
/// cancel where the labels are far from zero.
void MoveMean(Tally& tally, double mean, double weight) {
  if (weight == 0) return;
  const double gap = mean - tally.label_mean;
  const double share = weight / tally.weight;
  tally.label_mean += gap * share;
  tally.label_spread += (tally.weight - weight) * share * gap * gap;
}

}  // namespace

void Tally::AddRow(double row_weight) {
  ++rows;
  weight += row_weight;
}

void Tally::AddNumber(double label, double score, double row_weight) {
  const double error = std::abs(label - score);
  squared_error += row_weight * error * error;
  absolute_error += row_weight * error;
  MoveMean(*this, label, row_weight);
}

void Tally::AddChance(double chance, bool is_likeliest, double row_weight) {
  constexpr double kLeast = std::numeric_limits<double>::epsilon();
  log_loss -= row_weight * std::log(std::clamp(chance, kLeast, 1 - kLeast));
  brier += row_weight * (1 - chance) * (1 - chance);
  if (is_likeliest) correct += row_weight;
}

void Tally::Merge(const Tally& other) {
  AddCount(rows, other.rows);
  weight += other.weight;
  for (const auto sum : kPlainSums) this->*sum += other.*sum;
  ranking.Merge(other.ranking);
  label_spread += other.label_spread;
  MoveMean(*this, other.label_mean, other.weight);
}

void Tally::Save(StateWriter& state) const {
  state.Count(rows);
  for (const double number : {weight, label_mean, label_spread}) state.Number(number);
  for (const auto sum : kPlainSums) state.Number(this->*sum);
  ranking.Save(state);
}

void Tally::Load(StateReader& state) {
  rows = state.Count();
  weight = state.Weight();
  label_mean = state.Number();
  label_spread = state.Number();
  for (const auto sum : kPlainSums) this->*sum = state.Number();
  ranking.Load(state);
}

}  // namespace coppice::review
