#pragma once

#include <string>
#include <vector>

#include "tools/review/survey.h"

namespace coppice::review {

/// Some of a column's values, and their share of the baseline and of the new rows.
struct DriftBin {
  std::string name;
  double before = 0;
  double after = 0;
};

struct ColumnDrift {
  ColumnSurvey before;
  ColumnSurvey after;
  std::vector<DriftBin> bins = {};
  /// The population stability index over those bins.
  double psi = 0;
  /// The share of labels that the baseline lacks. It is NaN for numbers, and if the baseline had
  /// too many labels to keep.
  double unseen = 0;
};

struct Drift {
  int64_t baseline_rows = 0;
  int64_t rows = 0;
  /// The worst first.
  std::vector<ColumnDrift> columns = {};
};

/// Throws if either has no rows, or if their columns differ.
Drift MeasureDrift(const Survey& baseline, const Survey& survey);

}  // namespace coppice::review
