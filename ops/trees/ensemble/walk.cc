#include "ops/trees/ensemble/walk.h"

#include <algorithm>

namespace coppice {
namespace {

/// The row count of a feature, which must agree with that of the features before it.
int64_t JoinRows(int64_t rows, const Shape& shape) {
  Require(!shape.has_rank() || shape.rank() == 1 || shape.rank() == 2,
          "a bucketized feature must have rank 1 or 2, got the shape {}", shape);
  Require(rows == shape[0] || rows == Shape::kUnknown || shape[0] == Shape::kUnknown,
          "every bucketized feature must have {} rows, got the shape {}", rows, shape);
  return std::max(rows, shape[0]);
}

}  // namespace

BucketizedFeatures::BucketizedFeatures(const Context& context, int first_input)
    : columns_(context.Scratch<Column>(context.input_count() - first_input)),
      rows_(Shape::kUnknown) {
  for (int i = first_input; i < context.input_count(); ++i) {
    const Tensor& feature = context.input(i);
    rows_ = JoinRows(rows_, feature.shape());
    columns_[i - first_input] = {feature.values<int32_t>().data(),
                                 feature.rank() == 1 ? 1 : feature.dim(1)};
  }
}

int64_t KnownRowCount(const NodeInfo& node) {
  int64_t rows = Shape::kUnknown;
  for (int i = node.first_input("bucketized_features"); i < node.input_count(); ++i)
    rows = JoinRows(rows, node.input(i).shape);
  return rows;
}

bool RowsAfterHandle(const NodeInfo& node) {
  for (int i = 1; i < node.input_count(); ++i) {
    if (!node.by_row(i)) return false;
  }
  return true;
}

}  // namespace coppice
