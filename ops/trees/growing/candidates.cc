#include "ops/trees/growing/candidates.h"

#include <algorithm>

#include "ops/common/indices.h"

namespace coppice {

float ScalarFloat(const Tensor& scalar, std::string_view what) {
  RequireRank(scalar.shape(), 0, what);
  return scalar.item<float>();
}

SplitSettings::SplitSettings(const Context& context) {
  const Tensor& range = context.input(0);
  Require(range.shape() == Shape{2}, "node_id_range must have the shape [2], got {}",
          range.shape());
  first_node = range.values<int32_t>()[0];
  end_node = range.values<int32_t>()[1];
  const int l1 = context.input_count() - 4;
  penalty.l1 = ScalarFloat(context.input(l1), "l1");
  penalty.l2 = ScalarFloat(context.input(l1 + 1), "l2");
  tree_complexity = ScalarFloat(context.input(l1 + 2), "tree_complexity");
  min_node_weight = ScalarFloat(context.input(l1 + 3), "min_node_weight");
}

void SplitSettings::RequireNodes(int64_t count) const {
  Require(first_node >= end_node || (first_node >= 0 && end_node <= count),
          "node_id_range is [{}, {}), but the summary has {} nodes", first_node, end_node, count);
}

void CandidateList::Add(const Candidate& candidate, std::span<const float> left,
                        std::span<const float> right) {
  candidates_.push_back(candidate);
  left_.insert(left_.end(), left.begin(), left.end());
  right_.insert(right_.end(), right.begin(), right.end());
}

void CandidateList::Add(Candidate place, const BestSplit<float>& best, GradientPair<float> total,
                        const SplitSettings& settings) {
  place.gain = settings.NetGain(best.score, FitLeaf(total, settings.penalty).gain);
  place.bucket = best.bucket;
  place.kind = best.kind;
  Add(place, std::array{FitLeaf(best.left, settings.penalty).weight},
      std::array{FitLeaf(best.right, settings.penalty).weight});
}

void CandidateList::Clear() {
  candidates_.clear();
  left_.clear();
  right_.clear();
}

void CandidateList::OutputWeights(Context& context, int left_output, int right_output) const {
  const Shape shape = {std::ssize(candidates_), logits_};
  std::ranges::copy(left_, context.Allocate<float>(left_output, shape).begin());
  std::ranges::copy(right_, context.Allocate<float>(right_output, shape).begin());
}

void CandidateList::OutputAll(Context& context) const {
  const int last = context.output_count() - 1;
  Output(context, 0, &Candidate::node);
  Output(context, 1, &Candidate::gain);
  if (last - 4 > 2) Output(context, 2, &Candidate::feature);
  Output(context, last - 4, &Candidate::dimension);
  Output(context, last - 3, &Candidate::bucket);
  OutputWeights(context, last - 2, last - 1);
  auto name = context.Allocate<std::string_view>(last, {std::ssize(candidates_)}).begin();
  for (const Candidate& candidate : candidates_)
    *name++ = kSplitKindNames[static_cast<size_t>(candidate.kind)];
}

void CandidateList::Shapes(const NodeInfo& node, std::span<ValueType> outputs) {
  for (ValueType& output : outputs) output.shape = {Shape::kUnknown};
  for (ValueType& weights : outputs.last(3).first(2))
    weights.shape.push_back(node.attr<int64_t>("logits_dimension"));
}

}  // namespace coppice
