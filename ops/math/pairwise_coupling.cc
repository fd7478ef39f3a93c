// The second method of Wu, Lin and Weng, "Probability Estimates for Multi-class Classification by
// Pairwise Coupling" (2004): the shares p, adding up to 1, that make p'Qp least. The search stops
// early, so its steps and its tolerance are part of the answer. They are those of LIBSVM.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/common/rules.h"
#include "runtime/fail.h"

namespace coppice {
namespace {

class Coupling {
 public:
  Coupling(const Context& context, int64_t classes)
      : context_(context),
        classes_(classes),
        q_(context.Scratch<double>(classes * classes)),
        slopes_(context.Scratch<double>(classes)) {}

  void Solve(const double* pairs, std::span<double> shares) {
    constexpr int64_t kFewestSweeps = 100;
    constexpr double kTolerance = 0.005;
    FillQ(pairs);
    const auto count = static_cast<double>(classes_);
    std::ranges::fill(shares, 1 / count);
    for (int64_t sweep = 0; sweep < std::max(kFewestSweeps, classes_); ++sweep) {
      context_.CheckInterrupt();
      for (int64_t i = 0; i < classes_; ++i) slopes_[i] = Dot(Row(i), shares);
      const double level = Dot(slopes_, shares);
      const auto is_off = [&](double slope) {
        return std::abs(slope - level) >= kTolerance / count;
      };
      if (std::ranges::none_of(slopes_, is_off)) return;
      for (int64_t i = 0; i < classes_; ++i) Improve(i, shares);
    }
  }

 private:
  static double Dot(std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }

  std::span<double> Row(int64_t i) const { return q_.subspan(i * classes_, classes_); }

  void FillQ(const double* pairs) {
    std::ranges::fill(q_, 0);
    for (int64_t first = 0; first < classes_; ++first) {
      for (int64_t second = first + 1; second < classes_; ++second) {
        const double wins = *pairs++;
        const double loses = 1 - wins;
        Row(first)[first] += loses * loses;
        Row(second)[second] += wins * wins;
        Row(first)[second] = Row(second)[first] = -wins * loses;
      }
    }
  }

  /// Moves one share until its slope is the mean slope, and scales all to add up to 1 again.
  void Improve(int64_t i, std::span<double> shares) {
    const double step = (Dot(slopes_, shares) - slopes_[i]) / Row(i)[i];
    shares[i] += step;
    for (int64_t j = 0; j < classes_; ++j) {
      shares[j] /= 1 + step;
      slopes_[j] = (slopes_[j] + step * Row(i)[j]) / (1 + step);
    }
  }

  const Context& context_;
  int64_t classes_;
  std::span<double> q_;
  /// Qp.
  std::span<double> slopes_;
};

int64_t ClassesOfPairs(const Shape& shape) {
  Require(shape.rank() == 2, "expected a matrix, got the shape {}", shape);
  if (shape[1] == Shape::kUnknown) return Shape::kUnknown;
  constexpr int64_t kMostPairs = INT32_MAX;
  const auto classes = static_cast<int64_t>(std::sqrt(2 * static_cast<double>(shape[1]))) + 1;
  Require(shape[1] <= kMostPairs && classes * (classes - 1) / 2 == shape[1],
          "no number of classes has {} pairs", shape[1]);
  return classes;
}

void CouplePairs(Context& context) {
  const Tensor& pairs = context.input(0);
  const int64_t classes = ClassesOfPairs(pairs.shape());
  const std::span<double> shares = context.Allocate<double>(0, {pairs.dim(0), classes});
  if (shares.empty()) return;
  Coupling coupling(context, classes);
  for (int64_t row = 0; row < pairs.dim(0); ++row) {
    coupling.Solve(pairs.values<double>().data() + row * pairs.dim(1),
                   shares.subspan(row * classes, classes));
  }
}

void CouplingShape(const NodeInfo& node, std::span<ValueType> outputs) {
  const Shape& pairs = node.input(0).shape;
  if (pairs.has_rank()) outputs[0].shape = pairs.With(1, ClassesOfPairs(pairs));
}

}  // namespace

void RegisterPairwiseCoupling(Registry& registry) {
  registry.Add({
      .name = "PairwiseCoupling",
      .summary = "Each class's probability, from the chance that the first of each pair of classes "
                 "beats the second, in the order (0, 1), (0, 2), ..., (1, 2), ...",
      .inputs = "pairs: float64",
      .outputs = "probabilities: float64",
      .cost = 50,
      .shape = CouplingShape,
      .rows = RowsOfFirstInput,
      .run = CouplePairs,
  });
}

}  // namespace coppice
