#pragma once

#include <span>
#include <string>
#include <vector>

#include "coppice/train.h"
#include "ops/trees/growing/gradient_pair.h"

namespace coppice {

using RowList = std::vector<uint32_t>;

inline bool PredictsNumbers(Objective objective) {
  return objective == Objective::kRegression || objective == Objective::kPoisson ||
         objective == Objective::kQuantile;
}

/// What is to be predicted, and how far margins are from it. Margins and gradients are stored
/// output after output, each with a value for every row.
class Loss {
 public:
  /// `labels` is a float64 or string vector, and `weights` has one for each row or is empty.
  Loss(const Tensor& labels, std::vector<float> weights, const TrainOptions& options);

  Objective objective() const { return objective_; }
  const std::vector<std::string>& classes() const { return classes_; }
  int outputs() const {
    return objective_ == Objective::kMulticlass ? static_cast<int>(classes_.size()) : 1;
  }
  bool HasLabel(int64_t row) const { return targets_[row] == targets_[row]; }

  /// Gives each class the same weight among these rows.
  void BalanceClasses(const RowList& rows);

  /// The best margins for a model with no trees.
  std::vector<float> BaseMargins(const RowList& rows) const;
  void Gradients(std::span<const float> margins, std::span<GradientPair<float>> gradients,
                 const RunContext& context) const;
  Metrics Measure(std::span<const float> margins, const RowList& rows,
                  const RunContext& context) const;
  /// For two classes.
  double Auc(std::span<const float> margins, const RowList& rows) const;
  /// For a quantile, whose gradients have no scale: what is best added to these rows' margins.
  double BestStep(std::span<const float> margins, std::span<const uint32_t> rows) const;

 private:
  void ReadClasses(const Tensor& labels);
  void BinaryGradients(std::span<const float> margins, std::span<GradientPair<float>> gradients,
                       Block rows) const;
  /// For an objective without classes.
  double LossOfNumber(double margin, double target) const;
  float weight(int64_t row) const { return weights_.empty() ? 1 : weights_[row]; }
  /// The logarithm of the sum of the exponentials of a row's margins.
  float LogSumExp(std::span<const float> margins, int64_t row) const;

  Objective objective_;
  float quantile_;
  std::vector<std::string> classes_;
  /// The number, or the class's position; NaN if there is none.
  std::vector<float> targets_;
  std::vector<float> weights_;
};

}  // namespace coppice
