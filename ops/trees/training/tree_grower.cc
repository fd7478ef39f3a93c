#include "ops/trees/training/tree_grower.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/fail.h"

namespace coppice {
namespace {

constexpr int kBins = BinnedTable::kBins;
constexpr int kGroupSize = BinnedTable::kGroupSize;
constexpr uint8_t kMissing = BinnedTable::kMissing;
constexpr double kLeastGain = 1e-6;

template <int Features>
void SumGroup(std::span<const uint32_t> rows, const BinnedTable::Word* words,
              const GradientPair<float>* gradients, HistogramCell* cells) {
  constexpr size_t kAhead = 16;
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t later = rows[std::min(i + kAhead, rows.size() - 1)];
    __builtin_prefetch(&words[later]);
    __builtin_prefetch(&gradients[later]);
    const auto word = std::bit_cast<uint64_t>(words[rows[i]]);
    const GradientPair<float> pair = gradients[rows[i]];
#pragma GCC unroll 8
    for (int f = 0; f < Features; ++f)
      AddToCell(pair, cells[f * kBins + static_cast<uint8_t>(word >> (8 * f))]);
  }
}

constexpr std::array kSumGroup = {SumGroup<1>, SumGroup<2>, SumGroup<3>, SumGroup<4>,
                                  SumGroup<5>, SumGroup<6>, SumGroup<7>, SumGroup<8>};

}  // namespace

TreeGrower::TreeGrower(const BinnedTable& table, const TrainOptions& options,
                       const RunContext& context)
    : table_(table),
      options_(options),
      context_(context),
      // A side with no rows has a hessian of rounding errors, which must not pass for weight.
      penalty_{.l2 = options.l2, .min_child_hessian = std::max(options.min_child_weight, 1e-6)} {}

std::span<HistogramCell> TreeGrower::Histogram(int histograms, int feature) {
  return std::span(histograms_[histograms]).subspan(feature * kBins, kBins);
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

void TreeGrower::SumRows(const OpenNode& node, int group) {
  const size_t features = std::min<size_t>(kGroupSize, table_.features.size() - group * kGroupSize);
  HistogramCell* cells = Histogram(node.histograms, group * kGroupSize).data();
  std::fill_n(cells, features * kBins, HistogramCell{});
  kSumGroup[features - 1](std::span(rows_).subspan(node.begin, node.end - node.begin),
                          table_.words[group].data(), gradients_.data(), cells);
}

std::vector<uint8_t> TreeGrower::OrderCategories(std::span<const HistogramCell> histogram,
                                                 int feature) const {
  // Without it, the rarest categories would sit at the ends, and be split off for their noise.
  constexpr double kSmoothing = 10;
  std::vector<uint8_t> order(table_.bin_counts[feature]);
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](uint8_t bin) { return histogram[bin].hessian < kLeastGain; });
  std::ranges::stable_sort(order, {}, [&](uint8_t bin) {
    return histogram[bin].gradient / (histogram[bin].hessian + kSmoothing);
  });
  return order;
}

TreeGrower::Candidate TreeGrower::Search(const OpenNode& node, int group) {
  Candidate best{{.score = FitLeaf(node.sum, penalty_).gain + kLeastGain}};
  std::array<HistogramCell, kBins> ordered;
  for (int f = group * kGroupSize;
       f < std::min<int64_t>((group + 1) * kGroupSize, std::ssize(table_.features)); ++f) {
    const std::span<const HistogramCell> histogram = Histogram(node.histograms, f);
    std::span<const HistogramCell> sums = histogram.first(table_.bin_counts[f]);
    if (table_.features[f].labels) {
      const std::vector<uint8_t> order = OrderCategories(histogram, f);
      sums = {ordered.begin(), std::ranges::transform(order, ordered.begin(), [&](uint8_t bin) {
                                 return histogram[bin];
                               }).out};
    }
    if (ScanInequalities<double>(sums, histogram[kMissing], node.sum, penalty_, best.split))
      best.feature = f;
  }
  return best;
}

std::vector<TreeGrower::Candidate> TreeGrower::SearchLevel(std::vector<OpenNode>& level) {
  const int groups = table_.groups();
  const size_t family = std::min<size_t>(level.size(), 2);
  std::vector<Candidate> found(level.size() * groups);
  context_.ForEachBlock(std::ssize(found) / static_cast<int64_t>(family), 1, [&](Block block) {
    const int group = static_cast<int>(block.index % groups);
    const size_t first = block.index / groups * family;
    const auto size = [&](size_t node) { return level[node].end - level[node].begin; };
    const size_t smaller = family == 2 && size(first + 1) < size(first) ? first + 1 : first;
    SumRows(level[smaller], group);
    if (family == 2) {
      const size_t start = group * kGroupSize * kBins;
      const std::vector<HistogramCell>& summed = histograms_[level[smaller].histograms];
      std::vector<HistogramCell>& rest = histograms_[level[smaller ^ 1U].histograms];
      for (size_t cell = start; cell < std::min(rest.size(), start + kGroupSize * kBins); ++cell)
        rest[cell] = rest[cell] - summed[cell];
    }
    for (size_t node = first; node < first + family; ++node) {
      OpenNode searched = level[node];
      if (family == 1)
        searched.sum = std::accumulate(Histogram(searched.histograms, group * kGroupSize).begin(),
                                       Histogram(searched.histograms, group * kGroupSize).end(),
                                       HistogramCell{});
      found[node * groups + group] = Search(searched, group);
    }
  });
  if (family == 1)
    level[0].sum = std::accumulate(Histogram(level[0].histograms, 0).begin(),
                                   Histogram(level[0].histograms, 0).end(), HistogramCell{});
  std::vector<Candidate> best(level.size());
  for (size_t i = 0; i < found.size(); ++i) {
    if (found[i].feature >= 0 && found[i].split.score > best[i / groups].split.score)
      best[i / groups] = found[i];
  }
  return best;
}

int32_t TreeGrower::AddLeaf(HistogramCell sum) {
  const auto position = static_cast<int32_t>(tree_.nodes.size());
  tree_.nodes.push_back({.leaf_number = position, .cover = sum.hessian});
  tree_.values.push_back(
      static_cast<float>(options_.learning_rate * FitLeaf(sum, penalty_).weight));
  goes_left_.emplace_back();
  return position;
}

void TreeGrower::AddSplit(const OpenNode& node, const Candidate& best) {
  const int32_t left = AddLeaf(best.split.left);
  const int32_t right = AddLeaf(best.split.right);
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
  for (const uint32_t row : std::span(left, node.end - node.begin)) {
    const size_t is_left = goes_left[bins[row]];
    *left = *right = row;
    left += is_left;
    right += 1 - is_left;
  }
  std::copy(spare_rows_.data() + node.begin, right, left);
  return left - rows_.data();
}

int32_t TreeGrower::Descend(int32_t position, uint32_t row) const {
  for (const TreeNode* node = nullptr; !(node = &tree_.nodes[position])->is_leaf();) {
    position = node->right - goes_left_[position][table_.bin(row, node->feature)];
  }
  return position;
}

Tree TreeGrower::Grow(std::span<const GradientPair<float>> gradients, const RowList& drawn,
                      const RowList& others, std::span<float> margins, std::span<double> gains) {
  gradients_ = gradients;
  rows_ = drawn;
  spare_rows_.resize(rows_.size());
  goes_left_.clear();
  std::vector<OpenNode> level = {{.end = rows_.size(), .histograms = TakeHistograms()}};
  // The nodes whose rows are not divided further: leaves, and splits of the last level.
  std::vector<OpenNode> closed;
  for (int depth = 1; !level.empty(); ++depth) {
    const std::vector<Candidate> best = SearchLevel(level);
    if (depth == 1) AddLeaf(level[0].sum);
    std::vector<OpenNode> parents;
    for (size_t i = 0; i < level.size(); ++i) {
      if (best[i].feature >= 0) {
        AddSplit(level[i], best[i]);
        gains[best[i].feature] += best[i].split.score - FitLeaf(level[i].sum, penalty_).gain;
      }
      const bool goes_on = best[i].feature >= 0 && depth < options_.depth;
      (goes_on ? parents : closed).push_back(level[i]);
      if (goes_on) parents.back().sum = best[i].split.left;
      if (goes_on) parents.push_back({.sum = best[i].split.right});
      if (!goes_on) free_histograms_.push_back(level[i].histograms);
    }
    level = parents;
    context_.ForEachBlock(std::ssize(level) / 2, 1, [&](Block block) {
      OpenNode& left = level[2 * block.index];
      OpenNode& right = level[2 * block.index + 1];
      const TreeNode& split = tree_.nodes[left.position];
      right = {split.right, Divide(left), left.end, right.sum};
      left = {split.left, left.begin, right.begin, left.sum, left.histograms};
    });
    // The larger sibling takes over the parent's histograms.
    for (size_t i = 0; i < level.size(); i += 2) {
      level[i + 1].histograms = TakeHistograms();
      if (level[i].end - level[i].begin <= level[i + 1].end - level[i + 1].begin)
        std::swap(level[i].histograms, level[i + 1].histograms);
    }
  }

  context_.ForEachBlock(std::ssize(closed), 1, [&](Block block) {
    const OpenNode& node = closed[block.index];
    const TreeNode& split = tree_.nodes[node.position];
    const uint8_t* bins = table_.bins[split.feature].data();
    const uint8_t* goes_left = goes_left_[node.position].data();
    const float* right = &tree_.values[split.is_leaf() ? node.position : split.right];
    for (const uint32_t row : std::span(rows_).subspan(node.begin, node.end - node.begin))
      margins[row] += *(right - goes_left[bins[row]]);
  });
  context_.ForEachBlock(std::ssize(others), RunContext::BlockSize(options_.depth),
                        [&](Block block) {
                          for (int64_t i = block.begin; i < block.end; ++i)
                            margins[others[i]] += tree_.values[Descend(0, others[i])];
                        });
  return std::exchange(tree_, {});
}

}  // namespace coppice
