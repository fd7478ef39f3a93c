#pragma once

#include <cstdint>
#include <span>

#include "coppice/op.h"
#include "ops/trees/ensemble/ensemble.h"
#include "runtime/fail.h"

namespace coppice {

/// The list `bucketized_features`, with which an op's inputs end.
class BucketizedFeatures {
 public:
  BucketizedFeatures(const Context& context, int first_input);

  int64_t rows() const { return rows_; }

  int32_t At(int64_t row, int32_t feature, int32_t dimension) const {
    if (static_cast<size_t>(feature) >= columns_.size() || dimension < 0 ||
        dimension >= columns_[feature].dimensions) {
      Fail("a split needs dimension {} of feature {}, which the {} inputs lack", dimension, feature,
           columns_.size());
    }
    return columns_[feature].buckets[row * columns_[feature].dimensions + dimension];
  }

 private:
  struct Column {
    const int32_t* buckets;
    int64_t dimensions;
  };

  std::span<Column> columns_;
  int64_t rows_;
};

/// How many rows a node's `bucketized_features` have, or `Shape::kUnknown`.
int64_t KnownRowCount(const NodeInfo& node);

/// For `Op::rows`: every input but the handle goes by row.
bool RowsAfterHandle(const NodeInfo& node);

/// Follows rows through one tree, and checks each step. So, as in TensorFlow, a flaw that no row
/// reaches does no harm.
class TreeWalk {
 public:
  TreeWalk(const Ensemble& ensemble, int64_t tree, const BucketizedFeatures& features)
      : tree_(tree), nodes_(ensemble.tree(tree)), features_(features) {}

  const EnsembleNode& node(int32_t id) const {
    if (static_cast<size_t>(id) >= nodes_.size())
      Fail("tree {} has no node {} among its {}", tree_, id, nodes_.size());
    return nodes_[id];
  }

  /// A node's value, which must have `width` logits.
  std::span<const float> Logits(int32_t id, int64_t width) const {
    const std::span<const float> logits = node(id).value();
    if (std::ssize(logits) != width)
      Fail("expected {} logits in node {} of tree {}, got {}", width, id, tree_, logits.size());
    return logits;
  }

  /// The leaf that a row reaches from the node `id`. Calls `visit(split, child)` on the way.
  template <typename Visit>
  int32_t Descend(int64_t row, int32_t id, const Visit& visit) const {
    for (size_t steps = 0; !node(id).is_leaf(); ++steps) {
      const EnsembleNode& at = nodes_[id];
      if (steps == nodes_.size()) Fail("tree {} has a cycle", tree_);
      if (!at.is_split())
        Fail("node {} of tree {} is neither a leaf nor a split on buckets", +id, tree_);
      const EnsembleNode::Split& split = at.split;
      const int32_t bucket = features_.At(row, split.feature, split.dimension);
      const bool left = at.kind == EnsembleNode::Kind::kEquality ? bucket == split.threshold
                                                                 : bucket <= split.threshold;
      id = left ? split.left : split.right;
      visit(split, id);
    }
    return id;
  }
  int32_t Descend(int64_t row, int32_t id = 0) const {
    return Descend(row, id, [](const EnsembleNode::Split&, int32_t) {});
  }

 private:
  int64_t tree_;
  std::span<const EnsembleNode> nodes_;
  const BucketizedFeatures& features_;
};

}  // namespace coppice
