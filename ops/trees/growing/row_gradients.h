#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "coppice/op.h"
#include "ops/common/indices.h"

namespace coppice {

// What the ops that make histograms share.

/// Their attributes `max_splits` and `num_buckets`.
struct HistogramSize {
  explicit HistogramSize(const NodeInfo& node)
      : nodes(node.attr<int64_t>("max_splits")), buckets(node.attr<int64_t>("num_buckets")) {
    Require(nodes < INT32_MAX && buckets < INT32_MAX,
            "max_splits and num_buckets must fit in 32 bits, got {} and {}", nodes, buckets);
  }

  int64_t nodes;
  int64_t buckets;
};

template <void (*Run)(Context&, HistogramSize)>
Kernel WithHistogramSize(const NodeInfo& node) {
  return [size = HistogramSize(node)](Context& context) { Run(context, size); };
}

/// Checks that an input has a rank and, as far as both are known, one row for each node id.
inline void RequireRows(const Shape& shape, int rank, int64_t rows, std::string_view what) {
  RequireRank(shape, rank, what);
  Require(shape[0] == rows || shape[0] == Shape::kUnknown || rows == Shape::kUnknown,
          "{} must have a row for each of {} node_ids, got the shape {}", what, rows, shape);
}

/// Checks the shapes of their first three inputs, and returns how many numbers a row has in
/// `gradients` and `hessians` together.
inline int64_t StatCount(const Shape& node_ids, const Shape& gradients, const Shape& hessians) {
  RequireRank(node_ids, 1, "node_ids");
  RequireRows(gradients, 2, node_ids[0], "gradients");
  RequireRows(hessians, 2, node_ids[0], "hessians");
  if (gradients[1] == Shape::kUnknown || hessians[1] == Shape::kUnknown) return Shape::kUnknown;
  Require(gradients[1] <= INT32_MAX - hessians[1], "gradients {} and hessians {} are too wide",
          gradients, hessians);
  return gradients[1] + hessians[1];
}

inline int64_t StatCount(const NodeInfo& node) {
  return StatCount(node.input(0).shape, node.input(1).shape, node.input(2).shape);
}

/// Those three inputs in a run.
struct RowGradients {
  RowGradients(const Context& context, HistogramSize size)
      : stats(StatCount(context.input(0).shape(), context.input(1).shape(),
                        context.input(2).shape())),
        node_ids(context.input(0).values<int32_t>()),
        gradients(context.input(1).values<float>()),
        hessians(context.input(2).values<float>()),
        gradient_width(context.input(1).dim(1)),
        hessian_width(context.input(2).dim(1)),
        node_count(size.nodes) {}

  int64_t rows() const { return std::ssize(node_ids); }

  int64_t NodeOf(int64_t row) const {
    const int32_t node = node_ids[row];
    if (node < 0 || node >= node_count)
      Fail("node ids must be in [0, {}), got {} in row {}", node_count, +node, +row);
    return node;
  }

  /// Adds a row's gradients and then its hessians to `stats` sums.
  template <typename Real>
  void AddTo(Real* sums, int64_t row) const {
    for (int64_t i = 0; i < gradient_width; ++i) *sums++ += gradients[row * gradient_width + i];
    for (int64_t i = 0; i < hessian_width; ++i) *sums++ += hessians[row * hessian_width + i];
  }

  int64_t stats;
  std::span<const int32_t> node_ids;
  std::span<const float> gradients;
  std::span<const float> hessians;
  int64_t gradient_width;
  int64_t hessian_width;
  int64_t node_count;
};

}  // namespace coppice
