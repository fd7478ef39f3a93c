#pragma once

#include <cstdint>
#include <span>

#include "coppice/kernel.h"
#include "ops/trees/growing/candidates.h"
#include "ops/trees/growing/vector_leaf.h"

namespace coppice {

// Two searches with one interface, for the best split of a node in a dense summary. A `histogram`
// holds the gradients and hessians of each bucket of one dimension, the missing bucket last.
//
// `Start` takes the node's totals from a histogram, and says whether the node weighs enough.
// `Scan` says whether a histogram has a better split than those before it, and `Report` lists the
// best, if there is one.

/// The cells of a histogram for one logit.
std::span<const GradientPair<float>> AsPairs(std::span<const float> histogram);
GradientPair<float> Sum(std::span<const GradientPair<float>> cells);

class ScalarSearch {
 public:
  explicit ScalarSearch(const SplitSettings& settings) : settings_(settings) {}

  bool Start(std::span<const float> histogram);
  bool Scan(std::span<const float> histogram, bool equality);
  void Report(const Candidate& place, CandidateList& list) const;

 private:
  const SplitSettings& settings_;
  GradientPair<float> total_{};
  BestSplit<float> best_;
};

class VectorSearch {
 public:
  VectorSearch(const RunContext& context, const SplitSettings& settings, int64_t logits,
               int64_t stats);

  bool Start(std::span<const float> histogram);
  bool Scan(std::span<const float> histogram, bool equality);
  void Report(Candidate place, CandidateList& list);

 private:
  void SumCells(std::span<const float> histogram, std::span<float> sums) const;
  bool Try(int64_t bucket, SplitKind kind, std::span<const float> left,
           std::span<const float> total);

  const RunContext& context_;
  const SplitSettings& settings_;
  int64_t logits_;
  int64_t stats_;
  VectorLeafFitter fitter_;
  /// Its sums are not used.
  BestSplit<float> best_;
  // Sums of `stats_` numbers each.
  std::span<float> node_total_;
  std::span<float> dimension_total_;
  std::span<float> up_to_;
  std::span<float> left_;
  std::span<float> right_;
  // The weights of the left side and then of the right.
  std::span<float> weights_;
  std::span<float> best_weights_;
};

}  // namespace coppice
