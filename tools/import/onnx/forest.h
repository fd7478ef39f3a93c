#pragma once

#include <optional>
#include <vector>

#include "coppice/forest.h"
#include "tools/import/onnx/forest_features.h"

namespace coppice::onnx {

/// Rewrites a file's trees, exactly, as the one forest that Coppice has.
class ForestLowering {
 public:
  /// `x` is the node's input. If it is float64, so are the results; otherwise they are float32.
  ForestLowering(TypedScope& scope, const StatedForest& stated, Output x);

  /// [rows, targets]: `base`, which has a number for each target, plus the weights that a row
  /// reaches.
  Output Sums(const std::vector<double>& base);
  /// The least or the greatest of those weights, by the op "Min" or "Max", or 0 if there are none.
  Output Extremes(const std::string& op);
  /// Whether a row reaches any weight for a target, unless every row does for every target.
  std::optional<Output> Scored();
  Output ZeroUnlessScored(Output scores);

  /// A constant of the results' type.
  Tensor Numbers(const std::vector<double>& numbers, const Shape& shape) const;

 private:
  /// A tree, with the position among the stated nodes that each of its own came from.
  struct Unfolded {
    Tree tree;
    std::vector<int32_t> sources;
  };

  Unfolded Unfold(int32_t root);
  /// A test, with `left` and `right` as positions among the stated nodes.
  TreeNode TestOf(const StatedNode& node) const;
  TreeNode SetTestOf(const StatedNode& node) const;
  /// [rows, trees, targets]: the row of `table` for each leaf that is reached.
  Output AtLeaves(const Tensor& table);
  void CheckSize(int64_t numbers) const;

  TypedScope& scope_;
  const StatedForest& stated_;
  DType precision_;
  ForestFeatures features_;
  int64_t nodes_left_;
  std::vector<Unfolded> trees_;
};

}  // namespace coppice::onnx
