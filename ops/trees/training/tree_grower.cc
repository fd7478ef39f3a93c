#include "ops/trees/training/tree_grower.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "ops/trees/training/score_ceiling.h"
#include "runtime/fail.h"
#include "runtime/table/name_index.h"

namespace coppice {
namespace {

constexpr int kBins = BinnedTable::kBins;
constexpr int kGroupSize = BinnedTable::kGroupSize;
constexpr uint8_t kMissing = BinnedTable::kMissing;
constexpr double kLeastGain = 1e-6;
/// Rough nanoseconds to go through one feature's bins.
constexpr double kScanCost = 1000;

/// Adds a row to the histogram of each feature whose bin is a byte of `word`.
template <int Features>
inline void SumRow(uint64_t word, HistogramCell pair, HistogramCell* cells) {
  constexpr int kCellBits = std::countr_zero(sizeof(HistogramCell));
#pragma GCC unroll 8
  for (int f = 0; f < Features; ++f) {
    const auto bytes =
        static_cast<uint32_t>(std::rotr(word, 8 * f - kCellBits) & (kBins - 1U) << kCellBits);
    AddToCell(pair, CellOf(cells + f * kBins, CellOffset{bytes}));
  }
}

template <int Features>
void SumGroup(std::span<const uint32_t> rows, const BinnedTable::Word* words,
              const GradientPair<float>* gradients, HistogramCell* cells) {
  constexpr size_t kAhead = 16;
  constexpr size_t kTogether = 4;
  const auto word_of = [&](uint32_t row) { return std::bit_cast<uint64_t>(words[row]); };
  const auto pair_of = [&](uint32_t row) {
    return HistogramCell{gradients[row].gradient, gradients[row].hessian};
  };
  for (; rows.size() >= kAhead + kTogether; rows = rows.subspan(kTogether)) {
    // Reading several rows first keeps those loads from waiting on the stores.
    std::array<uint64_t, kTogether> bins;
    std::array<HistogramCell, kTogether> pairs;
#pragma GCC unroll 4
    for (size_t i = 0; i < kTogether; ++i) {
      __builtin_prefetch(&words[rows[kAhead + i]]);
      __builtin_prefetch(&gradients[rows[kAhead + i]]);
      bins[i] = word_of(rows[i]);
      pairs[i] = pair_of(rows[i]);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < kTogether; ++i) SumRow<Features>(bins[i], pairs[i], cells);
  }
  for (const uint32_t row : rows) SumRow<Features>(word_of(row), pair_of(row), cells);
}

constexpr std::array kSumGroup = {SumGroup<1>, SumGroup<2>, SumGroup<3>, SumGroup<4>,
                                  SumGroup<5>, SumGroup<6>, SumGroup<7>, SumGroup<8>};

std::vector<int> DirectionsOf(const std::vector<Feature>& features, const TrainOptions& options) {
  if (options.monotone.empty()) return {};
  std::vector<std::string> names(features.size());
  std::ranges::transform(features, names.begin(), &Feature::name);
  NameIndex index(names);
  std::vector<int> directions(features.size());
  for (const auto& [name, direction] : options.monotone) {
    const auto match = index.Find(name);
    if (!match)
      Fail("there is no feature {} to be monotone; there are {}", Quote(name), ListNames(names));
    Require(!features[match->place].labels, "{} is categorical, so it cannot be monotone",
            Quote(name));
    Require(std::abs(direction) <= 1, "the direction of {} must be 1 or -1", Quote(name));
    directions[match->place] = direction;
  }
  return directions;
}

}  // namespace

TreeGrower::TreeGrower(const BinnedTable& table, const Loss& loss, const TrainOptions& options,
                       const RunContext& context)
    : table_(table),
      loss_(loss),
      options_(options),
      context_(context),
      // A side with no rows has a hessian of rounding errors, which must not pass for weight.
      penalty_{.l2 = options.l2, .min_child_hessian = std::max(options.min_child_weight, 1e-6)},
      directions_(DirectionsOf(table.features, options)) {}

std::span<HistogramCell> TreeGrower::Histogram(int histograms, int feature) {
  return std::span(histograms_[histograms]).subspan(feature * kBins, kBins);
}

size_t TreeGrower::MostParents() const {
  // Each depth has at most the children of one such batch waiting.
  constexpr int64_t kMostBytes = 128 << 20;
  const size_t bytes = std::min(kMostBytes, context_.limits().max_run_bytes);
  const size_t bytes_per_parent = 2 * table_.features.size() * sizeof(BinSums) * options_.depth;
  return std::max<size_t>(1, bytes / bytes_per_parent);
}

int TreeGrower::TakeHistograms() {
  if (free_histograms_.empty()) {
    const size_t cells = table_.features.size() * kBins;
    const int64_t limit = context_.limits().max_run_bytes;
    if (std::cmp_greater((histograms_.size() + 1) * cells * sizeof(HistogramCell), limit))
      FailLimit("the memory for a tree this deep", "max_run_bytes", limit);
    free_histograms_.push_back(static_cast<int>(histograms_.size()));
    histograms_.emplace_back(cells);
  }
  const int taken = free_histograms_.back();
  free_histograms_.pop_back();
  return taken;
}

std::span<HistogramCell> TreeGrower::GroupCells(const OpenNode& node, int group) {
  const size_t features = std::min<size_t>(kGroupSize, table_.features.size() - group * kGroupSize);
  return {Histogram(node.histograms, group * kGroupSize).data(), features * kBins};
}

void TreeGrower::SumRows(const OpenNode& node, int group) {
  const std::span<HistogramCell> cells = GroupCells(node, group);
  std::memset(cells.data(), 0, cells.size_bytes());
  kSumGroup[cells.size() / kBins - 1](RowsOf(node), table_.words[group].data(), gradients_.data(),
                                      cells.data());
}

std::vector<uint8_t> TreeGrower::OrderCategories(std::span<const HistogramCell> histogram,
                                                 int feature) const {
  // Without it, the rarest categories would sit at the ends, and be split off for their noise.
  constexpr double kSmoothing = 10;
  std::vector<uint8_t> order(table_.bin_counts[feature]);
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](uint8_t bin) { return histogram[bin].hessian < kLeastGain; });
  std::array<double, kBins> means;
  for (const uint8_t bin : order) {
    const double mean = histogram[bin].gradient / (histogram[bin].hessian + kSmoothing);
    // Gradients that overflowed must still have an order.
    means[bin] = std::isnan(mean) ? 0 : mean;
  }
  std::ranges::sort(order, {}, [&](uint8_t bin) { return std::pair(means[bin], bin); });
  return order;
}

std::span<const HistogramCell> TreeGrower::OrderedSums(const OpenNode& node, int feature,
                                                       BinSums& spare) {
  const std::span<const HistogramCell> histogram = Histogram(node.histograms, feature);
  if (!table_.features[feature].labels) return histogram.first(table_.bin_counts[feature]);
  const std::vector<uint8_t> order = OrderCategories(histogram, feature);
  std::ranges::transform(order, spare.begin(), [&](uint8_t bin) { return histogram[bin]; });
  return std::span(spare).first(order.size());
}

void TreeGrower::FindCeilings(const OpenNode& node, int group, std::span<double> ceilings) {
  BinSums spare;
  for (int f = group * kGroupSize;
       f < std::min<int64_t>((group + 1) * kGroupSize, std::ssize(ceilings)); ++f) {
    if (usable_[f] == 0) continue;
    ceilings[f] = ScoreCeiling(OrderedSums(node, f, spare), Histogram(node.histograms, f)[kMissing],
                               node.sum, penalty_);
  }
}

TreeGrower::Candidate TreeGrower::Search(const OpenNode& node, std::span<const double> ceilings) {
  constexpr double kRoomForRounding = 1 - 1e-7;
  Candidate best{{.score = FitWithin(node.sum, penalty_, node.range).gain + kLeastGain}};
  // Without constraints, the highest ceiling is sure to be reached.
  if (directions_.empty())
    best.split.score = std::max(best.split.score, std::ranges::max(ceilings) * kRoomForRounding);
  BinSums spare;
  for (int f = 0; f < std::ssize(ceilings); ++f) {
    if (usable_[f] == 0 || ceilings[f] < best.split.score * kRoomForRounding) continue;
    const std::span<const HistogramCell> sums = OrderedSums(node, f, spare);
    const HistogramCell missing = Histogram(node.histograms, f)[kMissing];
    const bool is_better =
        directions_.empty()
            ? ScanInequalities<double>(sums, missing, node.sum, penalty_, best.split)
            : ScanWithin(sums, missing, node.sum, penalty_, node.range, directions_[f], best.split);
    if (is_better) best.feature = f;
  }
  return best;
}

TreeGrower::OpenNode TreeGrower::OpenRoot() {
  OpenNode root{.end = rows_.size(), .histograms = TakeHistograms()};
  context_.ForEachBlock(table_.groups(), 1,
                        [&](Block block) { SumRows(root, static_cast<int>(block.index)); });
  for (const HistogramCell& cell : Histogram(root.histograms, 0)) root.sum = root.sum + cell;
  root.position = AddLeaf(root.sum, {});
  std::vector<double> ceilings(table_.features.size());
  context_.ForEachBlock(table_.groups(), RunContext::BlockSize(kGroupSize * kScanCost),
                        [&](Block block) {
                          for (int64_t group = block.begin; group < block.end; ++group)
                            FindCeilings(root, static_cast<int>(group), ceilings);
                        });
  root.best = Search(root, ceilings);
  return root;
}

std::vector<TreeGrower::OpenNode> TreeGrower::OpenChildren(std::span<const OpenNode> parents) {
  std::vector<size_t> middles(parents.size());
  context_.ForEachBlock(std::ssize(parents), 1,
                        [&](Block block) { middles[block.index] = Divide(parents[block.index]); });
  std::vector<OpenNode> children;
  for (size_t i = 0; i < parents.size(); ++i) {
    const OpenNode& parent = parents[i];
    const TreeNode& split = tree_.nodes[parent.position];
    OpenNode left{split.left, parent.begin, middles[i], parent.best.split.left, TakeHistograms()};
    OpenNode right{split.right, middles[i], parent.end, parent.best.split.right, parent.histograms};
    left.depth = right.depth = parent.depth + 1;
    if (!directions_.empty()) {
      std::tie(left.range, right.range) = parent.range.Divide(
          directions_[split.feature], FitWithin(left.sum, penalty_, parent.range).weight,
          FitWithin(right.sum, penalty_, parent.range).weight);
    }
    // The larger sibling takes over the parent's histograms.
    if (left.size() > right.size()) std::swap(left.histograms, right.histograms);
    children.insert(children.end(), {left, right});
  }
  SearchSiblings(children);
  return children;
}

void TreeGrower::SearchSiblings(std::span<OpenNode> nodes) {
  const int groups = table_.groups();
  const size_t features = table_.features.size();
  std::vector<double> ceilings(nodes.size() * features);
  const auto ceilings_of = [&](size_t node) {
    return std::span(ceilings).subspan(node * features, features);
  };
  context_.ForEachBlock(std::ssize(nodes) / 2 * groups, 1, [&](Block block) {
    const int group = static_cast<int>(block.index % groups);
    size_t smaller = block.index / groups * 2;
    size_t larger = smaller + 1;
    if (nodes[smaller].size() > nodes[larger].size()) std::swap(smaller, larger);
    SumRows(nodes[smaller], group);
    const std::span<HistogramCell> rest = GroupCells(nodes[larger], group);
    std::ranges::transform(rest, GroupCells(nodes[smaller], group), rest.begin(), std::minus());
    for (const size_t node : {smaller, larger}) FindCeilings(nodes[node], group, ceilings_of(node));
  });
  context_.ForEachBlock(std::ssize(nodes), RunContext::BlockSize(4 * kScanCost), [&](Block block) {
    for (int64_t node = block.begin; node < block.end; ++node)
      nodes[node].best = Search(nodes[node], ceilings_of(node));
  });
}

int32_t TreeGrower::AddLeaf(HistogramCell sum, const ValueRange& range) {
  const auto position = static_cast<int32_t>(tree_.nodes.size());
  tree_.nodes.push_back({.leaf_number = position, .cover = sum.hessian});
  tree_.values.push_back(
      static_cast<float>(options_.learning_rate * FitWithin(sum, penalty_, range).weight));
  goes_left_.emplace_back();
  return position;
}

void TreeGrower::AddSplit(const OpenNode& node) {
  const Candidate& best = node.best;
  const int32_t left = AddLeaf(best.split.left, node.range);
  const int32_t right = AddLeaf(best.split.right, node.range);
  TreeNode& split = tree_.nodes[node.position];
  split.left = left;
  split.right = right;
  split.feature = best.feature;
  const std::span<const HistogramCell> histogram = Histogram(node.histograms, best.feature);
  // Where training saw no missing value, one goes with the majority.
  split.missing_goes_left = histogram[kMissing].hessian >= kLeastGain
                                ? best.split.kind == SplitKind::kDefaultLeft
                                : best.split.left.hessian >= best.split.right.hessian;
  BinSet& bins = goes_left_[node.position];
  bins[kMissing] = split.missing_goes_left ? 1 : 0;
  if (!table_.features[best.feature].labels) {
    split.threshold = table_.bounds[best.feature][best.split.bucket];
    std::fill_n(bins.begin(), best.split.bucket + 1, 1);
    return;
  }
  const std::vector<uint8_t> order = OrderCategories(histogram, best.feature);
  split.test = TreeNode::Test::kInSet;
  split.categories.assign(order.begin(), order.begin() + best.split.bucket + 1);
  std::ranges::sort(split.categories);
  for (const int32_t bin : split.categories) bins[bin] = 1;
}

size_t TreeGrower::Divide(const OpenNode& node) {
  const uint8_t* bins = table_.bins[tree_.nodes[node.position].feature].data();
  const BinSet& goes_left = goes_left_[node.position];
  uint32_t* left = rows_.data() + node.begin;
  uint32_t* right = spare_rows_.data() + node.begin;
  for (const uint32_t row : RowsOf(node)) {
    const size_t is_left = goes_left[bins[row]];
    *left = *right = row;
    left += is_left;
    right += 1 - is_left;
  }
  std::copy(spare_rows_.data() + node.begin, right, left);
  return left - rows_.data();
}

void TreeGrower::AddToMargins(const OpenNode& node, std::span<float> margins) const {
  const TreeNode& split = tree_.nodes[node.position];
  const uint8_t* bins = table_.bins[split.feature].data();
  // No bin goes left at a leaf, and a split's left child comes just before its right.
  const uint8_t* goes_left = goes_left_[node.position].data();
  const double* right = &tree_.values[split.is_leaf() ? node.position : split.right];
  for (const uint32_t row : RowsOf(node))
    margins[row] += static_cast<float>(*(right - goes_left[bins[row]]));
}

int32_t TreeGrower::LeafOf(uint32_t row) const {
  int32_t position = 0;
  while (!tree_.nodes[position].is_leaf()) {
    const TreeNode& split = tree_.nodes[position];
    position = split.right - goes_left_[position][table_.bin(row, split.feature)];
  }
  return position;
}

void TreeGrower::RefitLeaves(std::span<const OpenNode> closed, std::span<const float> margins) {
  context_.ForEachBlock(std::ssize(closed), 1, [&](Block block) {
    const OpenNode& node = closed[block.index];
    const auto refit = [&](int32_t leaf, size_t begin, size_t end) {
      const double step = loss_.BestStep(margins, std::span(rows_).subspan(begin, end - begin));
      tree_.values[leaf] = static_cast<float>(options_.learning_rate * step);
    };
    const TreeNode& split = tree_.nodes[node.position];
    if (split.is_leaf()) return refit(node.position, node.begin, node.end);
    const size_t middle = Divide(node);
    refit(split.left, node.begin, middle);
    refit(split.right, middle, node.end);
  });
  if (!directions_.empty()) MakeMonotone(tree_, directions_);
}

Tree TreeGrower::Grow(std::span<const GradientPair<float>> gradients, const RowList& drawn,
                      const RowList& others, std::span<const uint8_t> usable,
                      std::span<float> margins, std::span<double> gains) {
  gradients_ = gradients;
  usable_ = usable;
  rows_ = drawn;
  spare_rows_.resize(rows_.size());
  goes_left_.clear();
  // The nodes whose rows are not divided further: leaves, and splits of the last level.
  std::vector<OpenNode> closed;
  // Splits whose children are yet to be opened, with the deepest last.
  std::vector<OpenNode> parents;
  for (std::vector<OpenNode> opened = {OpenRoot()}; !opened.empty();) {
    for (const OpenNode& node : opened) {
      const bool splits = node.best.feature >= 0;
      if (splits) {
        AddSplit(node);
        gains[node.best.feature] +=
            node.best.split.score - FitWithin(node.sum, penalty_, node.range).gain;
      }
      if (splits && node.depth + 1 < options_.depth) {
        parents.push_back(node);
      } else {
        closed.push_back(node);
        free_histograms_.push_back(node.histograms);
      }
    }
    const size_t waiting = parents.size() - std::min(parents.size(), MostParents());
    opened = OpenChildren(std::span(parents).subspan(waiting));
    parents.resize(waiting);
  }

  if (loss_.objective() == Objective::kQuantile) RefitLeaves(closed, margins);
  context_.ForEachBlock(std::ssize(closed), 1,
                        [&](Block block) { AddToMargins(closed[block.index], margins); });
  const int64_t block_size = RunContext::BlockSize(options_.depth);
  context_.ForEachBlock(std::ssize(others), block_size, [&](Block block) {
    for (int64_t i = block.begin; i < block.end; ++i)
      margins[others[i]] += static_cast<float>(tree_.values[LeafOf(others[i])]);
  });
  return std::exchange(tree_, {});
}

}  // namespace coppice
