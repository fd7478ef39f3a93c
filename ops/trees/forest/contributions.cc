#include "ops/trees/forest/contributions.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "ops/trees/forest/walk.h"
#include "runtime/fail.h"

namespace coppice::forests {
namespace {

/// The Legendre polynomial of that degree at `x`, and its slope.
std::pair<double, double> Legendre(int degree, double x) {
  double value = 1;
  double lower = 0;
  for (int n = 1; n <= degree; ++n)
    lower = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * lower) / n);
  return {value, degree * (x * value - lower) / (x * x - 1)};
}

}  // namespace

/// One worker's state.
class Contributions::Walk {
  /// What the splits on one feature let through, from the root to some node.
  struct Passage {
    double Factor(double t) const { return cover * (1 - t) + row * t; }

    double cover = 1;
    double row = 1;
  };

 public:
  Walk(const Contributions& owner, const RunContext& context)
      : owner_(owner),
        forest_(owner.forest_),
        points_(std::ssize(owner.points_)),
        level_size_(points_ * (1 + forest_.leaf_width())),
        stride_(owner.column_count_ + std::ssize(owner.teams_)),
        row_(context.Scratch<double>(forest_.feature_count())),
        passages_(context.Scratch<Passage>(stride_)),
        levels_(context.Scratch<double>((forest_.depth() + 1) * level_size_)),
        totals_(context.Scratch<double>(forest_.output_count() * stride_)) {
    std::ranges::fill(passages_, Passage());
  }

  void Explain(const Tensor& features, int64_t row, Tensor& out) {
    const auto read = [&](auto all) {
      std::ranges::copy(all.subspan(row * row_.size(), row_.size()), row_.begin());
    };
    features.dtype() == DType::kFloat32 ? read(features.values<float>())
                                        : read(features.values<double>());
    std::ranges::fill(totals_, 0);
    std::ranges::copy(owner_.weights_, levels_.begin());
    for (const FlatTree& tree : forest_.trees()) Visit(tree, tree.root(), levels_.data());
    out.dtype() == DType::kFloat32 ? Write(row, out.mutable_values<float>())
                                   : Write(row, out.mutable_values<double>());
  }

 private:
  template <typename V>
  void Write(int64_t row, std::span<V> all) {
    const int64_t columns = owner_.column_count_;
    V* out = &all[row * forest_.output_count() * (columns + 1)];
    for (int64_t output = 0; output < forest_.output_count(); ++output) {
      double* totals = totals_.data() + output * stride_;
      const double* team_total = totals + columns;
      for (const std::set<int32_t>& team : owner_.teams_) {
        const double part = *team_total++ / static_cast<double>(team.size());
        for (const int32_t column : team) totals[column] += part;
      }
      out = std::copy_n(totals, columns, out);
      *out++ = static_cast<V>(owner_.bias_[output]);
    }
  }

  /// `products` has the path's product at each point. After it come the sums of value times product
  /// over the leaves below, which this fills in, and then the next level.
  void Visit(const FlatTree& tree, int32_t node, double* products) {
    double* sums = products + points_;
    if (node < 0) {
      for (int32_t output = 0; output < forest_.leaf_width(); ++output) {
        const double value = forest_.value(tree, node, output);
        for (int64_t i = 0; i < points_; ++i) *sums++ = value * products[i];
      }
      return;
    }
    double* next = products + level_size_;
    std::fill(sums, next, 0);
    const double* t = owner_.points_.data();
    const Split split = forest_.split(tree.first_split + node);
    const bool goes_right = !GoesLeft(split, row_[split.feature]);
    const int32_t player = owner_.PlayerOf(split.feature);
    const Passage before = passages_[player];
    for (const bool right : {false, true}) {
      const int32_t child = forest_.child(tree, node, right);
      const Passage after = {before.cover * owner_.Share(tree, node, child),
                             right == goes_right ? before.row : 0};
      if (after.Factor(1) + after.Factor(0) < kNegligible) continue;
      for (int64_t i = 0; i < points_; ++i)
        next[i] = products[i] * (after.Factor(t[i]) / before.Factor(t[i]));
      passages_[player] = after;
      Visit(tree, child, next);
      // An earlier split on this feature will credit these leaves too, so that is taken back here.
      for (int64_t i = 0; i < points_; ++i) {
        next[i] = (after.row - after.cover) / after.Factor(t[i]) -
                  (before.row - before.cover) / before.Factor(t[i]);
      }
      for (int64_t output = 0; output < forest_.leaf_width(); ++output) {
        const double* below = next + (1 + output) * points_;
        double credit = 0;
        for (int64_t i = 0; i < points_; ++i) {
          credit += next[i] * below[i];
          sums[output * points_ + i] += below[i];
        }
        totals_[(tree.first_output + output) * stride_ + player] += credit;
      }
    }
    passages_[player] = before;
  }

  /// Skipping what less than this reaches keeps every divisor above zero.
  static constexpr double kNegligible = 1e-200;

  const Contributions& owner_;
  const FlatForest& forest_;
  int64_t points_;
  int64_t level_size_;
  int64_t stride_;
  std::span<double> row_;
  std::span<Passage> passages_;
  std::span<double> levels_;
  std::span<double> totals_;
};

Contributions::Contributions(FlatForest forest, const std::vector<std::set<int32_t>>& derived,
                             double empty_share)
    : forest_(std::move(forest)),
      column_count_(forest_.feature_count() - static_cast<int32_t>(derived.size())),
      empty_share_(empty_share) {
  Require(0 <= empty_share && empty_share <= 1, "empty_share must be from 0 to 1");
  std::map<std::set<int32_t>, int32_t> players;
  for (const std::set<int32_t>& columns : derived) {
    Require(*columns.begin() >= 0 && *columns.rbegin() < column_count_,
            "a feature must be derived from the first {}", column_count_);
    const int32_t next = column_count_ + static_cast<int32_t>(teams_.size());
    const int32_t player =
        columns.size() == 1 ? *columns.begin() : players.emplace(columns, next).first->second;
    if (player == next) teams_.push_back(columns);
    derived_players_.push_back(player);
  }
  Require(forest_.has_cover(), "contributions need the forest's covers, and it has none");
  for (int32_t i = 0; i < forest_.output_count(); ++i) bias_.push_back(forest_.base()[i]);
  for (const FlatTree& tree : forest_.trees()) AddToBias(tree, tree.root(), 1);
  const int count = (std::min(forest_.depth(), forest_.feature_count()) + 1) / 2;
  for (int i = 0; i < count; ++i) {
    constexpr int kNewtonSteps = 6;
    double x = std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5));
    for (int step = 0; step < kNewtonSteps; ++step) {
      const auto [value, slope] = Legendre(count, x);
      x -= value / slope;
    }
    const double slope = Legendre(count, x).second;
    points_.push_back((1 + x) / 2);
    weights_.push_back(1 / ((1 - x * x) * slope * slope));
  }
}

/// How much of a split's cover goes to one of its children.
double Contributions::Share(const FlatTree& tree, int32_t split, int32_t child) const {
  const double whole = forest_.cover(tree, split);
  return whole > 0 ? forest_.cover(tree, child) / whole : empty_share_;
}

std::vector<std::set<int32_t>> DerivedFeatures(const Attributes& attrs) {
  std::vector<std::set<int32_t>> derived;
  if (!attrs.contains("derived_sizes") || !attrs.contains("derived_from")) return derived;
  std::span<const int64_t> rest = attrs.at("derived_from").as<std::vector<int64_t>>();
  for (const int64_t size : attrs.at("derived_sizes").as<std::vector<int64_t>>()) {
    Require(1 <= size && size <= std::ssize(rest), "derived_sizes does not fit derived_from");
    std::set<int32_t>& columns = derived.emplace_back();
    for (const int64_t column : rest.first(size))
      columns.insert(static_cast<int32_t>(std::clamp<int64_t>(column, -1, INT32_MAX)));
    rest = rest.subspan(size);
  }
  Require(rest.empty(), "derived_sizes does not fit derived_from");
  return derived;
}

void Contributions::AddToBias(const FlatTree& tree, int32_t node, double share) {
  if (node < 0) {
    for (int32_t i = 0; i < forest_.leaf_width(); ++i)
      bias_[tree.first_output + i] += share * forest_.value(tree, node, i);
    return;
  }
  for (const bool right : {false, true}) {
    const int32_t child = forest_.child(tree, node, right);
    AddToBias(tree, child, share * Share(tree, node, child));
  }
}

void Contributions::Compute(const RunContext& context, const Tensor& features, Tensor& out) const {
  const int64_t rows = features.dim(0);
  if (rows == 0) return;
  const int64_t block_size = Context::BlockSize(40.0 * (forest_.split_count() + 1));
  std::pmr::vector<Walk> walks(context.scratch());
  const int workers = rows > block_size ? context.workers() : 1;
  walks.reserve(workers);
  while (std::ssize(walks) < workers) walks.emplace_back(*this, context);
  context.ForEachBlock(rows, block_size, [&](Block block) {
    context.CheckInterrupt();
    for (int64_t row = block.begin; row < block.end; ++row)
      walks[block.worker].Explain(features, row, out);
  });
}

}  // namespace coppice::forests
