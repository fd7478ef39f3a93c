#include "ops/trees/forest/credit_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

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

/// One of `count` Gauss-Legendre points between 0 and 1, and its weight.
std::pair<double, double> QuadraturePoint(int index, int count) {
  constexpr int kNewtonSteps = 6;
  double x = std::cos(std::numbers::pi * (index + 0.75) / (count + 0.5));
  for (int step = 0; step < kNewtonSteps; ++step) {
    const auto [value, slope] = Legendre(count, x);
    x -= value / slope;
  }
  const double slope = Legendre(count, x).second;
  return {(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)};
}

template <typename V>
class CreditPlanner {
  using Layout = CreditLayout<V>;

 public:
  CreditPlanner(const FlatForest& forest, const Channels& channels, const CreditRules& credit,
                Layout& layout)
      : forest_(forest), channels_(channels), credit_(credit), layout_(layout) {}

  void Add(const FlatTree& tree) {
    tree_ = tree;
    const uint32_t first_twig = NumberSplits();
    AddGains();
    if (tree.splits == 0) return;
    const size_t first_prior = layout_.priors.size();
    layout_.priors.push_back(1);
    layout_.forks.resize(layout_.forks.size() + tree.splits);
    const uint32_t points = (AddForks(0, first_prior) + 1) / 2;
    const auto priors = static_cast<uint32_t>(layout_.priors.size() - first_prior);
    layout_.trees.push_back({static_cast<uint32_t>(tree.splits), first_twig, priors, points,
                             tree.first_output, RuleOf(points)});
    layout_.scratch_vectors =
        std::max(layout_.scratch_vectors, (tree.splits + size_t{1}) * (2 + points));
    layout_.scratch_elements = std::max(layout_.scratch_elements, 2 * Padded(points) * priors);
  }

 private:
  /// The way down to the split being visited, an edge at a time.
  struct Edge {
    uint32_t player;
    uint32_t number;
    /// What it and the earlier ones of its player let through.
    double share;
  };

  static size_t Padded(size_t points) {
    return (points + Layout::kMostLanes - 1) / Layout::kMostLanes * Layout::kMostLanes;
  }

  int32_t Child(int32_t split, bool right) const { return forest_.child(tree_, split, right); }
  uint32_t NumberOf(int32_t node) const { return node < 0 ? 0 : numbers_[node]; }

  double Share(int32_t split, bool right) const {
    const double whole = forest_.cover(tree_, split);
    return whole > 0 ? forest_.cover(tree_, Child(split, right)) / whole : credit_.empty_share;
  }

  /// Returns the number of the first twig.
  uint32_t NumberSplits() {
    numbers_.resize(tree_.splits);
    uint32_t next = 1;
    uint32_t last = tree_.splits;
    for (int32_t split = 0; split < tree_.splits; ++split)
      numbers_[split] = Child(split, false) < 0 && Child(split, true) < 0 ? last-- : next++;
    return next;
  }

  void AddGains() {
    means_.resize(tree_.splits);
    for (int32_t output = 0; output < forest_.leaf_width(); ++output) {
      const auto mean_of = [&](int32_t node) {
        return node < 0 ? forest_.value(tree_, node, output) : means_[node];
      };
      const size_t first = layout_.gains.size();
      layout_.gains.resize(first + tree_.splits);
      for (int32_t split = tree_.splits - 1; split >= 0; --split) {
        const double left = mean_of(Child(split, false));
        const double right = mean_of(Child(split, true));
        const double mean = means_[split] = Share(split, false) * left + Share(split, true) * right;
        layout_.gains[first + numbers_[split] - 1] = {static_cast<V>(left - mean),
                                                      static_cast<V>(right - mean)};
      }
      layout_.bias[tree_.first_output + output] += mean_of(tree_.root());
    }
  }

  /// Returns the most new players that any way down from the node meets.
  uint32_t AddForks(int32_t node, size_t first_prior) {
    if (node < 0) return 0;
    const uint32_t player = credit_.PlayerOf(forest_.split(tree_.first_split + node).feature);
    const auto found = std::find_if(way_.rbegin(), way_.rend(),
                                    [&](const Edge& edge) { return edge.player == player; });
    const Edge earlier = found != way_.rend() ? *found : Edge{player, 0, 1};
    uint32_t prior = 0;
    if (earlier.number != 0) {
      prior = layout_.priors.size() - first_prior;
      layout_.priors.push_back(static_cast<V>(earlier.share));
    }
    const ByteTest test = channels_.tests[tree_.first_split + node];
    const std::array shares = {Share(node, false), Share(node, true)};
    layout_.forks[layout_.forks.size() - tree_.splits + numbers_[node] - 1] = {
        test.channel,
        static_cast<V>(test.level),
        player,
        earlier.number,
        prior,
        NumberOf(Child(node, false)),
        NumberOf(Child(node, true)),
        static_cast<V>(shares[0]),
        static_cast<V>(shares[1])};
    uint32_t below = 0;
    for (const uint32_t side : {0, 1}) {
      way_.push_back({player, 2 * numbers_[node] + side, earlier.share * shares[side]});
      below = std::max(below, AddForks(Child(node, side == 1), first_prior));
      way_.pop_back();
    }
    return below + (earlier.number == 0 ? 1 : 0);
  }

  size_t RuleOf(uint32_t points) {
    AlignedVector<V>& rules = layout_.rules;
    const auto [entry, is_new] = rule_starts_.emplace(points, rules.size());
    if (is_new) {
      // A point that only fills out the list has no weight.
      rules.resize(rules.size() + Padded(points), 1);
      rules.resize(rules.size() + Padded(points), 0);
      for (uint32_t i = 0; i < points; ++i) {
        const auto [point, weight] = QuadraturePoint(static_cast<int>(i), static_cast<int>(points));
        rules[entry->second + i] = static_cast<V>(point);
        rules[entry->second + Padded(points) + i] = static_cast<V>(weight);
      }
    }
    return entry->second;
  }

  const FlatForest& forest_;
  const Channels& channels_;
  const CreditRules& credit_;
  Layout& layout_;
  std::map<uint32_t, size_t> rule_starts_;
  FlatTree tree_ = {};
  std::vector<uint32_t> numbers_;
  std::vector<double> means_;
  std::vector<Edge> way_;
};

}  // namespace

template <typename V>
CreditLayout<V>::CreditLayout(const FlatForest& forest, const Channels& channels,
                              const CreditRules& credit)
    : leaf_width(forest.leaf_width()),
      player_count(credit.player_count),
      bias(forest.base().data<V>(), forest.base().data<V>() + forest.output_count()) {
  forks.reserve(forest.split_count());
  gains.reserve(forest.values().size());
  CreditPlanner<V> planner(forest, channels, credit, *this);
  for (const FlatTree& tree : forest.trees()) planner.Add(tree);
}

template CreditLayout<float>::CreditLayout(const FlatForest&, const Channels&, const CreditRules&);
template CreditLayout<double>::CreditLayout(const FlatForest&, const Channels&, const CreditRules&);

}  // namespace coppice::forests
