#pragma once

#include <span>

namespace coppice {

struct Weighted {
  float value = 0;
  float weight = 1;
};

/// The value below which `share` of the weight lies, between its neighbours if it falls in a gap.
/// It reorders `values`, and gives 0 if they have no weight.
double WeightedQuantile(std::span<Weighted> values, double share);

/// The area under the ROC curve, from the scores of each class. It reorders them.
double AreaUnderCurve(std::span<Weighted> negatives, std::span<Weighted> positives);

}  // namespace coppice
