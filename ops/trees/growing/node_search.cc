#include "ops/trees/growing/node_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace coppice {

std::span<const GradientPair<float>> AsPairs(std::span<const float> histogram) {
  return {reinterpret_cast<const GradientPair<float>*>(histogram.data()), histogram.size() / 2};
}

GradientPair<float> Sum(std::span<const GradientPair<float>> cells) {
  return std::accumulate(cells.begin(), cells.end(), GradientPair<float>{});
}

bool ScalarSearch::Start(std::span<const float> histogram) {
  total_ = Sum(AsPairs(histogram));
  best_ = {};
  return !(std::abs(total_.hessian) < settings_.min_node_weight);
}

bool ScalarSearch::Scan(std::span<const float> histogram, bool equality) {
  const auto cells = AsPairs(histogram);
  const auto buckets = cells.first(cells.size() - 1);
  return equality ? ScanEqualities(buckets, total_, settings_.penalty, best_)
                  : ScanInequalities(buckets, cells.back(), Sum(cells), settings_.penalty, best_);
}

void ScalarSearch::Report(const Candidate& place, CandidateList& list) const {
  if (best_.found()) list.Add(place, best_, total_, settings_);
}

VectorSearch::VectorSearch(const RunContext& context, const SplitSettings& settings, int64_t logits,
                           int64_t stats)
    : context_(context),
      settings_(settings),
      logits_(logits),
      stats_(stats),
      fitter_(context, logits, stats - logits, settings.penalty.l2),
      node_total_(context.Scratch<float>(stats)),
      dimension_total_(context.Scratch<float>(stats)),
      up_to_(context.Scratch<float>(stats)),
      left_(context.Scratch<float>(stats)),
      right_(context.Scratch<float>(stats)),
      weights_(context.Scratch<float>(2 * logits)),
      best_weights_(context.Scratch<float>(2 * logits)) {}

bool VectorSearch::Start(std::span<const float> histogram) {
  SumCells(histogram, node_total_);
  best_ = {};
  float squares = 0;
  for (const float hessian : node_total_.subspan(logits_)) squares += hessian * hessian;
  return !(std::sqrt(squares) < settings_.min_node_weight);
}

bool VectorSearch::Scan(std::span<const float> histogram, bool equality) {
  const auto missing = histogram.last(stats_);
  const bool any_missing = std::ranges::count(missing, 0.F) != stats_;
  SumCells(histogram, dimension_total_);
  std::ranges::fill(up_to_, 0.F);
  bool changed = false;
  for (int64_t bucket = 0; bucket < std::ssize(histogram) / stats_ - 1; ++bucket) {
    context_.CheckInterrupt();
    const auto cell = histogram.subspan(bucket * stats_, stats_);
    if (equality) {
      changed |= Try(bucket, SplitKind::kEquality, cell, node_total_);
      continue;
    }
    std::ranges::transform(up_to_, cell, up_to_.begin(), std::plus());
    std::ranges::transform(up_to_, missing, left_.begin(), std::plus());
    changed |= Try(bucket, SplitKind::kDefaultLeft, left_, dimension_total_);
    if (any_missing) changed |= Try(bucket, SplitKind::kDefaultRight, up_to_, dimension_total_);
  }
  return changed;
}

void VectorSearch::Report(Candidate place, CandidateList& list) {
  if (!best_.found()) return;
  place.gain = settings_.NetGain(best_.score, fitter_.Fit(node_total_, weights_.first(logits_)));
  place.bucket = best_.bucket;
  place.kind = best_.kind;
  list.Add(place, best_weights_.first(logits_), best_weights_.last(logits_));
}

void VectorSearch::SumCells(std::span<const float> histogram, std::span<float> sums) const {
  std::ranges::fill(sums, 0.F);
  for (; !histogram.empty(); histogram = histogram.subspan(stats_))
    std::ranges::transform(sums, histogram, sums.begin(), std::plus());
}

bool VectorSearch::Try(int64_t bucket, SplitKind kind, std::span<const float> left,
                       std::span<const float> total) {
  std::ranges::transform(total, left, right_.begin(), std::minus());
  const float score =
      fitter_.Fit(left, weights_.first(logits_)) + fitter_.Fit(right_, weights_.last(logits_));
  if (!IsBetter(score, best_.score)) return false;
  best_ = {score, static_cast<int32_t>(bucket), kind};
  std::swap(weights_, best_weights_);
  return true;
}

}  // namespace coppice
