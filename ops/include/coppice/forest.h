#pragma once

// Adds decision trees to a graph. Every importer and the trainer come this way, so a forest from
// any source gets the same kernels, and `explain` and `inspect` understand it.

#include <cstdint>
#include <memory>
#include <vector>

#include "coppice/scope.h"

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

  /// Positions in the tree's nodes. A row goes left if its test holds.
  int32_t left = kNoChild;
  int32_t right = kNoChild;
  int32_t feature = 0;
  Test test = Test::kLessOrEqual;
  /// Where NaN goes, whatever the test.
  bool missing_goes_left = false;
  /// A value within `kZeroBound` of zero goes the same way as NaN.
  bool zero_is_missing = false;
  /// A float32 feature is compared with this as it is, not with the nearest float32.
  double threshold = 0;
  /// None may be negative.
  std::vector<int32_t> categories = {};
  /// The number by which the source knows a leaf.
  int32_t leaf_number = 0;
  /// The weight of the training rows that came here, which contributions need.
  double cover = 0;
};

struct Tree {
  /// Node 0 is the root, and the others are in any order. Those that it does not reach are ignored.
  std::vector<TreeNode> nodes;
  /// As many numbers for each node as a leaf has, which is the same in all trees. Only the leaves'
  /// count.
  std::vector<double> values;
  /// The first of the outputs that its leaves add to.
  int32_t first_output = 0;
};

/// A forest that is in a graph. Each call adds a node that reads `features`, a float32 or float64
/// matrix with a row for each example and NaN for a missing value.
class COPPICE_API ConstantForest {
 public:
  /// [rows, outputs]: the base plus the leaves that a row reaches.
  Output Margin(const Scope& scope, const Input& features) const;
  /// int32 [rows, trees]: the `leaf_number` of each of those leaves.
  Output Leaves(const Scope& scope, const Input& features) const;
  /// [rows, outputs, features + 1]: exact SHAP values and last a bias. They need covers. `attrs`
  /// are those of the op `ForestContributions`.
  Output Contributions(const Scope& scope, const Input& features, Attributes attrs = {}) const;

  bool has_cover() const { return has_cover_; }

 private:
  friend class ForestBuilder;

  InputList arrays_;
  bool has_cover_ = false;
};

class ForestEncoder;

/// Takes a tree at a time and keeps it compactly, so that a large model is never held twice.
class COPPICE_API ForestBuilder {
 public:
  /// `base` is a vector of where each output starts. Its type, float32 or float64, is the one in
  /// which leaves are kept and added up, and that of margins and contributions.
  ForestBuilder(int32_t feature_count, const Tensor& base, bool has_cover);

  void AddTree(const Tree& tree);

  /// Checks the forest and adds it to a graph as constants. It leaves the builder without trees.
  ConstantForest Build(const Scope& scope);

  ForestBuilder(ForestBuilder&& other) noexcept;
  ForestBuilder& operator=(ForestBuilder&& other) noexcept;
  ~ForestBuilder();

 private:
  std::unique_ptr<ForestEncoder> encoder_;
};

}  // namespace coppice
