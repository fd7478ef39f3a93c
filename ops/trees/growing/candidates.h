#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "coppice/op.h"
#include "ops/trees/growing/split.h"

namespace coppice {

// What the ops that choose splits share with each other and with those that apply them.

/// By `SplitKind`.
inline constexpr std::array<std::string_view, 3> kSplitKindNames = {
    "INEQUALITY_DEFAULT_LEFT", "INEQUALITY_DEFAULT_RIGHT", "EQUALITY_DEFAULT_RIGHT"};

/// A proposal to split a node.
struct Candidate {
  int32_t node = 0;
  float gain = 0;
  int32_t feature = 0;
  int32_t dimension = 0;
  int32_t bucket = 0;
  SplitKind kind = SplitKind::kDefaultLeft;
};

/// The value of a float32 scalar. `what` names it in messages.
float ScalarFloat(const Tensor& scalar, std::string_view what);

/// The first input of an op that chooses splits, and its last four.
struct SplitSettings {
  explicit SplitSettings(const Context& context);

  /// Checks that a summary of `count` nodes has all those of the range.
  void RequireNodes(int64_t count) const;

  /// The gain that is reported for a split of a node whose own gain is `whole`.
  float NetGain(float score, float whole) const { return score - whole - tree_complexity; }

  int32_t first_node;
  int32_t end_node;
  Regularization<float> penalty;
  float tree_complexity;
  float min_node_weight;
};

/// The splits that an op has chosen, with the weights of their two sides.
class CandidateList {
 public:
  CandidateList(const RunContext& context, int64_t logits)
      : logits_(logits),
        candidates_(context.scratch()),
        left_(context.scratch()),
        right_(context.scratch()) {}

  void Add(const Candidate& candidate, std::span<const float> left, std::span<const float> right);
  /// Adds a split for one logit, of a node with the sum `total`. `place` says which it splits.
  void Add(Candidate place, const BestSplit<float>& best, GradientPair<float> total,
           const SplitSettings& settings);
  void Clear();

  /// Makes an output of one member of each candidate.
  template <typename T>
  void Output(Context& context, int output, T Candidate::* member) const {
    T* out = context.Allocate<T>(output, {std::ssize(candidates_)}).data();
    for (const Candidate& candidate : candidates_) *out++ = candidate.*member;
  }
  void OutputWeights(Context& context, int left_output, int right_output) const;

  /// Makes the outputs of a CalculateBestFeatureSplit op, with `feature_ids` if it has them.
  void OutputAll(Context& context) const;
  /// The shape rule of such an op.
  static void Shapes(const NodeInfo& node, std::span<ValueType> outputs);

 private:
  int64_t logits_;
  std::pmr::vector<Candidate> candidates_;
  std::pmr::vector<float> left_;
  std::pmr::vector<float> right_;
};

}  // namespace coppice
