#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "coppice/tensor.h"
#include "ops/trees/forest/forest.h"
#include "ops/trees/forest/value_list.h"

namespace coppice::forests {

/// Positions among the arrays that encoding.h describes.
enum ForestArray : uint8_t {
  kFeatureCount,
  kBase,
  kTreeSplits,
  kTreeOutputs,
  kSplitFeatures,
  kSplitTests,
  kSplitThresholds,
  kSplitChildren,
  kSplitCovers,
  kSetSizes,
  kSetMembers,
  kLeafValues,
  kLeafNumbers,
  kLeafCovers,
  kForestArrayCount,
};

/// The parts of an element of `split_tests`.
inline constexpr uint8_t kTestBits = 15;
inline constexpr uint8_t kMissingGoesLeftBit = 16;
inline constexpr uint8_t kZeroIsMissingBit = 32;

constexpr bool IsSetTest(TreeNode::Test test) { return test >= TreeNode::Test::kInSet; }

/// What a split asks of a row, with the fields of `TreeNode`.
struct Split {
  int32_t feature;
  TreeNode::Test test;
  bool missing_goes_left;
  bool zero_is_missing;
  double threshold;
  std::span<const int32_t> categories;
};

/// Where a tree lies in the lists of splits and leaves. Within it, a split is known as i and a
/// leaf as ~i.
struct FlatTree {
  int32_t root() const { return splits > 0 ? 0 : ~0; }

  int32_t first_split;
  int32_t splits;
  int32_t first_leaf;
  int32_t first_output;
  /// The most splits on the way to a leaf.
  int32_t depth;
};

/// A forest that has been checked, read where it lies in its arrays. Kernels start from this, as
/// making a `Forest` would take longer than loading the model.
class FlatForest {
 public:
  static constexpr int32_t kMaxDepth = 1024;

  explicit FlatForest(std::span<const Tensor> arrays);

  int32_t feature_count() const { return feature_count_; }
  int32_t output_count() const { return static_cast<int32_t>(base_.size()); }
  int32_t leaf_width() const { return leaf_width_; }
  int32_t split_count() const { return static_cast<int32_t>(features_.size()); }
  int32_t depth() const { return depth_; }
  bool has_cover() const { return leaf_covers_.size() == leaf_numbers_.size(); }
  bool has_sets() const { return !set_starts_.empty(); }
  DType value_type() const { return base_.dtype(); }
  const ValueList& base() const { return base_; }
  /// By leaf, in the list of all leaves, and then by output.
  const ValueList& values() const { return values_; }
  std::span<const int32_t> leaf_numbers() const { return leaf_numbers_; }
  std::span<const FlatTree> trees() const { return trees_; }

  /// By its place in the list of all splits.
  Split split(int32_t index) const {
    const uint8_t bits = tests_[index];
    const auto test = static_cast<TreeNode::Test>(bits & kTestBits);
    return {features_[index],
            test,
            (bits & kMissingGoesLeftBit) != 0,
            (bits & kZeroIsMissingBit) != 0,
            thresholds_[index],
            IsSetTest(test)
                ? members_.subspan(set_starts_[index], set_starts_[index + 1] - set_starts_[index])
                : std::span<const int32_t>()};
  }

  int32_t child(const FlatTree& tree, int32_t split, bool right) const {
    return children_[2 * size_t{static_cast<uint32_t>(tree.first_split + split)} + (right ? 1 : 0)];
  }
  float cover(const FlatTree& tree, int32_t node) const {
    return node >= 0 ? split_covers_[tree.first_split + node]
                     : leaf_covers_[tree.first_leaf + ~node];
  }
  double value(const FlatTree& tree, int32_t leaf, int32_t index) const {
    return values_[static_cast<size_t>(tree.first_leaf + ~leaf) * leaf_width_ + index];
  }
  int32_t leaf_number(const FlatTree& tree, int32_t leaf) const {
    return leaf_numbers_[tree.first_leaf + ~leaf];
  }

 private:
  void CheckShapes() const;
  void FindTrees();
  int32_t CheckLinks(const FlatTree& tree, std::vector<int32_t>& depths) const;
  void CheckSplits() const;
  void FindSets();

  std::vector<Tensor> arrays_;
  int32_t feature_count_ = 0;
  int32_t leaf_width_ = 0;
  int32_t depth_ = 0;
  ValueList base_;
  std::span<const int32_t> features_;
  std::span<const uint8_t> tests_;
  std::span<const double> thresholds_;
  std::span<const int32_t> children_;
  std::span<const float> split_covers_;
  std::span<const int32_t> members_;
  ValueList values_;
  std::span<const int32_t> leaf_numbers_;
  std::span<const float> leaf_covers_;
  std::vector<FlatTree> trees_;
  /// Where each split's members start. Empty if no split tests a set.
  std::vector<int32_t> set_starts_;
};

}  // namespace coppice::forests
