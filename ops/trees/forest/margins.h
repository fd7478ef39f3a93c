#pragma once

#include <memory>
#include <mutex>
#include <variant>

#include "coppice/kernel.h"
#include "ops/trees/forest/block_layout.h"
#include "ops/trees/forest/channels.h"
#include "ops/trees/forest/lane_layout.h"
#include "ops/trees/forest/step_layout.h"

namespace coppice::forests {

/// A forest laid out for speed. It sends blocks of rows through the block layout, and a few rows,
/// or those left over, through the layout for one row that suits the forest.
class Margins {
 public:
  /// For features of type float32 or float64.
  Margins(FlatForest forest, DType dtype);

  const FlatForest& forest() const { return forest_; }
  /// The rough time for a row of a large batch.
  double nanoseconds() const;

  /// Makes output 0, which is [rows, outputs].
  void Compute(Context& context, const Features& features, int64_t rows) const;

 private:
  template <typename V>
  void ComputeBlocks(const RunContext& context, const Features& features, int64_t rows,
                     V* out) const;
  template <typename Layout, typename V>
  void ComputeRows(const RunContext& context, const Layout& layout, const Features& features,
                   int64_t first_row, int64_t rows, V* out) const;

  FlatForest forest_;
  Channels channels_;
  std::variant<LaneLayout, StepLayout> row_layout_;
  double row_nanoseconds_;
  double block_nanoseconds_;
  /// Made when the first batch comes, so that a service that sees none starts sooner.
  mutable std::unique_ptr<const BlockLayout> block_layout_;
  mutable std::once_flag block_layout_made_;
};

}  // namespace coppice::forests
