#pragma once

#include <set>
#include <string>
#include <vector>

#include "coppice/train.h"

namespace coppice {

// The columns of a table, each followed by that of the validation rows.

struct TrainingFeatures {
  /// Vectors of float32, or of strings for categories.
  NamedValues columns;
  /// Those whose numbers came as dates.
  std::set<std::string> dates;
};

TrainingFeatures ReadFeatures(const NamedValues& table, const TrainOptions& options);

/// A vector of float64 or of strings.
Tensor ReadLabels(const NamedValues& table, const TrainOptions& options);

/// Empty if the rows have no weights.
std::vector<float> ReadWeights(const NamedValues& table, const TrainOptions& options, int64_t rows);

}  // namespace coppice
