#pragma once

#include <array>
#include <span>
#include <vector>

#include "ops/trees/growing/histogram.h"
#include "ops/trees/growing/split.h"
#include "ops/trees/training/binned_table.h"
#include "ops/trees/training/loss.h"
#include "ops/trees/training/monotone.h"

namespace coppice {

/// Grows trees many nodes at a time: a whole level, unless its histograms would take too much
/// memory, and then the deepest first. Of two siblings only the smaller has its rows summed, as the
/// other's histogram is the parent's less that. One thread sums a node's group of features in the
/// order of its rows, so the trees do not depend on the threads.
class TreeGrower {
 public:
  TreeGrower(const BinnedTable& table, const Loss& loss, const TrainOptions& options,
             const RunContext& context);

  /// Grows a tree on the rows `drawn` and the features that are 1 in `usable`, and adds its values
  /// to their margins and to those of `others`. Each split's gain is added to its feature's.
  Tree Grow(std::span<const GradientPair<float>> gradients, const RowList& drawn,
            const RowList& others, std::span<const uint8_t> usable, std::span<float> margins,
            std::span<double> gains);

 private:
  using BinSet = std::array<uint8_t, BinnedTable::kBins>;
  using BinSums = std::array<HistogramCell, BinnedTable::kBins>;

  /// With no feature, the node is better left whole.
  struct Candidate {
    BestSplit<double> split;
    int feature = -1;
  };
  /// A node that may yet be split. Its rows are a range of `rows_`.
  struct OpenNode {
    size_t size() const { return end - begin; }

    int32_t position = 0;
    size_t begin = 0;
    size_t end = 0;
    HistogramCell sum = {};
    /// Its place in `histograms_`.
    int histograms = 0;
    int depth = 0;
    ValueRange range = {};
    Candidate best = {{}, -1};
  };

  std::span<const uint32_t> RowsOf(const OpenNode& node) const {
    return std::span(rows_).subspan(node.begin, node.size());
  }
  std::span<HistogramCell> Histogram(int histograms, int feature);
  std::span<HistogramCell> GroupCells(const OpenNode& node, int group);
  /// How many nodes are split at once.
  size_t MostParents() const;
  int TakeHistograms();
  void SumRows(const OpenNode& node, int group);
  /// The bins of a categorical feature that the node has, in the order of their mean gradients.
  std::vector<uint8_t> OrderCategories(std::span<const HistogramCell> histogram, int feature) const;
  /// A feature's sums in the order that a threshold cuts. Those of categories go in `spare`.
  std::span<const HistogramCell> OrderedSums(const OpenNode& node, int feature, BinSums& spare);
  /// Writes the `ScoreCeiling` of each usable feature of a group, at the feature's place.
  void FindCeilings(const OpenNode& node, int group, std::span<double> ceilings);
  /// Scans only the features whose ceilings give them a chance. Of equals, the first wins.
  Candidate Search(const OpenNode& node, std::span<const double> ceilings);

  // An open node has its rows, its histograms and its best split.
  OpenNode OpenRoot();
  std::vector<OpenNode> OpenChildren(std::span<const OpenNode> parents);
  /// Fills in the histograms and best splits of nodes that are pairs of siblings.
  void SearchSiblings(std::span<OpenNode> nodes);

  int32_t AddLeaf(HistogramCell sum, const ValueRange& range);
  /// Gives each leaf the step that the loss asks for its rows.
  void RefitLeaves(std::span<const OpenNode> closed, std::span<const float> margins);
  void AddSplit(const OpenNode& node);
  /// Puts the rows that go left first, and returns where they end.
  size_t Divide(const OpenNode& node);
  /// For the rows of a leaf, or of a split of two leaves.
  void AddToMargins(const OpenNode& node, std::span<float> margins) const;
  int32_t LeafOf(uint32_t row) const;

  const BinnedTable& table_;
  const Loss& loss_;
  const TrainOptions& options_;
  const RunContext& context_;
  Regularization<double> penalty_;
  /// For each feature, or empty if none is monotone.
  std::vector<int> directions_;

  std::span<const GradientPair<float>> gradients_;
  std::span<const uint8_t> usable_;
  Tree tree_;
  /// For each split, 1 for the bins that go left.
  std::vector<BinSet> goes_left_;
  RowList rows_;
  RowList spare_rows_;
  std::vector<std::vector<HistogramCell>> histograms_;
  std::vector<int> free_histograms_;
};

}  // namespace coppice
