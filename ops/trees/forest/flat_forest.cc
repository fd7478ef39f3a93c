#include "ops/trees/forest/flat_forest.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ops/trees/forest/encoding.h"
#include "runtime/fail.h"

namespace coppice::forests {
namespace {

/// Leaves room to number all nodes in an int32.
constexpr int64_t kMaxArraySize = int64_t{1} << 29;

void CheckCovers(std::span<const float> covers) {
  int wrong = 0;
  for (const float cover : covers)
    wrong |= static_cast<int>(!(cover >= 0)) | static_cast<int>(std::isinf(cover));
  Require(wrong == 0, "a cover must be finite and not negative");
}

}  // namespace

FlatForest::FlatForest(std::span<const Tensor> arrays) {
  Require(arrays.size() == kForestArrayCount, "a forest has {} arrays, got {}",
          int{kForestArrayCount}, arrays.size());
  for (const Tensor& array : arrays) arrays_.push_back(array.Owning());
  CheckShapes();
  feature_count_ = arrays_[kFeatureCount].item<int32_t>();
  leaf_width_ = static_cast<int32_t>(arrays_[kLeafValues].dim(1));
  base_ = ValueList(arrays_[kBase]);
  features_ = arrays_[kSplitFeatures].values<int32_t>();
  tests_ = arrays_[kSplitTests].values<uint8_t>();
  thresholds_ = arrays_[kSplitThresholds].values<double>();
  children_ = arrays_[kSplitChildren].values<int32_t>();
  split_covers_ = arrays_[kSplitCovers].values<float>();
  members_ = arrays_[kSetMembers].values<int32_t>();
  values_ = ValueList(arrays_[kLeafValues]);
  leaf_numbers_ = arrays_[kLeafNumbers].values<int32_t>();
  leaf_covers_ = arrays_[kLeafCovers].values<float>();

  Require(feature_count_ >= 0, "feature_count must not be negative, got {}", feature_count_);
  FindTrees();
  CheckSplits();
  FindSets();
  CheckCovers(split_covers_);
  CheckCovers(leaf_covers_);
}

void FlatForest::CheckShapes() const {
  const auto expect = [&](ForestArray array, const Shape& shape) {
    const Tensor& given = arrays_[array];
    Require(given.shape().IsCompatibleWith(shape), "{} must have the shape {}, got {}",
            ForestInputNames()[array], shape, given.shape());
    Require(given.size() <= kMaxArraySize, "{} may have {} elements, got {}",
            ForestInputNames()[array], kMaxArraySize, given.size());
  };
  expect(kFeatureCount, {});
  for (const ForestArray list : {kBase, kTreeSplits, kSplitFeatures, kSetSizes, kSetMembers})
    expect(list, {Shape::kUnknown});
  const int64_t trees = arrays_[kTreeSplits].size();
  const int64_t splits = arrays_[kSplitFeatures].size();
  const bool has_cover = arrays_[kLeafCovers].size() > 0;
  expect(kTreeOutputs, {trees});
  expect(kSplitTests, {splits});
  expect(kSplitThresholds, {splits});
  expect(kSplitChildren, {splits, 2});
  expect(kSplitCovers, {has_cover ? splits : 0});
  expect(kLeafValues, {splits + trees, Shape::kUnknown});
  expect(kLeafNumbers, {splits + trees});
  expect(kLeafCovers, {has_cover ? splits + trees : 0});
  const DType type = arrays_[kBase].dtype();
  Require(
      (type == DType::kFloat32 || type == DType::kFloat64) && arrays_[kLeafValues].dtype() == type,
      "base and leaf_values must both be float32 or both float64");
  const int64_t width = arrays_[kLeafValues].dim(1);
  Require(1 <= width && width <= arrays_[kBase].size(),
          "a leaf must have from 1 to {} values, as base has, got {}", arrays_[kBase].size(),
          width);
}

void FlatForest::FindTrees() {
  const auto sizes = arrays_[kTreeSplits].values<int32_t>();
  const auto outputs = arrays_[kTreeOutputs].values<int32_t>();
  std::vector<int32_t> depths;
  int32_t first_split = 0;
  trees_.reserve(sizes.size());
  for (int32_t i = 0; i < std::ssize(sizes); ++i) {
    Require(0 <= sizes[i] && sizes[i] <= split_count() - first_split,
            "tree {} has {} splits, where {} are left", i, sizes[i], split_count() - first_split);
    Require(0 <= outputs[i] && outputs[i] <= output_count() - leaf_width_,
            "tree {} adds {} values from output {} on, but there are {} outputs", i, leaf_width_,
            outputs[i], output_count());
    FlatTree tree = {first_split, sizes[i], first_split + i, outputs[i], 0};
    tree.depth = CheckLinks(tree, depths);
    depth_ = std::max(depth_, tree.depth);
    trees_.push_back(tree);
    first_split += sizes[i];
  }
  Require(first_split == split_count(), "the trees have {} splits, but the arrays have {}",
          first_split, split_count());
}

/// Returns the tree's depth. If its 2n links all lead forward and to different nodes, they reach
/// each of the 2n nodes other than the root, and there is no cycle.
int32_t FlatForest::CheckLinks(const FlatTree& tree, std::vector<int32_t>& depths) const {
  depths.assign(2 * static_cast<size_t>(tree.splits) + 1, 0);
  int32_t* depth_of = depths.data() + tree.splits + 1;
  int32_t deepest = 0;
  for (int32_t split = 0; split < tree.splits; ++split) {
    const int32_t depth = depth_of[split] + 1;
    deepest = std::max(deepest, depth);
    for (const bool right : {false, true}) {
      const int32_t node = child(tree, split, right);
      if (node < ~tree.splits || node >= tree.splits ||
          static_cast<uint32_t>(node) <= static_cast<uint32_t>(split)) {
        Fail("split {} of tree {} has the child {}, which is neither a later split nor a leaf",
             split, trees_.size(), node);
      }
      if (depth_of[node] != 0) Fail("tree {} has the child {} twice", trees_.size(), node);
      depth_of[node] = depth;
    }
  }
  Require(deepest <= kMaxDepth, "tree {} is {} splits deep, and the most is {}", trees_.size(),
          deepest, kMaxDepth);
  return deepest;
}

void FlatForest::CheckSplits() const {
  for (int32_t i = 0; i < split_count(); ++i) {
    if (features_[i] < 0 || features_[i] >= feature_count_)
      Fail("split {} reads feature {}, but there are {}", i, features_[i], feature_count_);
    const int test = tests_[i] & ~(kMissingGoesLeftBit | kZeroIsMissingBit);
    if (test > static_cast<int>(TreeNode::Test::kTruncatedInSet))
      Fail("split {} has the unknown test {}", i, test);
    if (std::isnan(thresholds_[i])) Fail("split {} has NaN for a threshold", i);
  }
}

void FlatForest::FindSets() {
  const auto tests_a_set = [](uint8_t bits) {
    return IsSetTest(static_cast<TreeNode::Test>(bits & kTestBits));
  };
  const auto sizes = arrays_[kSetSizes].values<int32_t>();
  const int64_t sets = std::count_if(tests_.begin(), tests_.end(), tests_a_set);
  Require(sets == std::ssize(sizes), "{} splits test a set, but set_sizes has {} elements", sets,
          sizes.size());
  int32_t start = 0;
  if (sets > 0) set_starts_.assign(split_count() + 1, 0);
  for (int32_t i = 0, set = 0; set < sets; set_starts_[++i] = start) {
    if (!tests_a_set(tests_[i])) continue;
    const int32_t size = sizes[set++];
    Require(0 <= size && size <= std::ssize(members_) - start,
            "split {} has a set of {} members, where {} are left", i, size,
            std::ssize(members_) - start);
    const auto members = members_.subspan(start, size);
    Require((members.empty() || members[0] >= 0) &&
                std::ranges::adjacent_find(members, std::greater_equal()) == members.end(),
            "the members of the set of split {} must rise and not be negative", i);
    start += size;
  }
  Require(start == std::ssize(members_), "the sets have {} members, but set_members has {}", start,
          members_.size());
}

}  // namespace coppice::forests
