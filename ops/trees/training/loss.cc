#include "ops/trees/training/loss.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "ops/math/exponentials.h"
#include "ops/trees/training/ranks.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

constexpr float kNoLabel = std::numeric_limits<float>::quiet_NaN();
constexpr float kLeastHessian = 1e-16F;
constexpr size_t kMostClasses = 1000;
constexpr int64_t kBlockRows = 16384;

bool IsMissing(double label) { return std::isnan(label); }
bool IsMissing(std::string_view label) { return label.empty(); }

template <typename T>
std::vector<std::string> NumberClasses(std::span<const T> labels, std::vector<float>& targets) {
  std::map<T, float> positions;
  for (const T label : labels) {
    if (!IsMissing(label)) positions.try_emplace(label);
    Require(positions.size() <= kMostClasses,
            "the label has more than {} classes; for a quantity, use the objective regression",
            kMostClasses);
  }
  std::vector<std::string> classes;
  for (auto& [label, position] : positions) {
    position = static_cast<float>(classes.size());
    classes.push_back(fmt::format("{}", label));
    Require(classes.back().find('\n') == std::string::npos,
            "a class's name cannot hold a line break");
  }
  for (const T label : labels) targets.push_back(IsMissing(label) ? kNoLabel : positions[label]);
  return classes;
}

}  // namespace

Loss::Loss(const Tensor& labels, std::vector<float> weights, const TrainOptions& options)
    : objective_(options.objective),
      quantile_(static_cast<float>(options.quantile)),
      weights_(std::move(weights)) {
  const bool is_text = labels.dtype() == DType::kString;
  if (objective_ == Objective::kAuto && !is_text) {
    const bool is_flag = std::ranges::all_of(labels.values<double>(), [](double label) {
      return label == 0 || label == 1 || IsMissing(label);
    });
    objective_ = is_flag ? Objective::kBinary : Objective::kRegression;
  }
  if (!PredictsNumbers(objective_)) {
    ReadClasses(labels);
    return;
  }
  Require(!is_text, "regression needs a label that is a number");
  for (const double label : labels.values<double>()) {
    targets_.push_back(static_cast<float>(label));
    Require(!std::isinf(targets_.back()), "row {}: the label is {}", targets_.size(), label);
    Require(objective_ != Objective::kPoisson || !(label < 0), "row {}: a count cannot be {}",
            targets_.size(), label);
  }
}

void Loss::ReadClasses(const Tensor& labels) {
  classes_ = labels.dtype() == DType::kString
                 ? NumberClasses(labels.values<std::string_view>(), targets_)
                 : NumberClasses(labels.values<double>(), targets_);
  if (objective_ == Objective::kAuto)
    objective_ = classes_.size() == 2 ? Objective::kBinary : Objective::kMulticlass;
  if (classes_.size() < 2 || (objective_ == Objective::kBinary && classes_.size() > 2)) {
    Fail("the label needs {} classes, but has {}: {}",
         objective_ == Objective::kBinary ? "two" : "two or more", classes_.size(),
         QuoteNames(std::span(classes_).first(std::min<size_t>(classes_.size(), 10))));
  }
}

void Loss::BalanceClasses(const RowList& rows) {
  Require(!classes_.empty(), "class weights need a label of classes");
  std::vector<double> sums(classes_.size());
  double total = 0;
  for (const uint32_t row : rows) {
    sums[static_cast<size_t>(targets_[row])] += weight(row);
    total += weight(row);
  }
  weights_.resize(targets_.size(), 1);
  for (size_t row = 0; row < targets_.size(); ++row) {
    const double of_class = HasLabel(row) ? sums[static_cast<size_t>(targets_[row])] : 0;
    if (of_class > 0)
      weights_[row] *= static_cast<float>(total / static_cast<double>(sums.size()) / of_class);
  }
}

double Loss::BestStep(std::span<const float> margins, std::span<const uint32_t> rows) const {
  std::vector<Weighted> residuals;
  residuals.reserve(rows.size());
  for (const uint32_t row : rows) residuals.push_back({targets_[row] - margins[row], weight(row)});
  return WeightedQuantile(residuals, quantile_);
}

double Loss::Auc(std::span<const float> margins, const RowList& rows) const {
  std::array<std::vector<Weighted>, 2> scores;
  for (const uint32_t row : rows) {
    Require(!std::isnan(margins[row]), "the margins have overflowed");
    scores[targets_[row] == 1 ? 1 : 0].push_back({margins[row], weight(row)});
  }
  return AreaUnderCurve(scores[0], scores[1]);
}

double Loss::LossOfNumber(double margin, double target) const {
  if (objective_ == Objective::kPoisson)
    return 2 *
           (std::exp(margin) - target + (target > 0 ? target * (std::log(target) - margin) : 0));
  if (objective_ == Objective::kQuantile)
    return (target - margin) * (target > margin ? quantile_ : quantile_ - 1);
  return std::pow(margin - target, 2);
}

std::vector<float> Loss::BaseMargins(const RowList& rows) const {
  // A class that only the held-out rows have must still get a finite margin.
  constexpr double kLeastWeight = 1e-6;
  std::vector<double> sums(std::max<size_t>(classes_.size(), 1),
                           classes_.empty() ? 0 : kLeastWeight);
  double total = 0;
  for (const uint32_t row : rows) {
    total += weight(row);
    sums[classes_.empty() ? 0 : static_cast<size_t>(targets_[row])] +=
        classes_.empty() ? double{weight(row)} * targets_[row] : weight(row);
  }
  Require(total > 0, "there are no rows to train on");
  if (objective_ == Objective::kRegression) return {static_cast<float>(sums[0] / total)};
  if (objective_ == Objective::kQuantile)
    return {static_cast<float>(BestStep(std::vector<float>(targets_.size()), rows))};
  if (objective_ == Objective::kPoisson) {
    Require(sums[0] > 0, "the objective poisson needs a count above 0");
    return {static_cast<float>(std::log(sums[0] / total))};
  }
  if (objective_ == Objective::kBinary) return {static_cast<float>(std::log(sums[1] / sums[0]))};
  std::vector<float> base(sums.size());
  std::ranges::transform(sums, base.begin(),
                         [&](double sum) { return static_cast<float>(std::log(sum / total)); });
  return base;
}

float Loss::LogSumExp(std::span<const float> margins, int64_t row) const {
  float largest = margins[row];
  for (size_t at = row; at < margins.size(); at += targets_.size())
    largest = std::max(largest, margins[at]);
  float sum = 0;
  for (size_t at = row; at < margins.size(); at += targets_.size())
    sum += std::exp(margins[at] - largest);
  return largest + std::log(sum);
}

void Loss::BinaryGradients(std::span<const float> margins, std::span<GradientPair<float>> gradients,
                           Block rows) const {
  std::array<float, 1024> chances;
  for (int64_t first = rows.begin; first < rows.end; first += std::ssize(chances)) {
    const int64_t count = std::min(std::ssize(chances), rows.end - first);
    SigmoidFloats(&margins[first], chances.data(), count);
    for (int64_t i = 0; i < count; ++i) {
      const float p = chances[i];
      const float scale = weight(first + i);
      gradients[first + i] = {scale * (p - targets_[first + i]),
                              scale * std::max(p * (1 - p), kLeastHessian)};
    }
  }
}

void Loss::Gradients(std::span<const float> margins, std::span<GradientPair<float>> gradients,
                     const RunContext& context) const {
  const int64_t rows = std::ssize(targets_);
  context.ForEachBlock(rows, kBlockRows, [&](Block block) {
    if (objective_ == Objective::kBinary) return BinaryGradients(margins, gradients, block);
    for (int64_t row = block.begin; row < block.end; ++row) {
      const float scale = weight(row);
      if (objective_ == Objective::kRegression) {
        gradients[row] = {scale * (margins[row] - targets_[row]), scale};
      } else if (objective_ == Objective::kPoisson) {
        // The hessian is overstated, as a full step from a low rate would overshoot by far.
        constexpr float kCaution = 2;
        const float rate = std::exp(margins[row]);
        gradients[row] = {scale * (rate - targets_[row]), scale * kCaution * rate};
      } else if (objective_ == Objective::kQuantile) {
        gradients[row] = {scale * (margins[row] >= targets_[row] ? 1 - quantile_ : -quantile_),
                          scale};
      } else {
        const float normalizer = LogSumExp(margins, row);
        for (int k = 0; k < outputs(); ++k) {
          const float p = std::exp(margins[k * rows + row] - normalizer);
          // The factor of 2 allows for the other classes moving too.
          gradients[k * rows + row] = {
              scale * (p - (targets_[row] == static_cast<float>(k) ? 1.F : 0.F)),
              scale * std::max(2 * p * (1 - p), kLeastHessian)};
        }
      }
    }
  });
}

Metrics Loss::Measure(std::span<const float> margins, const RowList& rows,
                      const RunContext& context) const {
  struct Sums {
    double weight = 0;
    double loss = 0;
    double right = 0;
  };
  std::vector<Sums> parts(RunContext::BlockCount(std::ssize(rows), kBlockRows));
  context.ForEachBlock(std::ssize(rows), kBlockRows, [&](Block block) {
    Sums sums;
    for (const uint32_t row : std::span(rows).subspan(block.begin, block.end - block.begin)) {
      double loss = 0;
      bool is_right = true;
      if (classes_.empty()) {
        loss = LossOfNumber(margins[row], targets_[row]);
      } else if (objective_ == Objective::kBinary) {
        const float toward_label = margins[row] * (2 * targets_[row] - 1);
        loss = std::max(-toward_label, 0.F) + std::log(1 + std::exp(-std::abs(toward_label)));
        is_right = (margins[row] > 0) == (targets_[row] == 1);
      } else {
        const float own = margins[static_cast<size_t>(targets_[row]) * targets_.size() + row];
        loss = LogSumExp(margins, row) - own;
        for (size_t at = row; at < margins.size(); at += targets_.size())
          is_right = is_right && margins[at] <= own;
      }
      sums = {sums.weight + weight(row), sums.loss + weight(row) * loss,
              sums.right + weight(row) * static_cast<float>(is_right)};
    }
    parts[block.index] = sums;
  });
  Sums all;
  for (const Sums& part : parts)
    all = {all.weight + part.weight, all.loss + part.loss, all.right + part.right};
  if (objective_ == Objective::kRegression) return {std::sqrt(all.loss / all.weight)};
  if (classes_.empty()) return {all.loss / all.weight};
  return {all.loss / all.weight, all.right / all.weight};
}

}  // namespace coppice
