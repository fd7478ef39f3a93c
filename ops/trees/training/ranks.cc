#include "ops/trees/training/ranks.h"

#include <algorithm>
#include <numeric>

#include "runtime/fail.h"

namespace coppice {
namespace {

double TotalWeight(std::span<const Weighted> values) {
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [](double sum, Weighted each) { return sum + each.weight; });
}

void SortByValue(std::span<Weighted> values) {
  std::ranges::sort(values, {}, [](Weighted each) { return std::pair(each.value, each.weight); });
}

}  // namespace

double WeightedQuantile(std::span<Weighted> values, double share) {
  SortByValue(values);
  // Each value stands at the middle of its own weight.
  const double wanted = share * TotalWeight(values);
  double before = 0;
  double last_middle = 0;
  const Weighted* last = nullptr;
  for (const Weighted& each : values) {
    if (each.weight == 0) continue;
    const double middle = before + each.weight / 2.0;
    if (middle >= wanted) {
      if (last == nullptr) return each.value;
      return last->value +
             (double{each.value} - last->value) * (wanted - last_middle) / (middle - last_middle);
    }
    before += each.weight;
    last_middle = middle;
    last = &each;
  }
  return last != nullptr ? last->value : 0;
}

double AreaUnderCurve(std::span<Weighted> negatives, std::span<Weighted> positives) {
  const double pairs = TotalWeight(negatives) * TotalWeight(positives);
  Require(pairs > 0, "the metric auc needs validation rows of both classes");
  SortByValue(negatives);
  SortByValue(positives);
  // A tie counts half, so a positive beats the mean of the weights below it and up to it.
  double area = 0;
  double below = 0;
  double up_to = 0;
  auto lower = negatives.begin();
  auto upper = negatives.begin();
  for (const Weighted& positive : positives) {
    for (; lower != negatives.end() && lower->value < positive.value; ++lower)
      below += lower->weight;
    for (; upper != negatives.end() && upper->value <= positive.value; ++upper)
      up_to += upper->weight;
    area += positive.weight * (below + up_to) / 2;
  }
  return area / pairs;
}

}  // namespace coppice
