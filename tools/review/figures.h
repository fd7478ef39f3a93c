#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/review/evaluation.h"

namespace coppice::review {

struct Figure {
  std::string_view name;
  /// NaN if the rows cannot give it.
  double value = 0;
};

/// What is reported of all rows, or of a group.
struct Figures {
  std::string group = {};
  int64_t rows = 0;
  double weight = 0;
  std::vector<Figure> list = {};
  RankFigures ranks = {};
};

/// A model's finished evaluation.
struct Assessment {
  std::string name;
  Task task = Task::kOpen;
  ModelTerms terms = {};
  bool has_probabilities = false;
  int64_t rows_without_label = 0;
  Figures all = {};
  /// In the order of their values, which is that of numbers for numbers.
  std::vector<Figures> groups = {};
  std::vector<double> confusion = {};
};

Assessment Assess(std::string name, const Evaluation& evaluation);

/// A condition on a figure, such as "auc>=0.72".
class Requirement {
 public:
  explicit Requirement(std::string_view text);

  /// Why it does not hold, or nothing if it does. A figure that is not there meets no condition.
  std::string Failure(const Assessment& assessment) const;

 private:
  std::string figure_;
  std::string relation_;
  double bound_ = 0;
};

}  // namespace coppice::review
