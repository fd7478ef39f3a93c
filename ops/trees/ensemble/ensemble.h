#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/function_ref.h"
#include "coppice/limits.h"
#include "ops/trees/forest/forest.h"

namespace coppice {

// TensorFlow's TreeEnsemble message. Any bytes that parse make an ensemble, so whoever follows an
// id in one checks it first.

struct EnsembleLeaf {
  enum class Form : uint8_t { kScalar, kVector, kSparse };

  std::span<const float> logits() const {
    return form == Form::kVector ? std::span(values) : std::span(&scalar, 1);
  }

  Form form = Form::kScalar;
  float scalar = 0;
  std::vector<float> values = {};
  /// Of a sparse vector, which is kept only to be written again.
  std::vector<int32_t> indices = {};
};

struct EnsembleNode {
  /// The numbers are those of the message's fields.
  enum class Kind : uint8_t { kNone, kLeaf, kInequality, kEquality, kDense };

  struct Split {
    int32_t feature = 0;
    int32_t dimension = 0;
    /// A bucket goes left if it is at most this or, in an equality split, equal to it.
    int32_t threshold = 0;
    int32_t left = 0;
    int32_t right = 0;
    /// 0 for left and 1 for right. No prediction reads it.
    int32_t default_direction = 0;
    float dense_threshold = 0;
  };
  struct Metadata {
    float gain = 0;
    /// The leaf that a split replaced.
    std::optional<EnsembleLeaf> original_leaf = {};
  };

  bool is_leaf() const { return kind == Kind::kLeaf; }
  /// Whether it is a split that the ops can follow.
  bool is_split() const { return kind == Kind::kInequality || kind == Kind::kEquality; }

  /// A leaf's logits, or those that a split had as a leaf. Empty if they are not known.
  std::span<const float> value() const {
    if (is_leaf()) return leaf.logits();
    if (metadata && metadata->original_leaf) return metadata->original_leaf->logits();
    return {};
  }

  Kind kind = Kind::kNone;
  Split split = {};
  EnsembleLeaf leaf = {};
  std::optional<Metadata> metadata = {};
};

/// Node 0 is the root.
using EnsembleTree = std::vector<EnsembleNode>;

/// The ids of the nodes that the root leads to, level by level and left to right. Throws unless
/// they form a tree of leaves and of splits on buckets.
std::vector<int32_t> BreadthFirst(const EnsembleTree& tree);

struct TreeGrowth {
  /// Where pruning left the rows of a node, and how that changed their logits.
  struct PrunedNode {
    int32_t new_id = 0;
    std::vector<float> logit_change = {};
  };

  int32_t layers = 0;
  bool finalized = false;
  /// By the ids from before pruning, or empty if nothing was pruned.
  std::vector<PrunedNode> pruned_nodes = {};
};

struct EnsembleGrowth {
  int64_t trees_attempted = 0;
  int64_t layers_attempted = 0;
  int32_t last_layer_begin = 0;
  int32_t last_layer_end = 0;
};

/// The state of an ensemble resource. Copies share their trees.
struct Ensemble {
  static constexpr std::string_view kKind = "ensemble";

  // These throw if there is no such thing.
  const EnsembleTree& tree(int64_t index) const;
  float weight(int64_t index) const;
  const TreeGrowth& growth_of(int64_t index) const;

  int64_t stamp = 0;
  std::vector<std::shared_ptr<const EnsembleTree>> trees;
  std::vector<float> weights;
  std::vector<std::shared_ptr<const TreeGrowth>> tree_growth;
  std::optional<EnsembleGrowth> growth;
};

/// Reads a TreeEnsemble message, which has no stamp.
Ensemble ParseEnsemble(std::string_view bytes, const Limits& limits = {});

/// The bytes that TensorFlow would write.
std::string SerializeEnsemble(const Ensemble& ensemble);

/// The forest's feature for a dimension of one of the ensemble's. Neither id is negative.
using FeatureMap = FunctionRef<int32_t(int32_t feature_id, int32_t dimension_id)>;

/// The same trees, with their weights multiplied into the leaves and without the nodes that no root
/// leads to. `feature_count` is one more than the highest feature that `feature_of` gave.
///
/// Throws unless every tree is sound and every leaf has `logits_dimension` values. An equality
/// split on a negative bucket, which a forest cannot hold, is `ErrorCode::kUnsupported`.
Forest ToForest(const Ensemble& ensemble, int64_t logits_dimension, FeatureMap feature_of);

}  // namespace coppice
