#pragma once

#include <cstdint>
#include <vector>

namespace coppice {

/// A split or a leaf, with its source's own comparison and precision.
struct TreeNode {
  enum class Test : uint8_t {
    kLessOrEqual,
    kLess,
    /// The value is not negative, and its whole part is in `categories`.
    kInSet,
    /// The same, but a value between -1 and 0 counts as 0, as in LightGBM.
    kTruncatedInSet,
  };
  static constexpr int32_t kNoChild = -1;
  /// LightGBM's bound for a value that counts as zero.
  static constexpr float kZeroBound = 1e-35F;

  bool is_leaf() const { return left == kNoChild; }

  /// A row goes left if its test holds.
  int32_t left = kNoChild;
  int32_t right = kNoChild;
  int32_t feature = 0;
  Test test = Test::kLessOrEqual;
  /// Where NaN goes, whatever the test.
  bool missing_goes_left = false;
  /// A value within `kZeroBound` of zero goes the same way as NaN.
  bool zero_is_missing = false;
  double threshold = 0;
  /// In rising order, and none negative.
  std::vector<int32_t> categories = {};
  /// The number by which the source knows a leaf.
  int32_t leaf_number = 0;
  /// The weight of the training rows that came here, which contributions need.
  double cover = 0;
};

struct Tree {
  /// Node 0 is the root. Every other has one parent, which comes before it.
  std::vector<TreeNode> nodes;
  /// `Forest::leaf_width` numbers for each node, of which only the leaves' count.
  std::vector<float> values;
  /// The first of the outputs that its leaves add to.
  int32_t first_output = 0;
};

/// What TensorFlow's, XGBoost's, LightGBM's and our own trees all become.
struct Forest {
  int32_t feature_count = 0;
  int32_t leaf_width = 1;
  /// Where each output starts.
  std::vector<float> base;
  std::vector<Tree> trees;
  bool has_cover = false;
};

}  // namespace coppice
